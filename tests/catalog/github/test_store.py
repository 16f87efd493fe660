import pytest
from django.db import transaction
from django.utils import timezone
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.github.records import Person, RepoDetails
from catalog.github.starrers import store_person
from catalog.github.store import KEEP_UNSTARRED, prune_repos, store_repos, store_stars
from catalog.models import Fingerprint, Repo, RepoCount, Star, Starrer, TextVector

pytestmark = pytest.mark.django_db


def starred(login, *repos):
    starrer = Starrer.objects.create(source="imported", login=login)
    Star.objects.bulk_create(Star(starrer=starrer, repo=repo, exact=False) for repo in repos)
    return starrer


def stored(github_id, full_name, **details):
    return Repo.objects.get(pk=store_repos([RepoDetails(github_id, full_name, **details)])[github_id])


def test_a_renamed_repo_keeps_its_stars():
    somebody = starred("reader", stored(1, "old/name"))
    stored(1, "new/name")
    assert somebody.stars.get().repo.full_name == "new/name"


def test_a_reused_name_takes_no_stars_with_it():
    somebody = starred("reader", stored(1, "a/b"))
    newcomer = stored(2, "A/B")
    assert list(Repo.objects.showable()) == [newcomer]
    assert not newcomer.stars.exists()
    stored(1, "a/moved")
    assert Repo.objects.showable().get(stars__starrer=somebody).full_name == "a/moved"


def test_a_repo_known_by_name_gets_its_id():
    imported = Repo.objects.create(full_name="a/b", sample=True, blocked=True)
    repo = stored(7, "A/b", description="Real")
    assert (repo.pk, repo.github_id, repo.sample, repo.blocked) == (imported.pk, 7, False, True)


def test_two_rows_of_one_repo_are_merged():
    by_id, by_name = stored(1, "old/name"), Repo.objects.create(full_name="new/name", blocked=True)
    both, one = starred("both", by_id, by_name), starred("one", by_name)
    fork = Repo.objects.create(full_name="a/fork", parent=by_name)
    merged = stored(1, "new/name")
    assert (merged.pk, merged.blocked, list(merged.forks.all())) == (by_id.pk, True, [fork])
    assert both.stars.get().repo == one.stars.get().repo == merged


def test_the_text_vector_is_cleared_only_when_the_text_changes():
    vector = TextVector.objects.create(encoder="test", digest="0" * 32, vector=[0.0] * 384)
    Repo.objects.filter(pk=stored(1, "a/b", description="One").pk).update(text=vector)
    assert stored(1, "a/b", description="One", stars=9).text == vector
    assert stored(1, "a/b", description="Two").text is None


def test_a_months_count_is_the_first_one_seen():
    stored(1, "a/b", stars=5)
    assert stored(1, "a/b", stars=9).stargazers_count == 9
    assert RepoCount.objects.get().stars == 5


def test_a_parent_outlasts_replies_that_leave_it_out():
    stored(1, "a/fork", fork=True, parent=RepoDetails(2, "b/origin"))
    assert stored(1, "a/fork", fork=True).parent.full_name == "b/origin"


def test_private_stars_neither_list_nor_unlist_a_repo():
    known = stored(1, "a/known")
    private = Starrer.objects.create(source="github", login="private", private=True)
    store_stars(private, [(RepoDetails(1, "a/known"), timezone.now()), (RepoDetails(2, "a/new"), timezone.now())])
    assert list(Repo.objects.showable()) == [known]
    assert stored(2, "a/new").listed


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.permutations(["a/w", "a/x", "a/y", "a/z"]).flatmap(lambda names: st.lists(
    st.sampled_from(list(enumerate(names, 1))), max_size=5)), max_size=4))  # fmt: skip
def test_an_id_keeps_its_row_however_names_move(batches):
    with transaction.atomic():
        rows = {}
        for batch in batches:
            keys = store_repos(RepoDetails(github_id, name) for github_id, name in batch)
            for github_id, name in batch:
                assert rows.setdefault(github_id, keys[github_id]) == keys[github_id]
                assert Repo.objects.showable().named(name).get().github_id == github_id
        transaction.set_rollback(True)


def test_repos_that_nobody_has_a_use_for_are_pruned(admin_user):
    liked, saved, _ = (stored(number, f"old/repo-{number}") for number in range(3))
    starred("reader", liked)
    admin_user.feedback.create(repo=saved, kind="save")
    RepoCount.objects.update(seen_at=timezone.now() - KEEP_UNSTARRED)
    recent, imported = stored(3, "a/recent"), Repo.objects.create(full_name="a/imported")
    store_repos([RepoDetails(4, "a/unlisted")], public=False)
    prune_repos()
    assert set(Repo.objects.all()) == {liked, saved, recent, imported}


def test_a_person_is_their_id():
    imported = Starrer.objects.create(source="imported", login="name")
    declared = Starrer.objects.create(source="github", login="Name")
    assert store_person(Person(1, "name")) == declared
    successor = store_person(Person(2, "NAME"))
    assert successor not in (declared, imported)
    assert not successor.enrolled
    assert store_person(Person(1, "renamed")) == declared


def test_a_new_description_outdates_the_fingerprints_text_vector_too():
    repo = stored(1, "a/b", description="Old")
    text = TextVector.objects.create(encoder="any", digest="0" * 32, vector=[0] * 384)
    Repo.objects.update(text=text)
    Fingerprint.objects.create(repo=repo, readme_at=timezone.now(), text=text)
    stored(1, "a/b", description="Old")
    assert Fingerprint.objects.get().text == text
    stored(1, "a/b", description="New")
    assert Fingerprint.objects.get().text is None
