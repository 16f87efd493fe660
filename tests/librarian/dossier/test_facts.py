import json
from dataclasses import asdict, replace
from datetime import date, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.models import Repo, Star, Starrer
from librarian.dossier.charts import BASE, TOP, charts_of
from librarian.dossier.drift import MAX_PERIODS, Shift, drift_of
from librarian.dossier.facts import Facts, facts_of
from librarian.dossier.stars import Share, Starred
from librarian.dossier.words import plain_portrait
from recommender.picks import Visitor
from tests.fixtures.people import make_person

CONVERT = [("Go", 10, day) for day in range(20)] + [("Rust", 10, 100 + day) for day in range(20)]


def test_nobody_and_somebody_without_stars_have_empty_facts(starring):
    assert facts_of(Visitor()) == Facts()
    assert facts_of(starring([])) == Facts(login="somebody")


def test_three_stars_give_languages_and_nothing_that_needs_more(starring):
    facts = facts_of(starring([("Go", 5, 1), ("Go", 9, 400), ("", 1, None)]))

    assert facts == Facts("somebody", 3, languages=(Share("Go", 2, 1.0),), language_count=1)
    assert plain_portrait(facts).endswith("Go is the only language among them.")


def test_interests_come_with_the_stars_behind_them_and_everything_is_json(served):
    somebody = make_person("two-minds", "rust", "python-web")
    Repo.objects.named("pallets/flask").update(blocked=True)
    facts = facts_of(Visitor(somebody.starrer))
    python = next(each for each in facts.interests if each.language == "Python")

    assert (python.stars, python.share) == (8, 0.5)
    assert "django/django" in python.examples
    assert "pallets/flask" not in json.dumps(asdict(facts))


def test_muted_stars_are_left_out_and_likes_are_not_counted(somebody):
    muted, liked = (Repo.objects.named(name).get().pk for name in ("django/django", "junegunn/fzf"))
    facts = facts_of(Visitor(somebody.starrer, liked=(liked,), ignored=frozenset([muted])))

    assert facts.stars == sum(each.stars for each in facts.interests) == 23
    assert "django/django" not in repr(facts) and "fzf" not in repr(facts)


def test_a_change_of_language_is_a_shift(starring):
    facts = facts_of(starring(CONVERT))

    assert facts.drift.shifts == (Shift("language", "Go", 1, 0), Shift("language", "Rust", 0, 1))
    assert [(each.start[:7], each.stars) for each in facts.drift.periods] == [
        ("2024-01", 20),
        ("2024-02", 0),
        ("2024-03", 0),
        ("2024-04", 20),
    ]
    assert "since April 2024, Go has shrunk from 100% to 0% and Rust has grown" in plain_portrait(facts)


def test_dates_that_are_not_exact_say_nothing_about_change(starring):
    assert facts_of(starring(CONVERT, exact=False)).drift is None


def test_dated_stars_too_old_to_draw_the_interests_join_the_nearest(served, monkeypatch):
    somebody = make_person("two-minds", "rust", "python-web", stars=12)
    for number, star in enumerate(somebody.starrer.stars.order_by("repo__full_name")):
        somebody.starrer.stars.filter(repo=star.repo_id).update(starred_at=f"{2000 + number}-06-01T00:00Z", exact=True)
    monkeypatch.setattr("recommender.serving.interests.MAX_INTEREST_STARS", 16)
    facts = facts_of(Visitor(somebody.starrer))

    assert sum(each.stars for each in facts.interests) == 16
    assert [sum(each.by_interest[number] for each in facts.drift.periods) for number in (0, 1)] == [12, 12]


def test_a_difference_that_could_be_chance_is_no_shift(starring):
    languages = ["Go"] * 13 + ["Rust"] * 7 + ["Go"] * 7 + ["Rust"] * 13
    assert facts_of(starring([(language, 1, 3 * day) for day, language in enumerate(languages)])).drift.shifts == ()


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 7000), st.sampled_from(["a", "b", None])), min_size=20, max_size=60))
def test_every_dated_star_is_in_one_period_and_every_column_fits(rows):
    stars = [Starred(pk, "", "", None, date(2008, 1, 1) + timedelta(day)) for pk, (day, _) in enumerate(rows)]
    drift = drift_of(stars, ["a", "b"], {pk: name for pk, (_, name) in enumerate(rows) if name})
    if len({(star.day.year, star.day.month) for star in stars}) == 1:
        assert drift is None
        return

    assert len(drift.periods) <= MAX_PERIODS and sum(each.stars for each in drift.periods) == len(rows)
    assert sum(each.by_interest[0] for each in drift.periods) == sum(name == "a" for _, name in rows)
    blocks = [block for column in charts_of(Facts(drift=drift)).columns for block in column.blocks]
    assert min(block.start for block in blocks) == pytest.approx(TOP, abs=0.02)
    assert max(block.start + block.size for block in blocks) == pytest.approx(BASE, abs=0.02)


@pytest.mark.parametrize(("median", "leaning"), [(100, "obscure"), (5_000, "mixed"), (20_000, "mainstream")])
def test_popularity_follows_the_median_repo(starring, median, leaning):
    popularity = facts_of(starring([("Go", stars, None) for stars in (0, 99, median, 50_000, 300_000)])).popularity

    assert (popularity.measure, popularity.leaning, popularity.median) == ("github", leaning, median)
    assert (popularity.bands[0].count, popularity.bands[-1].count, sum(band.count for band in popularity.bands)) == (
        2,
        2,
        5,
    )
    assert (popularity.best_known[0].count, popularity.least_known[0].count) == (300_000, 0)


def test_a_few_known_counts_do_not_make_somebody_mainstream(starring):
    assert facts_of(starring([("Go", 90_000, None)] * 6 + [("Go", None, None)] * 6)).popularity is None


def test_without_counts_popularity_counts_the_other_people_unless_they_are_simulated_and_you_are_not(somebody):
    sample = Starrer.objects.get(login="sample-001")
    popularity = facts_of(Visitor(sample)).popularity
    others = Star.objects.filter(starrer__source="sample").exclude(starrer=sample)

    assert popularity.measure == "readers" and sum(band.usual for band in popularity.bands) == pytest.approx(
        1, abs=0.001
    )
    for each in popularity.best_known + popularity.least_known:
        assert each.count == others.filter(repo__full_name=each.full_name).count()
    assert facts_of(Visitor(somebody.starrer)).popularity is None


def test_what_they_build_leaves_out_forks_and_what_they_admire_leaves_out_their_own(starring):
    visitor = starring([("Rust", 1, None)] * 3)
    own = Repo.objects.create(full_name="Somebody/site", language="PHP")
    Repo.objects.create(full_name="somebody/linux", language="C", fork=True)
    Star.objects.create(starrer=visitor.starrer, repo=own, exact=False)
    facts = facts_of(visitor)

    assert asdict(facts.own_repos) == {
        "repos": 1,
        "best_known": ("Somebody/site",),
        "languages": ({"language": "PHP", "built": 1, "starred": 0}, {"language": "Rust", "built": 0, "starred": 1}),
    }
    assert plain_portrait(facts).endswith("You admire Rust, but build most in PHP.")


def test_a_portrait_of_a_long_list_says_that_interests_are_of_the_latest_stars(somebody):
    assert "of your latest 3,000 stars" in plain_portrait(replace(facts_of(Visitor(somebody.starrer)), stars=30_000))
