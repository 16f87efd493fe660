"""Away from the happy path: scrolled, on a phone, twice, after Back and reload, signed out, and from an empty home."""

import re

import pytest
from django.contrib.sessions.models import Session
from playwright.sync_api import expect

from catalog.models import Repo
from recommender.feedback import feeds
from recommender.models import Feed
from tests.fixtures.browser import DESKTOP, PHONE, after_redraw, names, sign_in
from unstarred_site.api.models import Token


def top(locator):
    return locator.evaluate("element => element.getBoundingClientRect().top")


def within_width(locator):
    box = locator.bounding_box()
    return box["x"] >= 0 and box["x"] + box["width"] <= PHONE["width"]


@pytest.mark.parametrize("screen", [DESKTOP, PHONE], ids=["desktop", "phone"])
def test_a_scrolled_shelf_stays_where_it_is_and_keeps_every_undo(page, somebody, screen):
    page.set_viewport_size(screen)
    sign_in(page, somebody)
    page.goto("/")
    places, before = page.locator(".cards > *"), names(page)

    def press(place, name):
        button = places.nth(place).get_by_role("button", name=name)
        button.evaluate("element => element.scrollIntoView({block: 'center'})")
        was = top(places.nth(place))
        after_redraw(page, button.click)
        assert top(places.nth(place)) == pytest.approx(was, abs=2)

    for place, name in [(9, "Save"), (10, "More like this"), (13, "Not interested")]:
        press(place, name)
    expect(page.get_by_role("button", name="Undo")).to_have_count(3)
    press(9, "Undo")
    expect(places.nth(9)).to_have_attribute("data-repo", before[9])
    assert sorted(somebody.feedback.values_list("kind", flat=True)) == ["dismissed", "liked"]
    now = places.evaluate_all("places => places.map(place => place.dataset.repo)")
    assert all(now[place] == name for place, name in enumerate(before[:14]) if name in now[:14])

    # Two at once, so that the first one's redraw comes while the second is on its way.
    page.evaluate("""() => [15, 16].forEach(place =>
        document.querySelector(".cards").children[place].querySelector("[value^=saved]").click())""")
    expect(page.get_by_role("button", name="Undo")).to_have_count(4)
    expect(page.locator(".card")).to_have_count(24)

    page.evaluate("scrollTo(0, 120)")
    after_redraw(page, lambda: page.get_by_role("slider").fill("75"))
    after_redraw(page, lambda: page.get_by_label("Language").select_option("Go"))
    assert page.evaluate("scrollY") == 120


def test_on_a_phone_the_shelf_is_remembered_and_what_is_chosen_is_on_the_screen(page, somebody):
    page.set_viewport_size(PHONE)
    sign_in(page, somebody)
    page.goto("/")
    after_redraw(page, lambda: page.get_by_label("Described in").select_option("latin"))
    page.get_by_label("Topic", exact=True).fill("cli")
    after_redraw(page, lambda: page.keyboard.press("Enter"))

    page.goto("/saved/ignored")
    assert within_width(page.locator(".tabs [aria-current]"))
    page.get_by_role("link", name="Shelf", exact=True).click()
    expect(page).to_have_url(re.compile("topic=cli"))
    page.locator(".interests a").last.click()
    page.reload()
    assert all(map(within_width, page.locator(".filter.set, .interests [aria-current]").all()))
    expect(page.locator(".filter.set")).to_have_count(2)

    page.get_by_role("button", name="Clear them").click()
    page.goto("/")
    expect(page.locator(".filter.set, .remembered")).to_have_count(0)


def test_back_shows_new_feedback_and_a_lapsed_sign_in_leads_back_to_the_page(page, somebody):
    sign_in(page, somebody)
    page.goto("/search?language=Go")
    page.get_by_role("link", name="Show more").click()
    expect(page.locator("#more .card").first).to_be_in_viewport()
    page.locator("#more .card h3 a").first.click()
    page.locator(".repo-head").get_by_role("button", name="Save").click()
    expect(page.locator(".repo-head [aria-pressed=true]")).to_have_count(1)
    while "/search" not in page.url:
        page.go_back()
    expect(page.locator("#more .card").first.locator("[aria-pressed=true]")).to_have_count(1)

    Session.objects.all().delete()
    page.get_by_role("button", name="Not interested").first.click()

    expect(page.get_by_text("nothing was changed")).to_be_visible()
    expect(page).to_have_url(re.compile(r"/sign-in\?next=.*search"))


def test_forms_on_a_phone_survive_enter_a_double_click_and_reload(page, admin_user):
    page.set_viewport_size(PHONE)
    sign_in(page, admin_user)
    token = feeds.issue(admin_user).token
    page.goto("/saved")
    page.get_by_label("Its address").press("Enter")

    page.get_by_role("link", name="Account").click()
    page.get_by_role("link", name="Manage my tokens").click()
    page.get_by_label("What is the token for?").fill("Laptop")
    page.get_by_role("button", name="Make a token").dblclick()
    expect(page.get_by_label("Your new token")).to_be_visible()
    page.reload()
    assert (Feed.objects.get().token, Token.objects.count()) == (token, 1)

    page.goto("/admin/catalog/job/")
    assert within_width(page.get_by_role("button", name="Run refresh"))


def test_an_empty_home_waits_and_then_starts_a_shelf_from_an_interest(page, request):
    page.set_viewport_size(PHONE)
    assert not Repo.objects.exists()
    page.goto("/")
    expect(page.get_by_text("The shelves are being stocked")).to_be_visible()

    request.getfixturevalue("served")

    page.get_by_text("Or start from an interest").click()
    page.get_by_role("link", name="python-web").click()
    expect(page.locator(".card")).to_have_count(24)
