from types import SimpleNamespace

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone

from catalog.models import Fingerprint, JobRequest, Repo, Star, Starrer, TextVector
from catalog.text import encoder
from librarian.models import Entry, SearchVector
from librarian.search import index, matching, results
from librarian.search.parser import parse
from librarian.search.query import Query
from librarian.search.results import search
from recommender.picks import Visitor

ANYONE = Visitor()


def names(sentence, visitor=ANYONE, limit=24):
    return [repo.full_name.partition("/")[2] for repo in search(parse(sentence), visitor, limit).repos]


def give_vector(repo, vector, name=encoder.NAME):
    text = TextVector.objects.create(encoder=name, digest=f"{repo.pk:032}", vector=vector / np.linalg.norm(vector))
    Repo.objects.filter(pk=repo.pk).update(text=text)


def reads_everything_as(monkeypatch, vector):
    class Planted:
        def encode(self, texts):
            return vector[None]

    monkeypatch.setattr(encoder, "encoder", Planted)


def test_a_known_tool_comes_before_its_one_star_namesake(repos):
    assert names("sqlite gui") == ["sqlitebrowser", "sqlite-gui"]


def test_a_famous_repo_that_is_barely_on_the_subject_stays_below_those_that_are(repos):
    Repo.objects.update(stargazers_count=5)
    Repo.objects.create(full_name="a/famous", description="Terminal emulator", stargazers_count=200_000)
    assert "famous" not in names("terminal file manager", limit=5)


def test_stars_in_the_corpus_count_where_githubs_are_unknown_but_private_ones_do_not(repos):
    Repo.objects.update(stargazers_count=None)
    for login, private, repo in [("a", False, "joshuto"), ("b", True, "xplr"), ("c", True, "xplr")]:
        starrer = Starrer.objects.create(login=login, private=private)
        Star.objects.create(starrer=starrer, repo=repos[repo], exact=False)
    assert names("terminal file manager")[0] == "joshuto"


@pytest.mark.parametrize(
    "text", ["ripgrep", "RipGrep", "rip grep", "ripgrepp", "https://github.com/burntsushi/ripgrep"]
)
def test_a_repo_is_found_by_its_name_however_it_is_spelt(repos, text):
    assert names(text)[0] == "ripgrep"


@pytest.mark.parametrize(
    ("description", "text"), [("A C++ logger", "c++"), ("Built on Node.js", "node"), ("一个终端文件管理器", "文件管理")]
)
def test_words_are_found_inside_punctuation_and_chinese(db, no_encoder, description, text):
    Repo.objects.bulk_create(
        [Repo(full_name="a/wanted", description=description), Repo(full_name="a/b", description="C")]
    )
    assert names(text) == ["wanted"]


@pytest.mark.parametrize("narrow", [0, results.NARROW])
def test_filters_apply_before_the_cut(repos, monkeypatch, narrow):
    monkeypatch.setattr(results, "NARROW", narrow)
    Repo.objects.bulk_create(
        Repo(full_name=f"crowd/{number}", description="Terminal file manager", language="Go", stargazers_count=9_000)
        for number in range(matching.PER_SOURCE + 10)
    )
    assert names("terminal file manager in Go under 2k stars", limit=1) == ["fm"]


@pytest.mark.parametrize("sentence", ["terminal file manager", "terminal file manager over 1 star", "sxyazi/yazi"])
def test_what_is_hidden_dismissed_or_muted_is_never_found(repos, sentence):
    index.renew()
    Repo.objects.filter(pk=repos["lf"].pk).update(blocked=True)
    Repo.objects.filter(pk=repos["xplr"].pk).update(topics=["tui"])
    visitor = Visitor(
        dismissed=frozenset([repos["yazi"].pk]), muted_owners=frozenset(["kamiyaa"]), muted_topics=frozenset(["tui"])
    )
    assert set(names(sentence, visitor)) == (set() if "/" in sentence else {"fm"})


def test_without_a_model_or_encoder_it_still_answers_and_says_so(repos):
    found = search(parse("like fzf"))
    assert (found.query.like, found.repos[0]) == (("junegunn/fzf",), repos["skim"])
    assert "No model" in found.notes[0]
    assert "words and names alone" in search(Query("finder")).notes[0]


def test_an_unknown_anchor_becomes_text(repos):
    found = search(parse("like ranger"))
    assert (found.query, found.repos) == (Query("ranger"), [repos["joshuto"]])
    assert "No repo here is called “ranger”." in found.notes


def test_a_filter_on_a_value_that_is_often_unknown_says_so(repos):
    Repo.objects.exclude(language="Go").update(stargazers_count=None)
    assert search(parse("over 1 star")).notes == (
        "Star counts are known for only 30% of the repos here, and the filter leaves out the rest.",
    )
    assert search(parse("only Go")).notes == ()


def test_filters_alone_list_the_best_known(repos):
    assert names("only Go") == ["fzf", "lf", "fm"]


@pytest.mark.parametrize("text", ["'; DROP TABLE catalog_repo; --", "%s %(a)s {x} \\", "a & !b | (c:*)", "🙂", "the"])
def test_text_stays_text(repos, text):
    assert {repo.pk for repo in search(Query(text)).repos} <= {repo.pk for repo in Repo.objects.all()}
    assert Repo.objects.count() == len(repos)


def test_meaning_finds_what_shares_no_word_and_ignores_other_encoders(repos, monkeypatch):
    wanted, other = np.eye(encoder.DIMENSIONS)[:2]
    give_vector(repos["skim"], wanted)
    give_vector(repos["fzf"], other)
    give_vector(repos["lf"], wanted, name="another encoder")
    reads_everything_as(monkeypatch, wanted)
    assert names("approximate picker") == ["skim"]


def test_meaning_goes_on_working_while_a_site_changes_over_from_the_english_encoder(repos, monkeypatch):
    wanted = np.eye(encoder.DIMENSIONS)[0]
    give_vector(repos["skim"], wanted, name=encoder.ENGLISH)
    give_vector(repos["fzf"], wanted)
    reads_everything_as(monkeypatch, wanted)
    assert names("approximate picker") == ["fzf", "skim"]


def test_the_encoder_reads_a_language_filter_as_part_of_the_subject(repos, monkeypatch):
    read = []
    model = SimpleNamespace(encode=lambda texts: read.extend(texts) or np.eye(encoder.DIMENSIONS)[:1])
    monkeypatch.setattr(encoder, "encoder", lambda: model)
    assert names("fuzzy finder in Go") == ["fzf"]
    assert read == ["Go fuzzy finder"]


def test_the_vector_index_is_built_at_size_and_still_finds_the_nearest(db, monkeypatch):
    monkeypatch.setattr(index, "SMALL", 100)
    vectors = np.random.default_rng(0).normal(size=(200, encoder.DIMENSIONS))
    for number, vector in enumerate(vectors):
        give_vector(Repo.objects.create(full_name=f"a/n{number}"), vector)
    index.renew()
    with connection.cursor() as cursor:
        assert "search_vectors_in_16_lists" in connection.introspection.get_constraints(
            cursor, SearchVector._meta.db_table
        )
    reads_everything_as(monkeypatch, vectors[7] / np.linalg.norm(vectors[7]))
    assert names("unrelated words") == ["n7"]


def test_renewal_follows_changes_pitches_and_deletions_and_rewrites_nothing_else(repos):
    def versions():
        with connection.cursor() as cursor:
            cursor.execute("SELECT repo_id, ctid::text FROM librarian_entry")
            return set(cursor.fetchall())

    index.renew()
    before = versions()
    Fingerprint.objects.create(repo=repos["lf"], pitch="Keyboard driven navigator", readme_at=timezone.now())
    repos["fm"].delete()
    index.renew()
    assert {repo_id for repo_id, _ in versions() - before} == {repos["lf"].pk}
    assert names("navigator") == ["lf"]
    assert Entry.objects.count() == len(repos) - 1


def test_a_large_unindexed_import_is_handed_to_the_workers(repos, monkeypatch):
    monkeypatch.setattr(index, "SMALL", 5)
    assert "being built" in search(Query("finder")).notes[0]
    assert JobRequest.objects.get().line == ["reindex"]


def test_the_page_shows_the_query_as_editable_filters_within_its_query_budget(
    repos, client, user, django_assert_max_num_queries
):
    index.renew()
    client.force_login(user)
    with django_assert_max_num_queries(27):
        page = client.get("/search", {"q": "terminal file manager in Rust"}).text
    assert page.count('class="card ') == 3
    assert 'name="language" value="Rust"' in page


def test_the_page_explains_a_bad_or_fruitless_query_and_escapes_it(repos, client):
    response = client.get("/search", {"q": "x", "max_stars": "many"})
    assert (response.status_code, "max_stars: Enter a whole number" in response.text) == (400, True)
    page = client.get("/search", {"q": "<img src=x>"}).text
    assert "Nothing matches" in page
    assert "<img src=x>" not in page


def test_a_foreign_query_without_its_model_has_the_workers_fetch_it(repos):
    search(Query("terminal"))
    assert not JobRequest.objects.exists()
    assert "words and names alone" in search(Query("файловый менеджер")).notes[0]
    assert JobRequest.objects.get().line == ["download_text_models"]
