"""What people do, done in a browser."""

import re

import pytest
from playwright.sync_api import expect

from catalog.models import Repo
from tests.fixtures.browser import after_redraw, names, sign_in


def tab_to(page, locator):
    for _ in range(60):
        page.keyboard.press("Tab")
        if locator.evaluate("element => element === document.activeElement"):
            return
    pytest.fail(f"The Tab key does not reach {locator}")


def test_a_first_visit_gets_a_shelf_from_a_login_or_a_few_picks(page, served):
    page.goto("/")
    expect(page.get_by_text("This is a sample")).to_be_visible()
    page.get_by_label("A GitHub login").fill("@Sample-001")
    page.get_by_role("button", name="Show the shelf").click()
    expect(page.locator("h1")).to_have_text("The shelf of sample-001")
    expect(page.locator(".card")).to_have_count(24)

    page.goto("/")
    page.get_by_label("A repo that you like").fill("ripg")
    page.get_by_role("button", name="BurntSushi/ripgrep").click()
    page.get_by_text("Add an interest").click()
    page.get_by_role("link", name="editors", exact=True).click()
    expect(page).to_have_url("/?repo=BurntSushi%2Fripgrep&into=editors")
    page.get_by_role("link", name="Remove editors").click()
    expect(page.get_by_text("Picked from 1 repo.")).to_be_visible()


def test_filters_live_in_the_address_and_survive_reload_paging_and_back(page, served):
    page.goto("/u/sample-001")
    unfiltered = names(page)

    after_redraw(page, lambda: page.get_by_label("Language").select_option("Go"))
    expect(page).to_have_url("/u/sample-001?language=Go")
    expect(page.locator(".card .language")).to_have_text(["Go"] * 24)
    filtered = names(page)
    page.go_back()
    expect(page.get_by_label("Language")).to_have_value("")
    expect(page.locator(".card").first).to_have_attribute("data-repo", unfiltered[0])

    page.goto("/u/sample-001?language=Go")
    assert names(page) == filtered
    page.get_by_role("link", name="Next", exact=True).click()
    expect(page).to_have_url("/u/sample-001?language=Go&page=2")
    assert not set(names(page)) & set(filtered)
    page.get_by_role("link", name="Clear filters").click()
    expect(page).to_have_url(re.compile(r"/u/sample-001\??$"))


def test_feedback_redraws_the_shelf_and_can_be_undone_where_the_card_was(page, somebody):
    sign_in(page, somebody)
    page.goto("/")
    before = names(page)

    after_redraw(page, page.get_by_role("button", name="Not interested").nth(2).click)
    expect(page.locator(".cards > *").nth(2)).to_contain_text(f"You won't see {before[2]} again.")
    assert len(names(page)) == 24
    assert before[2] not in names(page)
    after_redraw(page, page.get_by_role("button", name="Undo").click)
    assert sorted(names(page)) == sorted(before)

    page.locator(".why summary").first.click()
    after_redraw(page, page.get_by_role("button", name="Mute owner").first.click)
    assert before[0] not in names(page)
    kept = names(page)[0]
    after_redraw(page, page.get_by_role("button", name="Save").first.click)
    page.get_by_role("link", name="Saved").click()
    expect(page.locator(".card")).to_have_attribute("data-repo", kept)
    with page.expect_download() as download:
        page.get_by_role("link", name="CSV").click()
    assert kept in download.value.path().read_text(encoding="utf-8")
    page.get_by_role("button", name="Unmute").click()
    expect(page.locator("#mutes")).to_contain_text("None.")


def test_a_failed_request_says_what_to_do(page, somebody, monkeypatch):
    monkeypatch.setattr("recommender.feedback.actions.MAX_FEEDBACK_ROWS", 0)
    sign_in(page, somebody)
    page.goto("/")

    page.get_by_role("button", name="Save").first.click()
    expect(page.locator("#trouble")).to_contain_text("Remove some on the Saved page.")
    page.context.set_offline(True)
    page.get_by_role("button", name="Save").first.click()
    expect(page.locator("#trouble")).to_contain_text("Check your connection")
    expect(page.locator(".card")).to_have_count(24)


def test_the_feed_is_made_read_and_revoked(page, somebody, client):
    sign_in(page, somebody)
    page.goto("/saved")
    page.get_by_role("button", name="Make my feed").click()
    address = page.get_by_label("Its address").input_value()
    assert client.get(address).text.count("<entry>") == 10

    page.get_by_role("button", name="Turn the feed off").click()

    expect(page.get_by_text("Your feed is off")).to_be_visible()
    assert client.get(address).status_code == 404


def test_it_all_works_by_keyboard(page, somebody):
    press = page.keyboard.press
    page.goto("/")
    press("Tab")
    expect(page.get_by_role("link", name="Skip to the content")).to_be_focused()
    press("Enter")
    tab_to(page, page.get_by_label("A repo that you like"))
    page.keyboard.type("ripg")
    expect(page.locator("#suggestions button")).to_have_count(1)
    press("ArrowDown")
    expect(page.locator("#suggestions button")).to_be_focused()
    press("Enter")
    expect(page).to_have_url(re.compile("ripgrep"))

    sign_in(page, somebody)
    page.goto("/")
    tab_to(page, page.get_by_role("slider"))
    for value in (75, 100):
        after_redraw(page, lambda: press("ArrowRight"))
        expect(page).to_have_url(f"/?adventure={value}")
    first = names(page)[0]
    tab_to(page, page.locator(".why summary").first)
    press("Enter")
    expect(page.locator(".why > p").first).to_be_visible()
    tab_to(page, page.get_by_role("button", name="More like this").first)
    after_redraw(page, lambda: press("Enter"))
    expect(page.get_by_role("button", name="Undo")).to_be_focused()
    after_redraw(page, lambda: press("Enter"))
    expect(page.locator(f'[data-repo="{first}"] h3 a')).to_be_focused()


def test_markup_and_script_addresses_in_githubs_text_stay_text(page, somebody):
    markup = '"><img src=x class=planted><a class=planted href="javascript:alert(1)">'
    Repo.objects.update(description=markup, language=markup, topics=[markup, "javascript:alert(1)"])
    sign_in(page, somebody)

    for path in ["/", "/u/test-reader", "/r/django/django", "/?repo=" + markup, "/?language=" + markup]:
        page.goto(path)
        expect(page.locator(".pitch").first).to_have_text(markup)
        expect(page.locator(".planted, [href^='javascript' i]")).to_have_count(0)
    page.goto("/?into=rust")
    page.get_by_label("Add another repo").fill("ripg")
    expect(page.locator("#suggestions")).to_contain_text(markup)
