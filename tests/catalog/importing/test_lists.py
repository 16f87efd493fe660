"""One person's list, as people keep it."""

import json

import pytest

from catalog.errors import Refusal
from catalog.importing import links
from catalog.models import Repo

BOTH = ["ada/lathe", "bo/kiln.js"]
HUB = "https://github.com"
RECORDS = [{"full_name": name} for name in BOTH]
PUBLISHED = f"""# My stars [![Badge](badge.svg)]({HUB}/lists/badge)

> Made with [a program]({HUB}/some/program).

- [Tools](#tools)
- [Me]({HUB}/ann) and [a topic]({HUB}/topics/clay)

## Tools

- [ada/lathe]({HUB}/ada/lathe) - Turns wood, as [its parent]({HUB}/old/lathe) did
- [Elsewhere](https://example.org/a/b)

| name | about |
|---|---|
| {HUB}/bo/kiln.js. | Fires clay |
"""
BOOKMARKS = f"""<!DOCTYPE NETSCAPE-Bookmark-file-1><H1>Bookmarks</H1><DL><p><DT><H3>Code</H3><DL><p>
<DT><A HREF="{HUB}/ada/lathe/issues/3" ADD_DATE="1700000000">An issue</A>
<DT><A HREF="https://docs.github.com/en/rest">Docs</A><DT><A HREF="{HUB}/settings/keys">Keys</A>
<DT><A HREF="{HUB}/bo/kiln.js?tab=readme">Kiln</A></DL><p></DL>"""


def page(*nodes, more=False):
    edges = [{"starredAt": "2024-03-25T14:30:00Z", "node": node} for node in nodes]
    return json.dumps({"data": {"user": {"starredRepositories": {"pageInfo": {"hasNextPage": more}, "edges": edges}}}})


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("s.txt", f"\ufeffMy stars\r\n\r\n# tools\r\n ada/lathe \r\n{HUB}/bo/kiln.js/\r\n"),
        ("s.txt", "- ada/lathe  Turns wood, slowly\n- bo/kiln.js\n"),
        ("s.csv", '"ada/lathe","I/O"\n"bo/kiln.js","Fires\n""clay"""\n"ada/lathe",\n'),
        ("s.tsv", f"1\tada/lathe\t{HUB}/ada/lathe\n2\tbo/kiln.js\t{HUB}/bo/kiln.js"),
        ("s.csv", "Project;Private\nada/lathe;no\nbo/kiln.js;no\nann/diary;yes"),
        ("s.csv", "Owner,Repo\nada,lathe\nbo,kiln.js"),
        ("s.json", BOTH),
        ("s.json", [{"name": "lathe", "owner": {"login": "ada"}}, {"name": "kiln.js", "owner": {"login": "bo"}}]),
        ("s.json", {"url": f"{HUB}/some/program", "stars": RECORDS, "hidden": ["a/b"], "tags": [{"id": 1}]}),
        ("s.json", {"version": 2, "lists": [{"name": "Wood", "repos": [each]} for each in BOTH]}),
        ("s.json", {"repos": {each: {"tags": ["ci/cd"]} for each in BOTH}}),
        ("s.json", {"C": [RECORDS[0] | {"language": "C"}], "Other": [RECORDS[1] | {"language": None}]}),
        ("s.md", PUBLISHED),
        ("s.md", f"Thanks to [a friend]({HUB}/my/friend).\n\n[Lathe]({HUB}/ada/lathe) turns\n{HUB}/bo/kiln.js"),
        ("s.html", BOOKMARKS),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 8 else "",
)
def test_a_list_as_people_keep_it_gives_its_repos_and_invents_no_dates(load, stored, name, content):
    load(content, name, user="ann")
    assert stored() == [("ann", repo, None, False) for repo in BOTH]


def test_pages_of_a_graphql_reply_bring_dates_and_details_but_no_private_repo(load, stored):
    topics = {"nodes": [{"topic": {"name": "wood"}}]}
    lathe = {"nameWithOwner": BOTH[0], "primaryLanguage": {"name": "C"}, "repositoryTopics": topics}
    secret = {"nameWithOwner": "ann/diary", "isPrivate": True, "primaryLanguage": None}
    load(page(lathe, more=True) + page(secret, more=True) + page(), "s.json", user="ann")
    assert stored() == [("ann", "ada/lathe", "2024-03-25 14:30", True)]
    assert list(Repo.objects.values_list("language", "topics")) == [("C", ["wood"])]


def test_owner_and_name_may_stand_apart_in_a_file_of_many_people(load, stored):
    load("user,owner,name,starred_at\nann,ada,lathe,2024-03-25")
    assert stored() == [("ann", "ada/lathe", "2024-03-25 00:00", True)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("s.txt", "ada/lathe\n\nkiln\n", "line 3: repo 'kiln' is not owner/name"),
        ("s.txt", "https://example.org/a/b\nada/lathe\n", "line 1: .* is not owner/name"),
        ("s.txt", "ada/lathe\nbo/kiln, cy/loom\n", "line 2: repo 'bo/kiln, cy/loom' is not"),
        ("s.csv", "ada/lathe,old/lathe\nbo/kiln,old/kiln", "line 1: it has both ada/lathe and old/lathe"),
        ("s.csv", "ada,lathe\nbo,kiln", "names no repos.*owner,name"),
        ("s.csv", "owner,name\n,lathe", "line 2: repo 'lathe' is not"),
        ("s.json", ["ada/lathe", "kiln"], "record 2: repo 'kiln' is not"),
        ("s.json", {"mine": RECORDS, "watched": ["a/b"]}, r"several lists of repos \(mine, watched\)"),
        ("s.json", page(RECORDS[0]) + '{"errors": [{"message": "Slow down"}]}', "cut this list short"),
        ("s.html", "<p>Nothing</p>", "no links to GitHub repos"),
        ("s.md", "x" * (links.MAX_MARKDOWN + 1), "more than 5,000,000 characters"),
    ],
    ids=lambda value: repr(value)[:20],
)
def test_a_list_that_leaves_its_meaning_open_is_refused_by_name(load, name, content, message):
    with pytest.raises(Refusal, match=message):
        load(content, name, user="ann")
    assert not Repo.objects.exists()


def test_a_bare_list_without_a_user_asks_whose_it_is(load):
    with pytest.raises(Refusal, match="--user LOGIN"):
        load("ada/lathe\n", "s.txt")
