"""A signed-in person, as the recommender sees them."""

import re
from collections.abc import Sequence
from dataclasses import replace

from django.contrib.auth.models import AnonymousUser, User

from accounts.people import is_private, starrer_of
from catalog.filters import RepoFilter
from catalog.models import Repo, Starrer
from recommender.feedback import impressions, preferences
from recommender.models import Feedback, Mute
from recommender.picks import Visitor
from recommender.serving import starting


def visitor_of(user: User | AnonymousUser) -> Visitor:
    """Their stars with their private feedback. Never use it for a page that others can see."""
    if not user.is_authenticated:
        return Visitor()
    # A repo that is both saved and liked takes the later of its two places.
    latest = dict(Feedback.objects.standing().filter(user=user).order_by("-created_at").values_list("repo", "kind"))
    entries = list(reversed(latest.items()))
    mutes = list(user.mutes.values_list("kind", "name"))
    ignored = frozenset(repo for repo, kind in entries if kind == Feedback.Kind.IGNORED)
    return Visitor(
        starrer=starrer_of(user),
        liked=tuple(repo for repo, kind in entries if kind in (Feedback.Kind.SAVED, Feedback.Kind.LIKED)),
        seeds=tuple(repo.pk for repo in starting.seeds(preferences.of(user).interests) if repo.pk not in latest),
        dismissed=tuple(repo for repo, kind in entries if kind == Feedback.Kind.DISMISSED),
        ignored=ignored,
        hidden=ignored,
        muted_owners=frozenset(name for kind, name in mutes if kind == Mute.Kind.OWNER),
        muted_topics=frozenset(name for kind, name in mutes if kind == Mute.Kind.TOPIC),
        muted_subjects=frozenset(name for kind, name in mutes if kind == Mute.Kind.SUBJECT),
        fatigue=impressions.fatigue(user),
    )


def visitor_from(user: User | AnonymousUser, liked: Sequence[Repo], seeds: Sequence[Repo] = ()) -> Visitor:
    """Only these repos steer its shelf, but all that stays off the person's own shelf stays off this one."""
    picked = Visitor(liked=tuple(repo.pk for repo in liked), seeds=tuple(repo.pk for repo in seeds))
    own = visitor_of(user)
    starred = own.starrer.stars.values_list("repo", flat=True) if own.starrer else ()
    return replace(
        picked,
        hidden=own.hidden.union(starred, own.liked, own.dismissed),
        muted_owners=own.muted_owners.union([own.starrer.login.lower()] if own.starrer else []),
        muted_topics=own.muted_topics,
        muted_subjects=own.muted_subjects,
        private_viewer=bool(own.starrer and own.starrer.private),
    )


def public_visitor(starrer: Starrer, viewer: User | AnonymousUser) -> Visitor:
    """Somebody as anybody may see them: by their public stars alone."""
    return Visitor(starrer, private_viewer=is_private(viewer))


def mute_notes(visitor: Visitor, only: RepoFilter) -> list[str]:
    """For filters that ask for the very thing that they have muted."""
    asked = [("topic", only.topic, visitor.muted_topics), ("owner", only.owner, visitor.muted_owners)]
    return [
        f"You have muted the {kind} {name}, so its repos are left out. The Saved page lifts a mute."
        for kind, listed, muted in asked
        for name in sorted(muted.intersection(re.split(r", ?| or ", listed.lower())))
    ]
