import csv
import io
import json
from dataclasses import replace

import numpy as np
import pytest
from django.core.management import call_command

from catalog.errors import Refusal
from catalog.filters import RepoFilter
from catalog.models import Repo, Star, Starrer
from recommender import serving
from recommender.engine.ranking.rerank import rank
from recommender.engine.retrieval.context import nearest_in_memory
from recommender.engine.retrieval.history import History
from recommender.feedback import actions
from recommender.feedback.visitors import visitor_of
from recommender.picks import NoModel, Options, View, Visitor
from recommender.serving import options, shelves, space
from recommender.versions import loading, snapshots, vectors
from tests.fixtures import planted
from tests.fixtures.trained import FIRST_ID, interest_of, moment


def repos(visitor, **options):
    return [pick.repo for pick in shelves.shelf(visitor, Options(**options)).picks]


def recommend(*args):
    call_command("recommend", *map(str, args), stdout=(out := io.StringIO()))
    return out.getvalue()


def test_with_no_model_a_shelf_is_refused_in_words(db):
    with pytest.raises(NoModel, match="No model is being served"):
        shelves.shelf(Visitor())


def test_the_site_the_command_and_the_evaluation_give_one_shelf(trained, imported):
    person, served, corpus = imported[0], serving.current.served(), loading.load_corpus(sample=False)
    names = [repo.full_name for repo in repos(Visitor(person), limit=30)]
    everybody = list(csv.DictReader(io.StringIO(recommend("--all", "--top", 30))))
    assert [row["repo"] for row in everybody if row["user"] == person.login] == names
    assert len(everybody) == 30 * len(imported)
    assert [
        row["repo"] for row in json.loads(recommend("--user", "SIMULATED-0", "--top", 30, "--format", "json"))
    ] == names
    history = History.in_corpus(corpus, served.snapshot, int(np.flatnonzero(corpus.people.id == person.pk)[0]))
    ids = served.snapshot.repos.id[rank(served.in_memory().context(history), served.ranker, 30).rows]
    assert [Repo.objects.get(pk=pk).full_name for pk in ids] == names


def test_a_shelf_leaves_out_what_is_starred_owned_hidden_muted_or_blocked(trained, imported):
    person = imported[0]
    first = repos(Visitor(person), limit=500)
    assert not {*first} & {star.repo for star in person.stars.select_related("repo")}
    assert person.login not in {repo.owner for repo in first}
    Repo.objects.filter(pk=first[3].pk).update(blocked=True)
    visitor = Visitor(
        person, dismissed=(first[0].pk,), hidden={first[1].pk}, muted_owners={first[2].owner}, muted_topics={"topic-1"}
    )
    second = repos(visitor, limit=500)
    assert not {*first[:4]} & {*second}
    assert 1 in {*map(interest_of, first)} and 1 not in {*map(interest_of, second)}


def test_an_archived_repo_sinks(trained, imported):
    first = repos(Visitor(imported[0]))[0]
    Repo.objects.filter(pk=first.pk).update(archived=True)
    snapshots.renew(trained)
    assert first not in repos(Visitor(imported[0]), limit=10)


def test_filters_and_mutes_follow_a_change_of_topics_at_once(trained, imported):
    muting, filtering = Visitor(imported[0], muted_topics={"moved"}), {"only": RepoFilter(topic="moved")}
    first = repos(muting)[0]
    assert repos(Visitor(imported[0]), **filtering) == []
    Repo.objects.filter(pk=first.pk).update(topics=["moved"])
    assert first not in repos(muting) and repos(Visitor(imported[0]), **filtering) == [first]


def test_an_unblocked_repo_is_back_at_once(trained, imported):
    first = repos(Visitor(imported[0]))[0]
    Repo.objects.filter(pk=first.pk).update(blocked=True)
    snapshots.renew(trained)
    assert first not in repos(Visitor(imported[0]))
    Repo.objects.update(blocked=False)
    assert repos(Visitor(imported[0]))[0] == first


def test_the_dismissals_that_count_are_the_latest(trained, django_user_model, monkeypatch):
    monkeypatch.setattr(options, "MAX_FEEDBACK", 2)
    user = django_user_model.objects.create(username="simulated")
    for row in (9, 8, 1, 2):
        actions.give(user, Repo.objects.get(pk=FIRST_ID + row), "dismissed")
    counted = options.rerank_options(serving.current.served(), visitor_of(user), Options()).dismissed
    assert counted.id.tolist() == [FIRST_ID + 1, FIRST_ID + 2]


def test_pages_join_up_and_filters_fill_them(trained, imported):
    visitor = Visitor(imported[0])
    assert repos(visitor, limit=10) + repos(visitor, limit=10, offset=10) == repos(visitor, limit=20)
    assert [repo.language for repo in repos(visitor, only=RepoFilter(language="zig"))] == ["Zig"] * 24
    assert repos(visitor, only=RepoFilter(language="COBOL")) == repos(visitor, offset=500) == []
    gems, rising = (
        space.corpus_stars([repo.pk for repo in repos(visitor, view=view)]) for view in (View.GEMS, View.RISING)
    )
    assert gems.mean() < rising.mean() and rising.min() > 1


def test_stars_on_repos_that_the_snapshot_has_never_seen_count_through_their_text(trained):
    person = Starrer.objects.create(source="github", login="simulated-visitor", enrolled=False)
    for twin in Repo.objects.filter(pk__in=[FIRST_ID + 3, FIRST_ID + 11, FIRST_ID + 19]):
        repo = Repo.objects.create(
            full_name=f"new/repo-{twin.pk}", description="New.", language=twin.language, text=twin.text
        )
        Star.objects.create(starrer=person, repo=repo, starred_at=moment(planted.FIRST_DAY + 400), exact=True)
    shelf = shelves.shelf(Visitor(person), Options(limit=10))
    assert shelf.stars_used == 3
    assert np.mean([interest_of(pick.repo) == 3 for pick in shelf.picks]) >= 0.8


def test_one_persons_stars_from_much_later_leave_the_other_shelves_alone(trained, imported):
    before = [repos(Visitor(person)) for person in imported[:5]]
    late = Starrer.objects.create(source="github", login="simulated-late")
    when = moment(planted.FIRST_DAY + 400)
    Star.objects.bulk_create(Star(starrer=late, repo=repo, starred_at=when, exact=True) for repo in before[0][5:15])
    snapshots.renew(trained)
    assert [repos(Visitor(person)) for person in imported[:5]] == before


def test_neighbours_of_a_repo_share_its_interest(trained):
    repo = Repo.objects.get(pk=max(range(FIRST_ID, FIRST_ID + 200), key=lambda pk: space.corpus_stars([pk])[0]))
    for find in (space.similar, space.does_similar, space.starred_together):
        found = find(repo, 8)
        assert repo not in found and [*map(interest_of, found)] == [interest_of(repo)] * 8
        assert found[0] not in find(repo, 8, without=[found[0].pk])


def test_pgvector_finds_the_neighbours_that_memory_does(trained, imported, monkeypatch):
    monkeypatch.setattr(vectors, "MIN_INDEXED", 0)
    served = serving.current.served()
    monkeypatch.setattr(vectors, "PROBED", 0.25)  # So few repos make few lists, and each interest fills five.
    vectors.write("indexed", served.snapshot)
    monkeypatch.setattr(vectors, "nearest_in_memory", lambda *_: pytest.fail("The index returned too few."))
    for person in imported[:8]:
        context = served.context(served.history(Visitor(person)))
        exact = replace(context, index=nearest_in_memory).nearest(context.query, 50)
        assert context.nearest(context.query, 50).tolist() == exact.tolist()
        assert len({*vectors.nearest("indexed", served.snapshot, context.query, 50, context.allowed)} & {*exact}) >= 48


def test_a_contest_entry_has_ten_ids_for_each_listed_person_however_the_list_was_saved(trained, imported, tmp_path):
    (listed := tmp_path / "test.txt").write_bytes(b'\xef\xbb\xbfUser\r\n"simulated-2"\r\n\r\n @Simulated-1;\r\n')
    recommend("--users-from", listed, "--top", 10, "--format", "contest", "--output", tmp_path / "entry")
    guesses = [",".join(str(repo.contest_id) for repo in repos(Visitor(imported[n]), limit=10)) for n in (2, 1)]
    assert (tmp_path / "entry").read_text() == f"simulated-2:{guesses[0]}\nsimulated-1:{guesses[1]}\n"
    listed.write_text("simulated-2\nnobody\n")
    with pytest.raises(Refusal, match="line 2: nobody called nobody"):
        recommend("--users-from", listed)
    listed.write_text("user\n")
    with pytest.raises(Refusal, match="has no logins"):
        recommend("--users-from", listed)


def test_reasons_never_name_a_blocked_repo(trained, imported):
    def named():
        picks = shelves.shelf(Visitor(imported[0])).picks
        return {repo.pk for pick in picks for reason in pick.reasons for repo in reason.repos}

    blocked = named()
    Repo.objects.filter(pk__in=blocked).update(blocked=True)
    assert blocked and not blocked & named()
