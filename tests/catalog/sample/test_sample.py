import pytest

from catalog.github.records import FULL_NAME
from catalog.models import Repo, Star, Starrer
from catalog.sample.interests import INTERESTS, simulated_people
from catalog.sample.store import load_sample, remove_sample, sample_is_loaded

pytestmark = pytest.mark.django_db
INTEREST_OF = {repo.full_name: slug for slug, interest in INTERESTS.items() for repo in interest.repos}


def test_every_repo_is_described_once():
    repos = [repo for interest in INTERESTS.values() for repo in interest.repos]
    assert len({repo.full_name.lower() for repo in repos}) == len(repos) >= 600
    assert all(FULL_NAME.fullmatch(repo.full_name) and repo.description and repo.topics for repo in repos)


def test_people_are_the_same_every_time_and_keep_to_a_few_interests():
    assert simulated_people() == simulated_people()
    for names in simulated_people().values():
        assert 10 <= len(set(names)) <= 80
        assert len({INTEREST_OF[name] for name in names}) <= 4


def test_loading_twice_doubles_nothing_and_leaves_a_real_repo_alone():
    Repo.objects.create(full_name="Django/Django", description="Real")
    load_sample()
    load_sample()
    assert Star.objects.count() == sum(map(len, simulated_people().values()))
    assert list(Repo.objects.filter(sample=False).values_list("description", flat=True)) == ["Real"]
    assert sample_is_loaded() and not Starrer.objects.real_corpus().exists()


def test_removal_keeps_only_the_names_of_repos_that_somebody_real_starred():
    load_sample()
    ann = Starrer.objects.create(source="imported", login="ann")
    Star.objects.create(starrer=ann, repo=Repo.objects.get(full_name="pallets/flask"), exact=False)
    remove_sample(())
    left = Repo.objects.values_list("full_name", "description", "language", "topics", "sample")
    assert list(left) == [("pallets/flask", "", "", [], False)]
    assert Star.objects.get().starrer == ann and not sample_is_loaded()
