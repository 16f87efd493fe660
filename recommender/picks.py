"""What a caller tells the recommender, and what it gets back. Repos are named by their primary keys."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum

from catalog.errors import Refusal
from catalog.filters import RepoFilter
from catalog.models import Repo, Starrer


class NoModel(Refusal):
    """No version is being served, or its files can't be read."""

    status = 503


@dataclass(frozen=True)
class Visitor:
    """Whose shelf it is. Their stars, their own repos, and all that they liked or dismissed stay off it."""

    starrer: Starrer | None = None
    liked: tuple[int, ...] = ()  # Count as their newest stars, the latest last.
    seeds: tuple[int, ...] = ()  # Stand for an interest that they chose. They steer the shelf, and may be on it.
    dismissed: tuple[int, ...] = ()  # Close relatives of these sink. The latest last.
    private_viewer: bool = False  # A private person is looking at a shelf that is not from their stars.
    ignored: frozenset[int] = frozenset()  # Their stars that have no influence.
    hidden: frozenset[int] = frozenset()
    muted_owners: frozenset[str] = frozenset()  # In lower case.
    muted_topics: frozenset[str] = frozenset()
    muted_subjects: frozenset[str] = frozenset()  # By meaning.
    fatigue: Mapping[int, float] = field(default_factory=dict)  # Taken from a repo's log-odds when ordering.


class View(StrEnum):
    FOR_YOU = "for-you"
    GEMS = "gems"
    RISING = "rising"


@dataclass(frozen=True)
class Options:
    limit: int = 24
    offset: int = 0
    view: View = View.FOR_YOU
    adventure: float = 0.5  # 0 is popular, 1 is adventurous.
    only: RepoFilter = RepoFilter()
    focus: frozenset[int] = frozenset()  # One interest: only these stars count, and picks must be near them.


MAX_DEPTH = 500  # A shelf ends here: offset + limit past it yields nothing more.


@dataclass(frozen=True)
class Reason:
    """`lead`, then the visitor's own `repos`: "Because you starred" A and B."""

    kind: str
    lead: str
    repos: tuple[Repo, ...] = ()

    def __str__(self) -> str:
        return f"{self.lead} {' and '.join(repo.plain_name for repo in self.repos)}".strip()


@dataclass(frozen=True)
class Pick:
    repo: Repo  # With its fingerprint loaded.
    probability: float | None  # Of a star within 30 days or, without dates, of being a held-out star. None: no ranker.
    reasons: tuple[Reason, ...] = ()  # The strongest first.


@dataclass(frozen=True)
class Shelf:
    picks: list[Pick]
    stars_used: int
    version_id: int
    more: bool  # Whether there is a next page.


MAX_INTEREST_STARS = 3000  # The latest, from which interests are found.


@dataclass(frozen=True)
class Interest:
    slug: str
    name: str
    repo_ids: tuple[int, ...]  # The most typical first.
