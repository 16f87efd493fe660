from datetime import timedelta

import pytest
from django.utils import timezone

from catalog.models import Repo
from librarian.search.parser import parse
from librarian.search.results import alternatives_to, search


def names(sentence):
    return [repo.full_name.partition("/")[2] for repo in search(parse(sentence)).repos]


@pytest.fixture
def finders(repos):
    long_ago = timezone.now() - timedelta(days=400)
    Repo.objects.bulk_create(
        [
            Repo(full_name="a/fzf.vim", description="Fuzzy finder for the command line", stargazers_count=9_000),
            Repo(full_name="a/archived", description="Fuzzy finder", archived=True),
            Repo(full_name="a/idle", description="Fuzzy finder", pushed_at=long_ago),
            Repo(full_name="a/retired", description="Fuzzy finder. Deprecated."),
            Repo(full_name="a/pick", description="A small alternative to fzf", language="C", stargazers_count=90),
        ]
    )
    return repos


def test_alternatives_are_maintained_rivals_and_never_the_repo_or_its_plugins(finders):
    assert sorted(names("alternatives to fzf")) == ["pick", "skim"]
    assert names("replacement for fzf in Rust") == ["skim"]
    assert names("archived alternatives to fzf") == ["archived"]
    assert search(parse("fzf alternative")).query.params() == {"alternative_to": "junegunn/fzf", "maintained": True}


def test_successors_come_first_whichever_of_the_two_says_so(finders):
    Repo.objects.named("junegunn/fzf").update(description="Fuzzy finder. Moved to a/between")
    Repo.objects.create(full_name="a/between", description="Superseded by a/fzf-next")
    Repo.objects.create(full_name="a/fzf-next")
    Repo.objects.create(full_name="a/heir", description="The successor of fzf")
    assert names("instead of fzf")[:2] == ["fzf-next", "heir"]
    assert alternatives_to(Repo.objects.named("junegunn/fzf").get(), limit=1)[0].full_name == "a/fzf-next"


def test_a_product_with_no_repo_is_replaced_by_those_that_say_so(repos):
    Repo.objects.create(full_name="a/gallery", description="Self-hosted Google Photos alternative")
    Repo.objects.create(full_name="a/google-photos-sync", description="Downloads from Google Photos")
    assert names("alternative to Google Photos") == ["gallery"]
