"""What Claude can do. Every tool only reads, and only what this visitor could see for themselves."""

import json
import re
from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from django.db.models import Count

from catalog.errors import Refusal
from catalog.models import Repo
from catalog.vocabulary import CATEGORIES, MATURITIES
from librarian.guard import Guard
from librarian.search.coverage import coverage
from librarian.search.forms import BadQuery, query_from
from librarian.search.query import NAME, Query
from librarian.search.results import Results, findable, load, resolve, search
from recommender.picks import Visitor

CARDS = 8

_FILTERS: dict[str, Any] = {
    "language": {"type": "string", "description": "GitHub's name for the main language, such as Go or C++."},
    "topic": {"type": "string", "description": "An exact GitHub topic. Many repos have none: prefer text."},
    "category": {"enum": list(CATEGORIES), "description": "Only fingerprinted repos have one."},
    "maturity": {"enum": list(MATURITIES), "description": "Only fingerprinted repos have one."},
    "min_stars": {"type": "integer"},
    "max_stars": {"type": "integer"},
    "active_since": {"type": "string", "format": "date", "description": "Pushed to on or after this day."},
    "archived": {"type": "boolean"},
}
_NAMES = "Up to five repos, separated by commas, that the person named or a tool returned."
_SEARCH = {
    "text": {"type": "string", "description": "The subject in a few English words, as a repo would describe itself."},
    "like": {"type": "string", "description": _NAMES},
    "unlike": {"type": "string", "description": _NAMES},
    "taste": {"type": "number", "description": "How much the person's own stars count, from 0 (the default) to 1."},
}
_REPO = {"repo": {"type": "string", "description": "One repo that the person named or a tool returned."}}
_TOOLS: dict[str, tuple[str, dict[str, Any]]] = {
    "search": ("Search the catalogue. To refine a search, repeat all of it with the change.", _SEARCH | _FILTERS),
    "similar": ("Repos that resemble one repo.", _REPO | _FILTERS),
    "shelf": ("The person's own recommendations, for when they ask with no subject.", _FILTERS),
    "look_up": ("The details of one repo.", _REPO),
    "corpus": ("How large the catalogue is, and how much is known about its repos.", {}),
}
DEFINITIONS = [
    {
        "name": name,
        "description": description,
        "input_schema": {
            "type": "object",
            "properties": fields,
            "required": [field for field in fields if field in _REPO],
            "additionalProperties": False,
        },
    }
    for name, (description, fields) in _TOOLS.items()
]


class Toolbox:
    """The tools during one turn. It keeps their hits, which are the only source of cards."""

    def __init__(self, visitor: Visitor, guard: Guard, mentioned: str, returned: Iterable[str]) -> None:
        self.visitor, self.guard = visitor, guard
        self.returned: list[str] = []
        self.results: Results | None = None
        self.looked_up: list[Repo] = []
        self.nameable = _names_in(" ".join([mentioned, *returned]))

    def call(self, name: str, arguments: object) -> dict[str, Any]:
        """The fields of a `tool_result`. A bad call is explained, so that Claude can try again."""
        try:
            if name not in _TOOLS or not isinstance(arguments, dict) or arguments.keys() - _TOOLS[name][1].keys():
                raise BadQuery("There is no such tool, or it has no such argument.")
            if any(isinstance(value, dict | list) for value in arguments.values()):
                raise BadQuery("Each argument is one string, number or boolean.")
            tool: Callable[..., Any] = getattr(self, name)
            return {"content": json.dumps(tool(**arguments), ensure_ascii=False, default=str)}
        except Refusal as refusal:
            return {"content": str(refusal), "is_error": True}

    def search(self, **params: Any) -> dict[str, Any]:
        query = self._checked(params)
        if not query:
            raise BadQuery("Give a subject, a repo or a filter.")
        self.results = results = search(query, self.visitor, CARDS)
        for anchor in filter(None, map(resolve, (*results.query.like, *results.query.unlike))):
            self._show(anchor)
        return {"query": results.query.params(), "hits": list(map(self._show, results.repos)), "notes": results.notes}

    def similar(self, repo: str = "", **filters: Any) -> dict[str, Any]:
        return self.search(like=self._one(repo), **filters)

    def shelf(self, **filters: Any) -> dict[str, Any]:
        return self.search(taste=1, **filters)

    def look_up(self, repo: str = "") -> dict[str, Any]:
        found = resolve(self._one(repo))
        if not (found and load([found.pk], self.visitor)):
            raise BadQuery("That repo is not in the catalogue, or the person has dismissed it.")
        if found not in self.looked_up:
            self.looked_up.append(found)
        return self._show(found)

    def corpus(self) -> dict[str, Any]:
        repos = findable(Visitor())
        languages = repos.exclude(language="").values_list("language").annotate(n=Count("*")).order_by("-n")[:10]
        return asdict(coverage()) | {
            "holds_the_sample": repos.filter(sample=True).exists(),
            "languages": dict(languages),
        }

    def _one(self, repo: str) -> str:
        if len(like := self._checked({"like": repo}).like) != 1:
            raise BadQuery("Name exactly one repo.")
        return like[0]

    def _checked(self, params: dict[str, Any]) -> Query:
        """Naming a repo from memory would be picking it, so Claude may name only those that are already in play."""
        query = query_from(params)
        for name in (*query.like, *query.unlike):
            if not self._in_play(name.lower()):
                raise BadQuery("Name only repos that the person wrote or that a tool returned.")
        # The query is shown on the page, so it is held to the same rule as the prose.
        if self.guard.names_a_stranger(" ".join([query.text, query.only.language, query.only.topic])):
            raise BadQuery("Describe the subject in common words, and name no repo or address from memory.")
        return query

    def _in_play(self, name: str) -> bool:
        """Claude may add the owner to a bare name, if that makes the repo that the bare name means anyway."""
        bare = name.rpartition("/")[2]
        return name in self.nameable or (bare in self.nameable and str(resolve(bare)).lower() == name)

    def _show(self, repo: Repo) -> dict[str, Any]:
        self.guard.allow(repo)
        self.returned.append(repo.full_name)
        self.nameable |= _names_in(repo.full_name)
        facts = {
            "name": repo.full_name,
            "description": repo.description[:200],
            "language": repo.language,
            "topics": repo.topics[:5],
            "stars": repo.stargazers_count,
            "last_push": repo.pushed_at and repo.pushed_at.date(),
            "archived": repo.archived or None,
        }
        if fingerprint := getattr(repo, "fingerprint", None):
            facts |= {field: getattr(fingerprint, field) for field in ("pitch", "category", "maturity")}
        return {field: value for field, value in facts.items() if value not in ("", [], None)}


def _names_in(text: str) -> set[str]:
    names = re.findall(NAME, text.lower().replace("github.com/", " "))
    return {*names, *(name.rpartition("/")[2] for name in names)}
