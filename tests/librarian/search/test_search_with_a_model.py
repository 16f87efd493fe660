import numpy as np

from catalog.models import Repo, Starrer
from librarian.search.parser import parse
from librarian.search.query import Query
from librarian.search.results import search
from recommender.picks import Options, Visitor
from recommender.serving import shelves, space


def closeness(results, direction):
    """The first results count most, so that the same repos in another order differ."""
    cosines = space.vectors([repo.pk for repo in results.repos]) @ direction
    return np.average(cosines, weights=np.arange(len(cosines), 0, -1))


def test_anchors_and_taste_move_results_through_the_trained_space(served):
    like = search(parse("like fzf in Rust"), limit=8)
    anchor = Repo.objects.named("junegunn/fzf").get().pk
    (fzf,) = space.vectors([anchor])
    assert {repo.language for repo in like.repos} == {"Rust"}
    assert closeness(like, fzf) > closeness(search(parse("only Rust"), limit=8), fzf)
    without_fzf = Visitor(dismissed=(anchor,))
    plain, unlike = (search(parse(sentence), without_fzf) for sentence in ["terminal", "terminal, unlike fzf"])
    assert closeness(unlike, fzf) < closeness(plain, fzf)

    visitor = Visitor(Starrer.objects.order_by("pk").first())
    plain, personal = (search(Query("library", taste=taste), visitor, 8) for taste in (0, 1))
    assert closeness(personal, space.taste(visitor)) > closeness(plain, space.taste(visitor))
    shelf = [pick.repo for pick in shelves.shelf(visitor, Options(limit=8)).picks]
    assert search(parse("what's on my shelf?"), visitor, 8).repos == shelf
    assert "taste is unknown" in search(parse("games for me")).notes[0]
