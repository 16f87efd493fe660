"""The tools of the librarian and of MCP clients. Each only reads, and only what this visitor could see on a page."""

from collections.abc import Callable, Mapping
from dataclasses import asdict
from typing import Any

from django.db.models import Count

from catalog.models import Repo
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.search.comparison import compare
from librarian.search.coverage import coverage
from librarian.search.forms import BadQuery, as_text
from librarian.search.parser import read
from librarian.search.query import MAX_ANCHORS, Query
from librarian.search.results import Results, findable, load, resolve, search
from recommender.picks import Visitor
from recommender.stars import when_starred

HITS, MAX_HITS = 8, 50

Json = dict[str, Any]


def _text(description: str) -> Json:
    return {"type": "string", "description": description}


def _day(description: str) -> Json:
    return _text(description) | {"format": "date"}


_FILTERS: Json = {
    "language": _text("GitHub's name for the main language, such as Go or C++. With commas, any of several."),
    "not_language": _text("Languages to leave out, with commas."),
    "topic": _text("An exact GitHub topic. Many repos have none: prefer text."),
    "license": _text("SPDX ids, with commas."),
    "category": {"enum": list(CATEGORIES), "description": "Only fingerprinted repos have one."},
    "maturity": {"enum": list(MATURITIES), "description": "Only fingerprinted repos have one."},
    "min_stars": {"type": "integer"},
    "max_stars": {"type": "integer"},
    "active_since": _day("Pushed to on or after this day."),
    "archived": {"type": "boolean"},
    "maintained": {"type": "boolean", "description": "False for repos that are archived, deprecated or long idle."},
    "limit": {"type": "integer", "minimum": 1, "maximum": MAX_HITS, "description": f"{HITS} by default."},
    "skip": {"type": "integer", "description": "How many of the first hits to pass over, to get more."},
}
_NAMES = f"Up to {MAX_ANCHORS} repos, with commas, each as owner/name or a bare name."
_SUBJECT = {
    "text": _text("The subject in a few words, as a repo would describe itself."),
    "q": _text("Or a whole sentence, with any filters in words or as GitHub's qualifiers, such as user: and pushed:."),
    "without": _text("Subjects to leave out, with commas."),
    "like": _text(_NAMES),
    "owner": _text("Users or organisations, with commas."),
}
_SEARCH = {
    "unlike": _text(_NAMES),
    "taste": {"type": "number", "description": "How much the person's own stars count, from 0 (the default) to 1."},
    "starred": {"type": "boolean", "description": "False leaves out what the person has starred."},
}
_DATES = {"starred_since": _day("Starred on or after this day."), "starred_until": _day("And on or before this one.")}
_REPO = {"repo": _text("One repo, as owner/name or a bare name.")}
_REPOS = {"repos": _text(_NAMES)}
_TOOLS: dict[str, tuple[str, Json]] = {
    "search": (
        "Search the catalogue of GitHub repos. To refine a search, repeat all of it with the change.",
        _SUBJECT | _SEARCH | _FILTERS,
    ),
    "stars": (
        "Search the repos that the person has starred. With no subject, the newest.",
        _SUBJECT | _DATES | _FILTERS,
    ),
    "similar": ("Repos that resemble one repo.", _REPO | _FILTERS),
    "alternatives": ("Maintained repos to use instead of one repo, its successors first.", _REPO | _FILTERS),
    "compare": ("Two or more repos side by side, with what the people who starred them chose.", _REPOS),
    "shelf": ("The person's own recommendations, for when they ask with no subject.", _FILTERS),
    "look_up": ("The details of one repo.", _REPO),
    "corpus": ("How large the catalogue is, and how much is known about its repos.", {}),
}
DEFINITIONS: list[Json] = [
    {
        "name": name,
        "description": description,
        "input_schema": {
            "type": "object",
            "properties": fields,
            "required": [field for field in fields if field in _REPO | _REPOS],
            "additionalProperties": False,
        },
    }
    for name, (description, fields) in _TOOLS.items()
]


class Toolbox:
    def __init__(self, visitor: Visitor) -> None:
        self.visitor = visitor

    def run(self, name: str, arguments: object) -> Json:
        """A bad call raises a Refusal that explains it, so that the caller can try again."""
        if name not in _TOOLS:
            raise BadQuery(f"There is no such tool. The tools are {', '.join(_TOOLS)}.")
        if not isinstance(arguments, dict) or arguments.keys() - _TOOLS[name][1].keys():
            raise BadQuery(f"It has no such argument. Its arguments are: {', '.join(_TOOLS[name][1]) or 'none'}.")
        if any(isinstance(value, dict | list) for value in arguments.values()):
            raise BadQuery("Each argument is one string, number or boolean.")
        tool: Callable[..., Json] = getattr(self, name)
        return tool(**as_text(arguments))

    def search(self, limit: str = str(HITS), **params: str) -> Json:
        if not (limit.isascii() and limit.isdecimal() and len(limit) < 4 and 1 <= int(limit) <= MAX_HITS):
            raise BadQuery(f"limit is a whole number from 1 to {MAX_HITS}.")
        if not (query := self.query(params)):
            raise BadQuery("Give a subject, a repo or a filter.")
        return self.answer(query, int(limit))

    def stars(self, **params: str) -> Json:
        return self.search(starred="true", **params)

    def similar(self, repo: str = "", **filters: str) -> Json:
        return self.search(like=self._one(repo), **filters)

    def alternatives(self, repo: str = "", **filters: str) -> Json:
        return self.search(alternative_to=self._one(repo), **filters)

    def shelf(self, **filters: str) -> Json:
        return self.search(taste="1", **filters)

    def compare(self, repos: str = "") -> Json:
        comparison = compare(self.query({"compare": repos}).compare, self.visitor)
        compared = [column.repo for column in comparison.columns]
        self.found(Results(Query(compare=tuple(map(str, compared))), compared, comparison.notes))
        columns = [
            self.facts(column.repo)
            | {"starrers_here": column.starrers, "starred_only_this": column.only, "starred_this_last": column.latest}
            | {"also_starred": [self.facts(each)["full_name"] for each in column.also_starred]}
            for column in comparison.columns
        ]
        return {"results": columns, "people": comparison.people, "notes": comparison.notes}

    def look_up(self, repo: str = "") -> Json:
        found = resolve(self._one(repo))
        if not (found and load([found.pk], self.visitor)):
            raise BadQuery("That repo is not in the catalogue, or the person has dismissed it.")
        self.looked_up(found)
        return self.facts(found)

    def corpus(self) -> Json:
        repos = findable(Visitor())
        languages = repos.exclude(language="").values_list("language").annotate(n=Count("*")).order_by("-n")[:10]
        return asdict(coverage()) | {
            "holds_the_sample": repos.filter(sample=True).exists(),
            "languages": dict(languages),
        }

    def query(self, params: Mapping[str, str]) -> Query:
        return read(params)

    def answer(self, query: Query, limit: int) -> Json:
        self.found(results := search(query, self.visitor, limit))
        hits = list(map(self.facts, results.repos))
        when = when_starred(self.visitor.starrer) if query.starred else {}
        for repo, hit in zip(results.repos, hits, strict=True):
            if (star := when.get(repo.pk)) and star.at:
                hit["starred_on" if star.exact else "starred_on_or_before"] = star.at.date().isoformat()
        return {"query": results.query.params(), "results": hits, "notes": results.notes}

    def found(self, results: Results) -> None:
        """The librarian's page makes its cards from these."""

    def looked_up(self, repo: Repo) -> None:
        """And from these, if there was no search."""

    def facts(self, repo: Repo) -> Json:
        facts = {
            "full_name": repo.plain_name,
            "description": repo.description[:200],
            "language": repo.language,
            "topics": repo.topics[:5],
            "stars": repo.stargazers_count,
            "license": repo.license,
            "last_push": repo.pushed_at and repo.pushed_at.date().isoformat(),
            "latest_release": repo.release_tag,
            "archived": repo.archived or None,
        }
        if fingerprint := getattr(repo, "fingerprint", None):
            facts |= {field: getattr(fingerprint, field) for field in ("pitch", "category", "maturity")}
        return {field: value for field, value in facts.items() if value not in ("", [], None)}

    def _one(self, repo: str) -> str:
        if len(like := self.query({"like": repo}).like) != 1:
            raise BadQuery("Name exactly one repo.")
        return like[0]
