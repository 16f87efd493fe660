"""axe on every page of the site, in light on a desktop and in dark on a phone."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from django.urls import URLPattern, get_resolver, resolve

from accounts import invitations
from catalog.models import Repo
from recommender.feedback import actions, feeds, reports
from tests.fixtures.browser import sign_in
from tests.fixtures.people import measured_version

ANONYMOUS = ["/", "/?into=rust&repo=no/such", "/u/sample-001?topic=none", "/u?login=-", "/r/no/such", "/sign-in", "/x"]
SIGNED_IN = [
    "/",
    "/r/django/django",
    "/saved",
    "/saved/dismissed",
    "/search?q=terminal",
    "/about",
    "/u/sample-001/dossier",
]
# The second look changes only colours and layout, so only the rules about those are run again.
LOOKS = [
    ("light", 1280, {}),
    ("dark", 360, {"runOnly": ["color-contrast", "link-in-text-block", "scrollable-region-focusable"]}),
]


def faults(page, within=None):
    """Of any impact. Sideways scrolling counts too."""
    page.evaluate("document.querySelectorAll('.card:nth-child(n + 4)').forEach(card => card.remove())")  # For speed.
    page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
    found = []
    for scheme, width, rules in LOOKS:
        page.emulate_media(color_scheme=scheme, reduced_motion="reduce")
        page.set_viewport_size({"width": width, "height": 900})
        for violation in Axe().run(page, within, {"resultTypes": ["violations"], **rules}).response["violations"]:
            found.append(f"{page.url} ({scheme}): {violation['id']} in {violation['nodes'][0]['html'][:200]}")
        if "/admin/" not in page.url and page.evaluate("document.documentElement.scrollWidth") > width:
            found.append(f"{page.url} is wider than {width}")
    return found


def visit(page, paths, within=None):
    found = []
    for path in paths:
        assert page.goto(path).status < 500, path
        found += faults(page, within)
    return found


def other_pages(client):
    """Whatever else answers with a page at an address without parameters, so that a new page is checked too."""
    known = {resolve(path.partition("?")[0]).url_name for path in ANONYMOUS[:-1] + SIGNED_IN} | {"look-up"}
    for included in get_resolver().url_patterns:
        for pattern in getattr(included, "url_patterns", []) if not str(included.pattern) else []:
            if isinstance(pattern, URLPattern) and not pattern.pattern.regex.groups and pattern.name not in known:
                response = client.get(path := f"/{pattern.pattern}")
                if response.status_code == 200 and b"<main" in response.content:
                    yield path


def test_pages_for_anybody(page, served):
    found = visit(page, ANONYMOUS)
    page.goto("/")
    page.get_by_label("A repo that you like").fill("react")
    page.locator("#suggestions button").first.wait_for()

    assert found + faults(page) == []


def test_pages_for_somebody_signed_in(page, somebody):
    django, flask = (Repo.objects.named(name).get() for name in ("django/django", "pallets/flask"))
    Repo.objects.update(stargazers_count=1234, archived=True, pushed_at="2026-01-01T00:00Z")
    actions.give(somebody, django, "saved")
    actions.give(somebody, flask, "dismissed")
    actions.mute(somebody, "topic", "vim")
    feeds.issue(somebody)
    others = list(other_pages(somebody.client))
    assert {"/account", "/librarian", "/dossier"} <= set(others)
    sign_in(page, somebody)

    found = visit(page, SIGNED_IN + others)
    page.goto("/")
    page.get_by_role("button", name="Not interested").first.click()
    page.locator(".cards > :nth-child(25)").wait_for()  # The redrawn shelf, and the slip.

    assert found + faults(page) == []


@pytest.mark.usefixtures("transactional_db")
def test_the_waiting_page_and_the_admin(page, admin_user):
    found = visit(page, ["/"])
    reports.report(admin_user, Repo.objects.create(full_name="a/b"), "spam")
    sign_in(page, admin_user)
    paths = ["", "catalog/job/", "recommender/report/", f"recommender/modelversion/{measured_version().pk}/change/"]

    assert found + visit(page, [f"/admin/{path}" for path in paths], "#content") == []


@pytest.mark.usefixtures("transactional_db")
def test_the_pages_of_an_invitation(page, admin_user):
    friend = invitations.invite("Ana")
    found = visit(page, [invitations.link_for(friend)])
    for user, path in [(admin_user, f"/account/friends?link={friend.pk}"), (friend, "/account/device")]:
        sign_in(page, user)
        found += visit(page, [path])
        assert "/invitation/" in page.locator("#link").input_value()

    assert found == []
