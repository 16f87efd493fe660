import pytest

from catalog.models import Repo
from librarian.search.suggestions import suggestions


@pytest.fixture(autouse=True)
def repos(db):
    counts = {"junegunn/fzf": 60_000, "junegunn/fzf.vim": 9000, "junegunn/goyo": 4000, "copy/fzf": 1, "a/b_c": 5}
    Repo.objects.bulk_create(Repo(full_name=name, stargazers_count=count) for name, count in counts.items())
    Repo.objects.create(full_name="spam/fzf", stargazers_count=90_000, blocked=True)


@pytest.mark.parametrize(
    ("typed", "expected"),
    [
        ("FZ", ["junegunn/fzf", "junegunn/fzf.vim", "copy/fzf"]),
        ("fzf vim", ["junegunn/fzf.vim"]),
        ("junegunn", ["junegunn/fzf", "junegunn/fzf.vim", "junegunn/goyo"]),
        ("JuneGunn/g", ["junegunn/goyo"]),
        (" https://github.com/copy/fzf/tree/main ", ["copy/fzf"]),
        ("a/b_", ["a/b_c"]),
        ("a/%c", []),
        ("f", []),
    ],
)
def test_names_complete_with_the_best_known_first(typed, expected):
    assert [repo.full_name for repo in suggestions(typed)] == expected


def test_the_form_adds_the_chosen_repo_or_else_the_best_to_the_picks_so_far(client):
    assert client.get("/suggest?into=go&q=fzf").url == "/?into=go&repo=junegunn%2Ffzf"
    assert client.get("/suggest?q=fzf&add=copy/fzf").url == "/?repo=copy%2Ffzf"
    assert client.get("/suggest?into=go&q=nothing").url == "/?into=go"
    assert client.get("/suggest?q=a%00b").status_code == 400
