"""The one query behind the search page, the API and the librarian."""

from dataclasses import asdict, dataclass, field
from datetime import date
from typing import Any

from catalog.filters import RepoFilter

MAX_TEXT = 500
MAX_ANCHORS = 5
MAX_RESULTS = 100
MAX_STARS = 10**9
NAME = r"(?:[\w.-]+/)?[\w.+-]*[\w+]"  # Of a repo, with or without its owner.


@dataclass(frozen=True)
class Query:
    """A repo is named as `owner/name`, or by a bare name, which means its best-known bearer."""

    text: str = ""
    like: tuple[str, ...] = ()
    unlike: tuple[str, ...] = ()
    only: RepoFilter = RepoFilter()
    taste: float = 0  # How much the visitor's own taste counts, from 0 to 1.
    without: tuple[str, ...] = ()  # Subjects to leave out, by meaning.
    alternative_to: str = ""
    compare: tuple[str, ...] = ()
    starred: bool | None = None  # Only the visitor's own stars, or none of them.
    starred_since: date | None = None  # Both days are included, and either implies `starred`.
    starred_until: date | None = None
    skip: int = 0  # How many of the first results were seen already.
    unread: tuple[str, ...] = field(default=(), compare=False)  # The parts of its sentence that were not understood.

    def __bool__(self) -> bool:
        return self != Query() or bool(self.unread)

    @property
    def names(self) -> tuple[str, ...]:
        """Of all the repos that it refers to."""
        return (*self.like, *self.unlike, *self.compare, *filter(None, [self.alternative_to]))

    def params(self) -> dict[str, Any]:
        """The fields that are set, as flat JSON that `forms.query_from` reads back."""
        fields = asdict(self)
        fields |= fields.pop("only") | {"taste": self.taste or None, "skip": self.skip or None, "unread": None}
        return {name: _as_json(value) for name, value in fields.items() if value not in ("", (), None)}


def _as_json(value: Any) -> Any:
    if isinstance(value, tuple):
        return ", ".join(value)
    return value.isoformat() if isinstance(value, date) else value
