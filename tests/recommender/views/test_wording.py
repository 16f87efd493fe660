import pytest
from django.template.loader import render_to_string

from catalog.filters import RepoFilter
from catalog.models import Fingerprint, Repo
from librarian.search.display import display
from librarian.search.query import Query
from recommender.templatetags.pages import compact, odds, pitch
from recommender.versions.readiness import Readiness


@pytest.mark.parametrize(
    ("description", "shown"),
    [
        (":zap::fire: Fast :rocket:", "Fast"),
        (":cherry_blossom:A finder", "A finder"),
        ("Like std::vector::at, at 10:30:15", "Like std::vector::at, at 10:30:15"),
        ("Adds ::before::after and a:b:c", "Adds ::before::after and a:b:c"),
    ],
)
def test_a_pitch_loses_githubs_emoji_codes_and_nothing_else(description, shown):
    assert pitch(Repo(description=description)) == shown


def test_a_fingerprints_pitch_comes_before_the_description():
    repo = Repo(description="终端")
    repo.fingerprint = Fingerprint(pitch="A terminal")

    assert pitch(repo) == "A terminal"


def test_numbers_are_given_no_more_exactly_than_they_deserve():
    assert [compact(count) for count in (0, 999, 1000, 1250, 9960, 58_400)] == ["0", "999", "1k", "1.2k", "10k", "58k"]
    assert [odds(each) for each in (0, 0.001, 0.0081, 0.03, 0.25, 0.61, 1)] == [
        "less than 1 in 1,000",
        *(f"about {chance}" for chance in ("1 in 1,000", "1 in 100", "1 in 30", "1 in 4", "6 in 10", "9 in 10")),
    ]


def test_counts_read_as_english():
    ready = {"readiness": Readiness(people=90, stars=1), "snapshot": {"repos": 5, "version": {"sample": True}}}

    assert "1 star by 90 people." in render_to_string("components/banner.html", ready)
    assert "90, which is enough" in render_to_string("components/readiness.html", ready)
    assert display(Query(only=RepoFilter(min_stars=1))).chips == ["at least 1 star"]
