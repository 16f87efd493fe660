from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.db.models import F

from catalog.models import Repo
from catalog.sample.store import remove_sample
from recommender.feedback import actions, impressions
from recommender.feedback.tidy import tidy
from recommender.models import Impression, Visit
from recommender.picks import Pick, Shelf
from recommender.versions.snapshots import SAMPLE_KEPT_BY
from tests.fixtures.people import cards

pytestmark = pytest.mark.django_db


def time_passes(gap=timedelta(hours=1)):
    Visit.objects.update(started_at=F("started_at") - gap, seen_at=F("seen_at") - gap)
    Impression.objects.update(shown_at=F("shown_at") - gap)


def show(user, *repos):
    return impressions.record(user, Shelf([Pick(repo, 0.1) for repo in repos], 1, 1, more=False))


@pytest.fixture
def user():
    return User.objects.create_user("test-reader")


@pytest.fixture
def repos():
    return Repo.objects.bulk_create(Repo(full_name=f"a/{n}") for n in range(5))


def test_a_pick_is_new_for_the_whole_of_the_visit_that_first_shows_it_but_not_on_a_first_visit(user, repos):
    old, new = repos[:2]
    assert show(user, old) == show(user, old) == set()
    time_passes()
    assert show(user, old, new) == show(user, new, old) == {new.pk}
    time_passes()
    assert show(user, old, new) == set()


def test_fatigue_counts_visits_not_reloads_and_holds_still_during_one(user, repos):
    by_visit = []
    for _ in range(5):
        by_visit.append(impressions.fatigue(user))
        for _ in range(3):
            show(user, repos[0])
            assert impressions.fatigue(user) == by_visit[-1]
        time_passes()

    assert by_visit == [{}, {}, {}, {repos[0].pk: 0.5}, {repos[0].pk: 1.0}]


def test_the_log_is_bounded_in_size_and_age(user, repos, monkeypatch):
    monkeypatch.setattr(impressions, "MAX_PER_PERSON", 2)
    for repo in repos:
        show(user, repo)
        time_passes(timedelta(days=50))
    assert {each.repo for each in user.impressions.all()} == set(repos[-2:])

    tidy()

    assert [each.repo for each in user.impressions.all()] == repos[-1:]


def test_a_sample_repo_outlasts_the_sample_if_it_was_saved_but_not_if_it_was_only_shown(user):
    shown, saved = Repo.objects.bulk_create(Repo(full_name=f"a/{n}", sample=True) for n in range(2))
    show(user, shown, saved)
    actions.give(user, saved, "saved")

    remove_sample(SAMPLE_KEPT_BY)

    assert list(Repo.objects.all()) == [saved]


def test_ignored_picks_make_room_on_later_visits_while_paging_stays_stable(somebody):
    first_ever = cards(somebody.client.get("/"))
    Impression.objects.update(visits=9)
    time_passes()

    page = somebody.client.get("/")
    first, second = cards(page), cards(somebody.client.get("/?page=2"))

    assert page.text.count('class="badge new"') == len(set(first) - set(first_ever)) > 0
    assert not set(first) & set(second)
    assert cards(somebody.client.get("/")) == first
