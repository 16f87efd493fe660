"""The tools in Claude's hands: it may name no repo from memory, and is told no private stars."""

import json
import re
from collections.abc import Iterable, Mapping

from catalog.errors import Refusal
from catalog.models import Repo
from librarian.guard import Guard
from librarian.search.forms import BadQuery
from librarian.search.query import NAME, Query
from librarian.search.results import Results, resolve, search
from librarian.tools import HITS, Json, Toolbox
from recommender.picks import Visitor

CARDS = HITS
PRIVATE = "These stars are private, so the page shows the person their cards and you are not told which they are."


class GuardedToolbox(Toolbox):
    """The tools during one turn. It keeps their hits, which are the only source of cards."""

    def __init__(self, visitor: Visitor, guard: Guard, mentioned: str, returned: Iterable[str]) -> None:
        super().__init__(visitor)
        self.guard = guard
        self.returned: list[str] = []
        self.results: Results | None = None
        self.seen: list[Repo] = []
        self.nameable = _names_in(" ".join([mentioned, *returned]))

    def call(self, name: str, arguments: object) -> Json:
        """The fields of a `tool_result`."""
        try:
            return {"content": json.dumps(self.run(name, arguments), ensure_ascii=False)}
        except Refusal as refusal:
            return {"content": str(refusal), "is_error": True}

    def query(self, params: Mapping[str, str]) -> Query:
        """Naming a repo from memory would be picking it, so Claude may name only those that are already in play."""
        query = super().query(params)
        for name in _anchors(query):
            if not self._in_play(name.lower()):
                raise BadQuery("Name only repos that the person wrote or that a tool returned.")
        # The query is shown on the page, so it is held to the same rule as the prose.
        only = query.only
        words = [query.text, *query.without, *query.unread, only.language, only.not_language, only.topic, only.owner]
        words += [only.not_topic, only.not_owner, only.phrase, only.not_phrase, only.license, only.not_license]
        if self.guard.names_a_stranger(" ".join(words)):
            raise BadQuery("Describe the subject in common words, and name no repo or address from memory.")
        return query

    def answer(self, query: Query, limit: int) -> Json:
        if not (query.starred and self.visitor.starrer and self.visitor.starrer.private):
            return super().answer(query, min(limit, CARDS))
        self.found(results := search(query, self.visitor, min(limit, CARDS)))
        return {"query": results.query.params(), "cards": len(results.repos), "notes": [PRIVATE]}

    def found(self, results: Results) -> None:
        self.results = results
        for anchor in filter(None, map(resolve, _anchors(results.query))):
            self.facts(anchor)

    def looked_up(self, repo: Repo) -> None:
        if repo not in self.seen:
            self.seen.append(repo)

    def facts(self, repo: Repo) -> Json:
        self.guard.allow(repo)
        self.returned.append(repo.full_name)
        self.nameable |= _names_in(repo.full_name)
        return super().facts(repo)

    def _in_play(self, name: str) -> bool:
        """Claude may add the owner to a bare name, if that makes the repo that the bare name means anyway."""
        bare = name.rpartition("/")[2]
        return name in self.nameable or (bare in self.nameable and str(resolve(bare)).lower() == name)


def _anchors(query: Query) -> list[str]:
    return list(filter(None, [*query.like, *query.unlike, query.alternative_to, *query.compare]))


def _names_in(text: str) -> set[str]:
    names = re.findall(NAME, text.lower().replace("github.com/", " "))
    return {*names, *(name.rpartition("/")[2] for name in names)}
