from playwright.sync_api import expect

from tests.browser.test_accessibility import faults
from tests.fixtures.browser import sign_in
from tests.librarian.stars.conftest import LIST, friend


def test_somebody_without_github_uploads_searches_and_replaces_a_star(page, repos):
    sign_in(page, friend("ann"))
    page.goto("/search")
    page.get_by_role("link", name="Stars", exact=True).click()
    page.get_by_role("link", name="upload your list").click()
    found = faults(page)
    page.get_by_label("A file of up to").set_input_files(
        {"name": "s.csv", "mimeType": "text/csv", "buffer": LIST.encode()}
    )
    page.get_by_role("button", name="Upload").click()
    expect(page.locator(".card")).to_have_count(4)

    page.get_by_label("What was it about?").fill("finder")
    page.get_by_label("Starred in").select_option("2025")
    page.get_by_role("button", name="Search").click()
    expect(page.locator(".card")).to_have_count(1)
    expect(page.locator(".card")).to_contain_text("Starred 2 Mar 2025")
    found += faults(page)

    page.get_by_role("link", name="Archived or idle").click()
    expect(page.locator(".instead")).to_contain_text("skim-rs/skim")
    assert found + faults(page) == []
