import json

from django.contrib.auth.models import User
from playwright.sync_api import expect

from catalog.models import Repo
from tests.fixtures.github import run_tasks


def test_a_visitor_signs_in_sees_their_shelf_fill_and_leaves(page, served, github, oauth_app):
    known = [github.repo(repo.full_name, description=repo.description) for repo in Repo.objects.order_by("pk")[:8]]
    unknown = [github.repo(f"maker/tool-{number}") for number in range(112)]
    github.at_the_browser = github.person("reader", known + unknown)

    page.goto("/")
    page.get_by_role("navigation", name="Account").get_by_role("link", name="Sign in").click()
    page.get_by_role("button", name="Sign in with GitHub").click()
    expect(page.get_by_text("Picked from 100 of your stars")).to_be_visible(timeout=20_000)
    expect(page.get_by_text("100 so far")).to_be_visible(timeout=20_000)
    shown = {card.get_attribute("data-repo") for card in page.locator(".card").all()}
    assert len(shown) > 10
    assert not shown & {repo.full_name for repo in known}

    run_tasks()
    expect(page.get_by_text("Picked from 120 of your stars")).to_be_visible(timeout=20_000)

    page.get_by_role("link", name="Account").click()
    expect(page.get_by_text("Your stars are public")).to_be_visible()
    github.at_the_browser.private = True
    page.get_by_role("button", name="Read all my stars again").click()
    expect(page.get_by_text("Checking GitHub")).to_be_visible()
    run_tasks()
    expect(page.get_by_text("no public page")).to_be_visible()
    with page.expect_download() as download:
        page.get_by_role("link", name="Download my data").click()
    assert len(json.loads(download.value.path().read_text())["stars"]) == 120
    page.get_by_label("I understand").check()
    page.get_by_role("button", name="Delete my account").click()
    expect(page.get_by_text("have been deleted")).to_be_visible(timeout=20_000)
    assert not User.objects.exists()
