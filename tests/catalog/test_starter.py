import pytest

from catalog import starter
from catalog.github.records import FULL_NAME
from catalog.models import Repo, Star, Starrer
from catalog.starter.interests import readers

pytestmark = pytest.mark.django_db
INTEREST_OF = {repo.full_name: slug for slug, interest in starter.INTERESTS.items() for repo in interest.repos}


def test_every_repo_is_described_once():
    repos = [repo for interest in starter.INTERESTS.values() for repo in interest.repos]
    assert len({repo.full_name.lower() for repo in repos}) == len(repos) >= 600
    assert all(FULL_NAME.fullmatch(repo.full_name) and repo.description and repo.topics for repo in repos)


def test_readers_are_the_same_every_time_and_keep_to_a_few_interests():
    assert readers() == readers()
    for names in readers().values():
        assert 10 <= len(set(names)) <= 80
        assert len({INTEREST_OF[name] for name in names}) <= 4


def test_loading_twice_doubles_nothing_and_leaves_a_real_repo_alone():
    Repo.objects.create(full_name="Django/Django", description="Real")
    starter.load()
    starter.load()
    assert Star.objects.count() == sum(map(len, readers().values()))
    assert list(Repo.objects.filter(sample=False).values_list("description", flat=True)) == ["Real"]
    assert starter.loaded() and not Starrer.objects.real_corpus().exists()


def test_removal_keeps_only_the_names_of_repos_that_somebody_real_starred():
    starter.load()
    ann = Starrer.objects.create(source="imported", login="ann")
    Star.objects.create(starrer=ann, repo=Repo.objects.get(full_name="pallets/flask"), exact=False)
    starter.remove()
    left = Repo.objects.values_list("full_name", "description", "language", "topics", "sample")
    assert list(left) == [("pallets/flask", "", "", [], False)]
    assert Star.objects.get().starrer == ann and not starter.loaded()
