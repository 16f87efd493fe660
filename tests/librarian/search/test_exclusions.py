import pytest

from catalog.models import Repo
from catalog.subjects import mentions
from librarian.search.parser import parse
from librarian.search.query import Query
from librarian.search.results import search
from recommender.picks import Options, Visitor
from recommender.serving import current, shelves, space


def test_a_subject_is_left_out_by_its_words_and_what_does_without_it_comes_first(repos):
    Repo.objects.create(full_name="a/plain", description="Terminal file manager with no previews")
    found = [str(repo) for repo in search(parse("terminal file manager without previews or async")).repos]
    assert found == ["a/plain", "gokcehan/lf", "sayanarijit/xplr", "kamiyaa/joshuto"]


def test_a_muted_subject_leaves_shelves_neighbours_and_search_even_under_other_words(served):
    if not current.served().snapshot.has_text:
        pytest.skip("The text model is not available.")
    subject, seed = "web frameworks", Repo.objects.named("django/django").get()
    plain, muting = Visitor(liked=(seed.pk,)), Visitor(liked=(seed.pk,), muted_subjects=frozenset([subject]))
    about = set(Repo.objects.filter(pk__in=current.served().snapshot.repos.id[current.served().subjects.rows(subject)]))
    saying_so = set(Repo.objects.filter(mentions(subject)))
    assert saying_so < about
    assert len(about) < Repo.objects.count() / 10

    for repos_for in (
        lambda visitor: [pick.repo for pick in shelves.shelf(visitor, Options(limit=50)).picks],
        lambda visitor: space.similar(seed, 50, visitor=visitor),
        lambda visitor: search(Query("build websites"), visitor, 50).repos,
    ):
        assert set(repos_for(plain)) & (about - saying_so)
        assert repos_for(muting) and not set(repos_for(muting)) & about
