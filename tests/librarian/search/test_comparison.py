from datetime import UTC, datetime

import pytest
from playwright.sync_api import expect

from catalog.models import Repo, Star, Starrer
from librarian.search import index
from librarian.search.comparison import compare
from tests.browser.test_accessibility import faults


@pytest.fixture
def starred(repos):
    """Each person's stars in the order that they came. A star with a "?" came on or before its day."""
    people = {"one": "fzf", "moved": "fzf skim", "unsure": "fzf skim?", "private": "skim"}
    for login, names in people.items():
        starrer = Starrer.objects.create(login=login, private=login == "private")
        for day, name in enumerate(names.split(), 1):
            when = datetime(2025, 1, day, tzinfo=UTC)
            Star.objects.create(starrer=starrer, repo=repos[name.strip("?")], starred_at=when, exact="?" not in name)
    released = datetime(2025, 3, 4, tzinfo=UTC)
    Repo.objects.named("junegunn/fzf").update(license="MIT", release_tag="v0.9<b>", released_at=released)
    Repo.objects.named("skim-rs/skim").update(pushed_at=datetime(2020, 5, 6, tzinfo=UTC))
    return repos


def test_a_comparison_counts_what_public_starrers_chose(starred):
    found = compare(["fzf", "skim-rs/skim", "junegunn/fzf", "nowhere"])
    assert [(str(each.repo), each.starrers, each.only, each.latest) for each in found.columns] == [
        ("junegunn/fzf", 3, 1, 0),
        ("skim-rs/skim", 2, 0, 1),
    ]
    assert (found.people, found.notes) == (3, ("No repo here is called “nowhere”.",))


def test_the_page_and_the_api_keep_to_their_budgets_and_refuse_six(starred, client, django_assert_max_num_queries):
    index.renew()
    five = "fzf vs skim, lf yazi,https://github.com/BurntSushi/ripgrep"
    with django_assert_max_num_queries(45):
        assert client.get("/compare", {"repos": five}).text.count('scope="col"') == 5
    with django_assert_max_num_queries(45):
        first = client.get("/api/v1/compare", {"repos": five}).json()["results"][0]
    assert (first["full_name"], first["license"], first["starrers"]) == ("junegunn/fzf", "MIT", 3)
    for path in ("/compare", "/api/v1/compare"):
        assert client.get(path, {"repos": f"{five} xplr"}).status_code == 400


def test_the_api_searches_for_a_versus_as_those_repos(starred, client):
    found = client.get("/api/v1/search", {"q": "skim vs fzf"}).json()
    assert [repo["full_name"] for repo in found["results"]] == ["skim-rs/skim", "junegunn/fzf"]


def test_a_versus_leads_from_search_to_an_accessible_comparison_and_on_to_alternatives(page, starred):
    page.goto("/search")
    page.get_by_label("What are you looking for?").fill("fzf vs skim for Windows")
    page.keyboard.press("Enter")
    expect(page.get_by_role("row", name="Licence").get_by_role("cell")).to_have_text(["MIT", "Unknown"])
    expect(page.get_by_role("row", name="State")).to_contain_text("Idle for over a year")
    expect(page.locator(".notice")).to_contain_text("“Windows” was not understood")

    page.get_by_label("Repos to compare").fill("fzf, skim, lf")
    page.keyboard.press("Enter")
    expect(page.get_by_role("columnheader")).to_have_count(3)
    assert faults(page) == []

    page.get_by_role("link", name="Alternatives to skim-rs/skim").click()
    expect(page.locator(".card .facts").first).to_contain_text("MIT Latest release v0.9<b>, Mar 2025")
