import threading

import pytest
from playwright.sync_api import expect

from tests.browser.test_accessibility import faults
from tests.fixtures.browser import sign_in
from tests.fixtures.claude_replies import Reply

DJANGO = '.place[data-name="django/django"]'


def middle(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def open_map(page):
    page.goto("/u/test-reader/dossier")
    page.locator(".names text").first.wait_for()
    page.locator(".window").scroll_into_view_if_needed()


def zoom(page):
    return page.locator(".land").bounding_box()["width"] / page.locator(".window").bounding_box()["width"]


def test_the_page_is_whole_while_claude_writes_and_passes_axe(page, rounded_person, claude):
    go_on = threading.Event()
    claude.default = lambda body: go_on.wait(20) and Reply("You keep django/django within reach.")
    sign_in(page, rounded_person)
    page.route("**/dossier/portrait", lambda route: route.abort(), times=1)  # A request that is cut is sent again.
    page.goto("/dossier")
    portrait = page.get_by_role("region", name="Portrait")

    expect(portrait).to_contain_text("while Claude writes yours")
    page.locator(DJANGO).hover()
    go_on.set()
    portrait.get_by_text("Written by Claude").wait_for()
    expect(portrait.get_by_role("link")).to_have_text("django/django")
    assert faults(page) == [] and len(claude.requests) == 1


def test_the_map_by_mouse_and_by_keyboard(page, somebody):
    open_map(page)
    page.mouse.move(*(start := middle(page.locator(DJANGO))))
    expect(page.locator(".readout a")).to_have_text("django/django")
    page.keyboard.down("Control")
    page.mouse.wheel(0, -100)
    page.keyboard.up("Control")
    page.locator(".zoomed").wait_for()
    assert middle(page.locator(DJANGO)) == pytest.approx(start, abs=2)

    page.mouse.down()
    page.mouse.move(start[0] + 8, start[1] - 8, steps=2)
    page.mouse.up()
    assert middle(page.locator(DJANGO)) == pytest.approx((start[0] + 8, start[1] - 8), abs=3)
    page.get_by_role("button", name="Whole map").click()
    assert zoom(page) == pytest.approx(1)
    page.mouse.click(*middle(page.locator(DJANGO)))
    page.wait_for_url("**/r/django/django")

    open_map(page)
    page.get_by_role("link", name="Go to their shelf").focus()
    seen = []
    for key in ("Tab", "ArrowLeft", "ArrowDown", "ArrowRight", "ArrowUp", "+"):
        page.keyboard.press(key)
        seen.append(page.locator(".place:focus").get_attribute("data-name"))
        expect(page.locator(".readout a")).to_have_text(seen[-1])
    assert len(set(seen)) > 1 and zoom(page) == pytest.approx(1.6, abs=0.01)
    assert page.locator(".place[tabindex='0']").count() == 1
    page.keyboard.press("Enter")
    page.wait_for_url(f"**/r/{seen[-1]}")


def test_on_a_phone_a_pinch_zooms_a_tap_names_and_a_second_tap_opens(browser, live_server, transactional_db, somebody):
    with browser.new_context(base_url=live_server.url, viewport={"width": 390, "height": 800}, has_touch=True) as phone:
        open_map(page := phone.new_page())
        (x, y), fingers = middle(page.locator(".window")), phone.new_cdp_session(page)
        for kind, span in ("touchStart", 20), ("touchMove", 40), ("touchMove", 60), ("touchMove", 80), ("touchEnd", 0):
            points = [{"x": x + side * span, "y": y, "id": side + 1} for side in (-1, 1) if span]
            fingers.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        page.locator(".zoomed").wait_for()

        page.locator(DJANGO).tap()
        expect(page.locator(".readout a")).to_have_text("django/django")
        page.locator(DJANGO).tap()
        page.wait_for_url("**/r/django/django")
