"""Whether a repo is still looked after."""

from datetime import date, timedelta

from django.db.models import Q
from django.utils import timezone

from catalog.models import Repo
from catalog.successors import RETIRED, is_retired, successor_name

IDLE = timedelta(days=365)  # Without a push.
STATES = ["active", "idle", "retired", "archived", "unknown"]
MAX_HOPS = 4  # From successor to successor.


def state(repo: Repo) -> str:
    """One of STATES. A repo is retired if its description says so."""
    if repo.archived:
        return "archived"
    if is_retired(repo.description):
        return "retired"
    if not repo.pushed_at:
        return "unknown"
    return "idle" if repo.pushed_at.date() < _active_since() else "active"


def unmaintained() -> Q:
    """Archived, retired or idle."""
    retired = RETIRED.replace(r"\b", r"\y")  # PostgreSQL's word boundary.
    return Q(archived=True) | Q(pushed_at__date__lt=_active_since()) | Q(description__iregex=retired)


def successors(repo: Repo) -> list[Repo]:
    """As each one's description names the next."""
    chain = [repo]
    while len(chain) <= MAX_HOPS and (name := successor_name(chain[-1].description)):
        successor = Repo.objects.showable().by_name([name]).get(name.lower())
        if not successor or successor in chain:
            break
        chain.append(successor)
    return chain[1:]


def successor(repo: Repo) -> Repo | None:
    """The latest."""
    return next(reversed(successors(repo)), None)


def _active_since() -> date:
    return timezone.localdate() - IDLE
