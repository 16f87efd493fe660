import numpy as np
import pytest

from catalog.models import GraphNode, Repo, Star, Starrer, TrendingEntry
from librarian.models import Entry
from librarian.search import index, links
from librarian.search.parser import parse
from librarian.search.results import search
from recommender import serving
from recommender.models import ModelVersion
from recommender.picks import Visitor

pytestmark = pytest.mark.usefixtures("db", "no_encoder")


def graph(edges, description=""):
    """Repos by bare name. Each key's edges lead to the names in its value."""
    order = list(dict.fromkeys([*edges, *" ".join(edges.values()).split()]))
    repos = {name: Repo.objects.create(full_name=f"a/{name}", description=description) for name in order}
    for number, name in enumerate(order):
        others = [order.index(other) for other in edges.get(name, "").split()]
        degree = len(others) + sum(name in each.split() for each in edges.values())
        packed = np.array(others, ">i4").tobytes()
        GraphNode.objects.create(number=number, repo=repos[name], cluster=0, degree=degree, neighbours=packed)
    return repos


def names(sentence, visitor=Visitor()):
    return [repo.full_name.partition("/")[2] for repo in search(parse(sentence), visitor).repos]


def test_hits_that_are_starred_together_come_before_one_that_is_starred_with_other_things():
    repos = graph({"stray": "x y", "one": "two three", "two": "three"}, "An http router")
    Repo.objects.filter(pk__in=[repos["x"].pk, repos["y"].pk]).update(description="A recipe book")
    assert names("http router") == ["one", "two", "three", "stray"]


def test_a_bare_name_is_found_through_its_links_unless_it_is_dismissed_or_described_as_something_else():
    repos = graph({"fuzzy-finder": "fzf skim peco", "recipes": "soup"})
    Repo.objects.filter(pk=repos["peco"].pk).update(description="A colour scheme")
    assert names("fuzzy finder", Visitor(dismissed=(repos["skim"].pk,))) == ["fuzzy-finder", "fzf"]
    assert names("like recipes") == ["soup"]


def test_the_most_obscure_name_in_the_graph_is_found_by_itself():
    graph({"hub": "leaf-9 other"})
    assert names("leaf-9")[0] == names("a/leaf-9")[0] == "leaf-9"


def test_the_graph_and_the_lists_stand_in_for_a_star_count_that_is_unknown():
    repos = graph({"hub": "leaf listed counted"})
    Repo.objects.filter(pk=repos["counted"].pk).update(stargazers_count=0)
    for rank, name in enumerate(["listed", "counted"], 1):
        TrendingEntry.objects.create(day="2026-03-01", rank=rank, repo=repos[name])
    index.renew()
    order = Entry.objects.order_by("-prior", "repo").values_list("name", flat=True)
    assert list(order) == ["listed", "hub", "leaf", "counted"]


def test_support_counts_each_linked_seed_once_whichever_way_its_edges_lead():
    repos = graph({"seed": "both out seed", "both": "seed", "in": "seed", "far": "in"})
    ids = np.array([repos[name].pk for name in ("both", "out", "in", "far", "seed")])
    assert links.support(ids, {repos["seed"].pk: links.HALF}).tolist() == [0.5, 0.5, 0.5, 0, 0]


def test_stars_that_the_model_does_not_vouch_for_lift_nothing(monkeypatch):
    pushed, honest = (Repo.objects.create(full_name=name, description="A wallet") for name in ("a/pushed", "a/honest"))
    for number in range(20):
        starrer = Starrer.objects.create(login=number)
        Star.objects.create(starrer=starrer, repo=pushed if number > 4 else honest, exact=False)
    assert names("wallet") == ["pushed", "honest"]
    ModelVersion.objects.create(status=ModelVersion.Status.SERVED, sample=False, config={})
    vouched = {pushed.pk: 1, honest.pk: 5}
    monkeypatch.setattr(serving.space, "corpus_stars", lambda ids: np.array([vouched[pk] for pk in ids]))
    index.renew()
    assert names("wallet") == ["honest", "pushed"]


@pytest.mark.parametrize(("text", "first"), [("speech to text", "listens"), ("text to speech", "speaks")])
def test_the_order_of_words_counts(text, first):
    for name, description in [("a/speaks", "Fast text-to-speech"), ("a/listens", "Fast Speech to Text")]:
        Repo.objects.create(full_name=name, description=description)
    assert names(text)[0] == first
