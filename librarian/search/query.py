"""The one query behind the search page, the API and the librarian."""

from dataclasses import asdict, dataclass
from datetime import date
from typing import Any

from catalog.filters import RepoFilter

MAX_TEXT = 500
MAX_ANCHORS = 5
MAX_STARS = 10**9
NAME = r"(?:[\w.-]+/)?[\w.+-]*[\w+]"  # Of a repo, with or without its owner.


@dataclass(frozen=True)
class Query:
    text: str = ""
    like: tuple[str, ...] = ()  # Each is `owner/name`, or a bare name, which means its best-known bearer.
    unlike: tuple[str, ...] = ()
    only: RepoFilter = RepoFilter()
    taste: float = 0  # How much the visitor's own taste counts, from 0 to 1.

    def __bool__(self) -> bool:
        return self != Query()

    def params(self) -> dict[str, Any]:
        """The fields that are set, as flat JSON that `forms.query_from` reads back."""
        anchors = {"like": ", ".join(self.like), "unlike": ", ".join(self.unlike)}
        fields = {"text": self.text, **anchors, **asdict(self.only), "taste": self.taste or None}
        return {
            name: value.isoformat() if isinstance(value, date) else value
            for name, value in fields.items()
            if value not in ("", None)
        }
