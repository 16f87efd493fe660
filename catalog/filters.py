"""The conditions on repos that shelves, search and the librarian share."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import date

from django.db.models import Q

from catalog.health import unmaintained
from catalog.languages import spelt

# Descriptions are told apart by the blocks of Unicode that they draw on.
SCRIPTS = {"cjk": r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]", "cyrillic": r"[\u0400-\u04ff]"}


@dataclass(frozen=True)
class RepoFilter:
    """Every field that is set must hold. A repo whose value is unknown does not pass, even a field that says "not".

    Languages, owners and licences are lists with commas, of which any will do. Of topics and phrases, all must hold.
    """

    language: str = ""
    topic: str = ""  # As in "cli or tui, rust".
    category: str = ""
    maturity: str = ""
    min_stars: int | None = None
    max_stars: int | None = None
    active_since: date | None = None
    archived: bool | None = None
    script: str = ""  # "latin", or a key of SCRIPTS
    not_language: str = ""
    not_topic: str = ""
    owner: str = ""
    not_owner: str = ""
    license: str = ""  # SPDX ids, or families such as "BSD".
    not_license: str = ""
    phrase: str = ""  # In the name or the description.
    not_phrase: str = ""
    active_until: date | None = None
    created_since: date | None = None
    created_until: date | None = None
    maintained: bool | None = None  # True unless it is known to be `unmaintained`.
    fork: bool | None = None

    def __bool__(self) -> bool:
        return self != RepoFilter()

    def q(self) -> Q:
        lookups = {
            "fingerprint__category": self.category,
            "fingerprint__maturity": self.maturity,
            "stargazers_count__gte": self.min_stars,
            "stargazers_count__lte": self.max_stars,
            "pushed_at__date__gte": self.active_since,
            "pushed_at__date__lte": self.active_until,
            "created_at__date__gte": self.created_since,
            "created_at__date__lte": self.created_until,
            "archived": self.archived,
            "fork": self.fork,
            "description__regex": SCRIPTS.get(self.script),
        }
        return Q(*self._conditions(), **{lookup: value for lookup, value in lookups.items() if value not in ("", None)})

    def _conditions(self) -> Iterator[Q]:
        yield _any(_language, self.language) & _any(_owner, self.owner) & _any(_license, self.license)
        yield ~(_any(_topic, self.not_topic) | _any(_owner, self.not_owner) | _any(_phrase, self.not_phrase))
        yield from map(_topic, entries(self.topic))
        yield from map(_phrase, entries(self.phrase))
        if self.not_language:
            yield ~(_any(_language, self.not_language) | Q(language=""))
        if self.not_license:
            yield ~(_any(_license, self.not_license) | Q(license=""))
        if self.maintained is not None:
            yield ~unmaintained() if self.maintained else unmaintained()
        if self.script == "latin":
            yield ~Q(description__regex="|".join(SCRIPTS.values()))


def entries(listed: str) -> list[str]:
    return [entry for each in listed.split(",") if (entry := " ".join(each.split()))]


def _any(condition: Callable[[str], Q], listed: str) -> Q:
    return Q(*map(condition, entries(listed)), _connector=Q.OR) if entries(listed) else Q()


def _language(name: str) -> Q:
    return Q(language__iexact=spelt(name))


def _owner(name: str) -> Q:
    return Q(owner=name.lower())


def _topic(choices: str) -> Q:
    return Q(topics__overlap=[each.replace(" ", "-") for each in choices.lower().split(" or ")])


def _license(name: str) -> Q:
    family = "[al]?gpl" if name.lower() == "gpl" else re.escape(name)
    return Q(license__iregex=rf"^{family}($|[-.])")


def _phrase(words: str) -> Q:
    """Whole words in that order, however they are joined: "file manager" is in "file-manager"."""
    pattern = r"[\s,_-]+".join(map(re.escape, words.replace("-", " ").split()))
    pattern = f"(^|[^a-z0-9]){pattern}($|[^a-z0-9])"
    return Q(description__iregex=pattern) | Q(full_name__iregex=pattern)
