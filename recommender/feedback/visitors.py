"""A signed-in person, as the recommender sees them."""

from django.contrib.auth.models import AnonymousUser, User

from accounts.people import starrer_of
from recommender.feedback import impressions
from recommender.models import Feedback, Mute
from recommender.picks import Visitor


def visitor_of(user: User | AnonymousUser) -> Visitor:
    """Their stars with their private feedback. Never use it for a page that others can see."""
    if not user.is_authenticated:
        return Visitor()
    entries = list(user.feedback.order_by("created_at", "pk").values_list("repo", "kind"))
    # Where feedback is contradictory the latest holds, and the dict keeps them in order of that.
    latest: dict[int, str] = {}
    for repo, kind in entries:
        latest.pop(repo, None)
        latest[repo] = kind
    mutes = list(user.mutes.values_list("kind", "name"))
    return Visitor(
        starrer=starrer_of(user),
        liked=tuple(repo for repo, kind in latest.items() if kind in (Feedback.Kind.SAVED, Feedback.Kind.LIKED)),
        dismissed=tuple(repo for repo, kind in latest.items() if kind == Feedback.Kind.DISMISSED),
        ignored=frozenset(repo for repo, kind in latest.items() if kind == Feedback.Kind.IGNORED),
        hidden=frozenset(repo for repo, kind in latest.items() if kind == Feedback.Kind.IGNORED),
        muted_owners=frozenset(name for kind, name in mutes if kind == Mute.Kind.OWNER),
        muted_topics=frozenset(name for kind, name in mutes if kind == Mute.Kind.TOPIC),
        fatigue=impressions.fatigue(user),
    )
