import shutil
import struct
from datetime import UTC, date, datetime

import pytest
from django.core.management import call_command
from hypothesis import given, settings
from hypothesis import strategies as st

from catalog.errors import Refusal
from catalog.github.records import RepoDetails
from catalog.github.store import store_repos, store_stars
from catalog.identity import merge
from catalog.models import GraphNode, Repo, RepoCount, Starrer, TrendingEntry
from catalog.public import files
from catalog.public.dot import read_graph
from catalog.sample.interests import INTERESTS
from catalog.sample.store import load_sample, remove_sample
from tests.fixtures.public import write_graph, write_list

pytestmark = pytest.mark.django_db
EDGES = {"Zed/a": ["x/c", "x/b", "bare", "y/d"], "x/b": ["Zed/a"], "y/d": ["x/c"]}
CLUSTERS = {"Zed/a": 7, "x/b": 7, "x/c": 2, "y/d": 2, "bare": 7, "x/alone": 2}


@pytest.fixture
def graph(tmp_path):
    return write_graph(tmp_path / "graph", EDGES, CLUSTERS)


def stored_graph():
    nodes = list(GraphNode.objects.order_by("number").select_related("repo"))
    assert [node.number for node in nodes] == list(range(len(nodes)))
    return {
        node.repo.full_name: (
            node.cluster,
            node.degree,
            [nodes[number].repo.full_name for (number,) in struct.iter_unpack(">i", node.neighbours)],
        )
        for node in nodes
    }


def entries():
    return [
        (str(day), language, rank, name)
        for day, language, rank, name in TrendingEntry.objects.order_by("day", "language", "rank").values_list(
            "day", "language", "rank", "repo__full_name"
        )
    ]


@pytest.mark.parametrize("packing", ["", "gztar", "xztar", "zip", "\r\n", "\r"])
def test_a_graph_keeps_the_order_of_each_repos_edges_across_clusters(graph, tmp_path, packing):
    if packing.isspace():
        for file in graph.rglob("*.dot"):
            file.write_text(file.read_text() + "\n", encoding="utf-8-sig", newline=packing)
    elif packing:
        graph = shutil.make_archive(tmp_path / "packed", packing, graph)
    call_command("import_graph", graph)
    assert stored_graph() == {
        "Zed/a": (7, 3, ["x/c", "x/b", "y/d"]),
        "x/b": (7, 1, ["Zed/a"]),
        "x/c": (2, 2, []),
        "y/d": (2, 2, ["x/c"]),
        "x/alone": (2, 0, []),
    }
    assert Repo.objects.showable().name_only().count() == 5 and all(repo.name_only for repo in Repo.objects.all())


@settings(max_examples=30, derandomize=True, deadline=None)
@given(st.dictionaries(st.integers(0, 7), st.lists(st.integers(0, 7), unique=True), min_size=1), st.randoms())
def test_any_graph_is_read_as_written_whatever_the_order_of_its_files(tmp_path_factory, edges, random):
    named = {f"o/{a}": [f"o/{b}" for b in others if b != a] for a, others in edges.items()}
    folder = write_graph(tmp_path_factory.mktemp("graph"), named, {f"o/{n}": random.randrange(3) for n in range(8)})
    clusters = [(int(file.name.split(".")[0]), file.read_bytes()) for file in sorted(folder.rglob("*.dot"))]
    random.shuffle(clusters)
    graph = read_graph(clusters)
    for number, name in enumerate(graph.names):
        assert [graph.names[other] for other in graph.target[graph.source == number]] == named.get(name, [])
        assert graph.degrees()[number] == len({*named.get(name, []), *(a for a in named if name in named[a])})


def test_a_repeat_changes_nothing_and_a_new_graph_brings_back_no_old_name(graph):
    call_command("import_graph", graph)
    merge(Repo.objects.get(full_name="x/c"), into=Repo.objects.get(full_name="x/b").pk)
    store_repos([RepoDetails(1, "y/d")])
    store_repos([RepoDetails(1, "y/renamed")])
    before = list(Repo.objects.order_by("pk").values()), stored_graph()
    call_command("import_graph", graph)
    assert (list(Repo.objects.order_by("pk").values()), stored_graph()) == before
    call_command("import_graph", write_graph(graph, {"y/d": ["x/c"]}, {"y/d": 2, "x/c": 7}))
    assert stored_graph() == {"y/renamed": (2, 1, ["x/b"]), "x/b": (7, 1, [])}
    assert Repo.objects.count() == 4


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda graph: shutil.rmtree(graph / "v2/graphs"), "holds no graph"),
        (lambda graph: (graph / "v2/graphs/7.graph.dot").write_text('digraph G {\n"a/b" -> "c'), "7.graph.dot is cut"),
        (lambda graph: (graph / "v2/graphs/7.graph.dot").write_text(" " * 2000), "larger than"),
    ],
)
def test_a_damaged_graph_is_refused_and_the_stored_one_stays(graph, monkeypatch, damage, cause):
    monkeypatch.setattr(files, "MAX_FILE", 1000)
    call_command("import_graph", graph)
    damage(graph)
    with pytest.raises(Refusal, match=cause):
        call_command("import_graph", graph)
    assert GraphNode.objects.count() == 5


@pytest.mark.parametrize("kept", [0, 40, 200])
def test_a_tarball_that_was_cut_short_is_refused(graph, tmp_path, kept):
    with open(tarball := shutil.make_archive(tmp_path / "packed", "gztar", graph), "r+b") as file:  # noqa: PTH123
        file.truncate(kept)
    with pytest.raises(Refusal, match=r"whole tarball|cut short"):
        call_command("import_graph", tarball)


def test_lists_are_added_up_to_a_date_and_fill_in_languages(tmp_path, capsys):
    Repo.objects.create(full_name="a/Known", language="Zig")
    write_list(tmp_path, "2024-01-01", "", ["b/any", "a/known"])
    write_list(tmp_path, "2024-01-01", "c++", ["a/known", "c/plus"])
    write_list(tmp_path, "2024-01-02", "c%23", ["d/sharp"])
    write_list(tmp_path, "2024-01-02", "jupyter-notebook", ["e/notes"])
    write_list(tmp_path, "2024-01-02", "go", []).write_text("<html>")
    write_list(tmp_path, "2999-01-01", "go", ["f/future"])
    call_command("import_trending", tmp_path, "--before", "2024-01-02")
    first = [("", 1, "b/any"), ("", 2, "a/Known"), ("c++", 1, "a/Known"), ("c++", 2, "c/plus")]
    assert entries() == [("2024-01-01", *entry) for entry in first]
    for _ in range(2):
        call_command("import_trending", tmp_path)
        assert entries()[4:] == [("2024-01-02", "c#", 1, "d/sharp"), ("2024-01-02", "jupyter-notebook", 1, "e/notes")]
    languages = Repo.objects.order_by("full_name").values_list("language", flat=True)
    assert list(languages) == ["Zig", "", "C++", "C#", "Jupyter Notebook"]
    assert "No list is new. Left out 1 damaged, such as 2024-01-02/go.json." in capsys.readouterr().out


def test_a_folder_without_lists_is_refused(graph):
    with pytest.raises(Refusal, match="no archive/repository/"):
        call_command("import_trending", graph)


def test_what_a_private_star_taught_does_not_become_public_with_the_name(graph):
    hidden = Starrer.objects.create(login="hidden", source="github", private=True)
    (old_key,) = store_stars(hidden, [(RepoDetails(5, "X/B", "Known privately", stars=3), None)])
    call_command("import_graph", graph)
    repo = hidden.stars.get().repo
    assert (repo.full_name, repo.listed, repo.name_only, repo.github_id) == ("x/b", True, True, None)
    assert repo.pk != old_key and not RepoCount.objects.exists()


def test_named_repos_outlast_the_sample_and_tidying(graph, tmp_path):
    load_sample()
    first, second = (repo.full_name for repo in next(iter(INTERESTS.values())).repos[:2])
    call_command("import_graph", write_graph(graph, {first: ["x/b"]}, {first: 2, "x/b": 7}))
    write_list(tmp_path, "2024-01-01", "php", [second])
    call_command("import_trending", tmp_path)
    store_repos([RepoDetails(1, "x/b", "Seen long ago")])
    RepoCount.objects.update(seen_at=datetime(2020, 1, 1, tzinfo=UTC))
    remove_sample(())
    call_command("tidy")
    left = Repo.objects.showable().filter(sample=False).values_list("full_name", "language", "description")
    assert set(left) == {(first, "", ""), (second, "PHP", ""), ("x/b", "", "Seen long ago")}


def test_a_repo_that_took_over_a_name_inherits_nothing(graph, tmp_path):
    call_command("import_graph", graph)
    for day in ("2024-01-01", "2025-09-01"):
        write_list(tmp_path, day, "", ["x/b"])
    call_command("import_trending", tmp_path)
    store_repos([RepoDetails(1, "x/b", created_at=datetime(2025, 9, 1, 12, tzinfo=UTC))])
    call_command("tidy")
    newcomer = Repo.objects.get(github_id=1)
    assert not newcomer.graph_nodes.exists() and [entry.day for entry in newcomer.trending.all()] == [date(2025, 9, 1)]
    assert GraphNode.objects.count() == 5 and GraphNode.objects.filter(repo__gone=True).count() == 1
