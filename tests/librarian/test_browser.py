import threading

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.fixtures.browser import sign_in
from tests.fixtures.claude_replies import Reply, call

SUBJECT = "terminal file manager"


def say(page, question, turn):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")
    return answered(page, turn)


def answered(page, turn):
    section = page.locator(".turn:not(.pending)").nth(turn - 1)
    section.wait_for()
    return section


def names(section):
    return section.locator(".card .name").all_inner_texts()


@pytest.mark.parametrize("with_claude", [False, True])
def test_a_three_turn_conversation_is_held_edited_saved_and_deleted(page, repos, user, request, with_claude):
    if with_claude:
        request.getfixturevalue("claude").play(
            *(call("search", text=SUBJECT), Reply("I found five. You might also try invented/superfm.")),
            *(call("search", text=SUBJECT, language="Rust"), Reply("Three are in Rust.")),
            *(call("search", text=SUBJECT, language="Rust", like="sayanarijit/xplr"), Reply("Two resemble it.")),
        )
        sign_in(page, user)
    page.goto("/librarian")

    first = say(page, SUBJECT, 1)
    assert names(first) == ["yazi", "lf", "xplr", "joshuto", "fm"]
    expect(first).to_contain_text("I found five." if with_claude else "without Claude")
    assert "superfm" not in page.content()
    assert names(say(page, "only Rust", 2)) == ["yazi", "xplr", "joshuto"]
    third = say(page, "more like the second", 3)
    assert names(third) == ["yazi", "joshuto"]
    expect(third.locator(".chip")).to_have_text([f"“{SUBJECT}”", "like sayanarijit/xplr", "in Rust"])

    third.get_by_text("Edit filters", exact=True).click()
    third.get_by_label("Language", exact=True).fill("Go")
    third.get_by_role("button", name="Apply").dblclick()
    assert names(answered(page, 4)) == ["lf", "fm"]

    assert not [fault["id"] for fault in Axe().run(page).response["violations"]]

    if with_claude:
        first.locator(".card").first.get_by_role("button", name="Not interested").click()
        expect(first.locator(".card")).to_have_count(4)
    page.reload()
    expect(page.locator(".turn")).to_have_count(4)
    page.get_by_text("Delete this conversation").click()
    page.get_by_role("button", name="Yes, delete it").click()
    expect(page.get_by_text("Ask something, and it is saved here.")).to_be_visible()


def test_words_reach_the_page_while_claude_is_still_working(page, repos, user, claude):
    seen = threading.Event()
    claude.play(call("search", "Let me look. Perhaps invented/superfm.", text=SUBJECT))
    claude.default = lambda body: seen.wait(20) and Reply("Here they are.")
    sign_in(page, user)
    page.goto("/librarian")
    page.locator(".examples button").first.click()
    expect(page.locator(".pending .words")).to_have_text("Let me look.", timeout=20_000)
    seen.set()
    expect(answered(page, 1).locator(".words")).to_have_text("Let me look. Here they are.")


def test_a_search_shows_its_filters_and_they_can_be_edited(page, repos):
    page.goto("/search")
    page.get_by_role("searchbox").fill(f"{SUBJECT} in Go under 2k stars")
    page.keyboard.press("Enter")
    expect(page.locator(".card .name")).to_have_text(["fm"])
    page.get_by_text("Edit filters", exact=True).click()
    page.get_by_label("Most stars").clear()
    page.get_by_role("button", name="Apply").click()
    expect(page.locator(".card .name")).to_have_text(["lf", "fm"])
