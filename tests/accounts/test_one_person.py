"""Somebody who signs in owns their login, whatever else was stored under it, and in whichever order."""

import pytest
from django.core.management import call_command

from accounts.syncing import lookup
from catalog.errors import Refusal
from catalog.models import Star, Starrer
from recommender.serving.batch import listed_people
from recommender.serving.starting import example_login
from tests.fixtures.github import run_tasks


@pytest.fixture(params=["imported first", "signed in first"])
def arrive(request, github, sign_in_as, tmp_path):
    def arrive(**traits):
        person, file = github.person("Leaver", [github.repo("a/synced")], **traits), tmp_path / "stars.csv"
        file.write_text("user,repo\nleaver,a/imported\nother,a/theirs\n")
        steps = [lambda: call_command("import_stars", str(file)), lambda: sign_in_as(person)]
        for step in steps if request.param == "imported first" else reversed(steps):
            step()
        run_tasks()
        return person

    return arrive


def starred_by(people):
    return set(Star.objects.filter(starrer__in=people).values_list("repo__full_name", flat=True))


def test_their_login_means_them_on_pages_in_lists_and_in_the_corpus(arrive, tmp_path):
    arrive()
    (file := tmp_path / "people.txt").write_text("LEAVER\n")
    assert starred_by([lookup.find_starrer("leaver")]) == starred_by(listed_people(file)) == {"a/synced"}
    assert starred_by(Starrer.objects.real_corpus()) == {"a/synced", "a/theirs"}
    assert example_login() == "other"


def test_a_private_persons_imported_copy_is_private_too(arrive, tmp_path):
    arrive(private=True)
    (file := tmp_path / "people.txt").write_text("leaver\n")
    with pytest.raises(lookup.NoStars):
        lookup.find_starrer("leaver")
    with pytest.raises(Refusal, match="nobody called leaver"):
        listed_people(file)
    assert starred_by(Starrer.objects.real_corpus()) == {"a/theirs"}


@pytest.mark.parametrize("renamed", [False, True])
def test_export_and_deletion_cover_every_copy(arrive, github, sign_in_as, client, renamed):
    person = arrive()
    if renamed:
        github.rename_person(person, "renamed")
        sign_in_as(person)
    exported = client.get("/account/export").json()
    assert [star["full_name"] for star in exported["stars"] + exported["imported_stars"]] == ["a/synced", "a/imported"]
    client.post("/account/delete", {"sure": "on"})
    assert starred_by(Starrer.objects.all()) == {"a/theirs"}
