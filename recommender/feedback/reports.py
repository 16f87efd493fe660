"""Visitors report repos, and operators block them."""

from datetime import timedelta

from django.contrib.auth.models import AnonymousUser, User

from accounts import limits
from catalog.errors import Refusal
from catalog.models import Repo
from recommender.models import Report

MEMORY = timedelta(days=365)
MAX_OPEN = 20
MAX_OPEN_ANONYMOUS = 500
ANONYMOUS_PER_HOUR = 5  # From one address, so that it can't take all of those places.


class TooMany(Refusal):
    status = 429


def report(user: User | AnonymousUser, repo: Repo, reason: str, note: str = "", client_ip: str | None = None) -> None:
    author = user if user.is_authenticated else None
    waiting = Report.objects.filter(user=author, closed=False)
    if waiting.filter(repo=repo, reason=reason, note=note).exists():
        return
    if waiting.count() >= (MAX_OPEN if author else MAX_OPEN_ANONYMOUS):
        advice = "Try again when those are dealt with." if author else "Sign in to add one."
        raise Refusal(f"Too many reports are already waiting for the operator. {advice}")
    if not (author or limits.allow("reports", client_ip, ANONYMOUS_PER_HOUR)):
        raise TooMany(f"You have sent {ANONYMOUS_PER_HOUR} reports this hour. Sign in to add another.")
    Report.objects.create(user=author, repo=repo, reason=reason, note=note)
