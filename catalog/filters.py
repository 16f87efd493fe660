"""The conditions on repos that shelves, search and the librarian share."""

from dataclasses import dataclass
from datetime import date

from django.db.models import Q

# Descriptions are told apart by the blocks of Unicode that they draw on.
SCRIPTS = {"cjk": r"[\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af]", "cyrillic": r"[\u0400-\u04ff]"}


@dataclass(frozen=True)
class RepoFilter:
    """Every field that is set must hold. A repo whose value is unknown does not pass."""

    language: str = ""
    topic: str = ""
    category: str = ""
    maturity: str = ""
    min_stars: int | None = None
    max_stars: int | None = None
    active_since: date | None = None
    archived: bool | None = None
    script: str = ""  # "latin", or a key of SCRIPTS

    def __bool__(self) -> bool:
        return self != RepoFilter()

    def q(self) -> Q:
        lookups = {
            "language__iexact": self.language,
            "topics__contains": self.topic and [self.topic.lower()],
            "fingerprint__category": self.category,
            "fingerprint__maturity": self.maturity,
            "stargazers_count__gte": self.min_stars,
            "stargazers_count__lte": self.max_stars,
            "pushed_at__date__gte": self.active_since,
            "archived": self.archived,
            "description__regex": SCRIPTS.get(self.script),
        }
        wanted = Q(**{lookup: value for lookup, value in lookups.items() if value not in ("", None)})
        return wanted & ~Q(description__regex="|".join(SCRIPTS.values())) if self.script == "latin" else wanted
