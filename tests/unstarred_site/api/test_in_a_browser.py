from playwright.sync_api import expect

from tests.browser.test_accessibility import faults
from tests.fixtures.browser import sign_in


def test_calls_can_be_tried_on_the_docs_page(page, admin_user):
    sign_in(page, admin_user)
    page.goto("/api/")
    mute, mutes = page.locator("#mute"), page.locator("#mutes")
    mute.locator("summary").click()
    mute.get_by_label("name").fill("<b>c#")
    page.keyboard.press("Enter")
    expect(mute.get_by_role("status")).to_contain_text("answered 204")
    mutes.locator("summary").click()
    mutes.get_by_role("button", name="Send").click()

    expect(mutes.locator("pre")).to_contain_text('"name": "<b>c#"')
    assert faults(page) == []


def test_a_token_is_made_and_revoked(page, admin_user):
    sign_in(page, admin_user)
    page.goto("/account/tokens")
    page.get_by_label("What is the token for?").fill("w" * 60)
    page.keyboard.press("Enter")
    assert page.get_by_label("Your new token").input_value().startswith("unstarred_")
    assert faults(page) == []

    page.get_by_role("button", name="Revoke").click()
    expect(page.get_by_text("no longer works")).to_be_visible()
    assert not admin_user.api_tokens.exists()
