"""Whose conversations a request may reach. Every view goes through `owned`."""

import uuid
from datetime import timedelta

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils import timezone

from catalog.errors import Refusal
from librarian.models import Conversation, Turn

GUEST = "librarian_guest"
MAX_CONVERSATIONS = 200
QUESTIONS_A_MINUTE = 20


class TooFast(Refusal):
    status = 429


def owned(request: HttpRequest) -> QuerySet[Conversation]:
    if request.user.is_authenticated:
        return Conversation.objects.filter(user=request.user)
    guest = request.session.get(GUEST)
    return Conversation.objects.filter(guest=guest) if guest else Conversation.objects.none()


def begin(request: HttpRequest) -> Conversation:
    """A conversation that is saved with its first question."""
    if owned(request).count() >= MAX_CONVERSATIONS:
        raise Refusal(f"You have {MAX_CONVERSATIONS} conversations. Delete one to start another.")
    if request.user.is_authenticated:
        return Conversation(user=request.user)
    return Conversation(guest=request.session.setdefault(GUEST, str(uuid.uuid4())))


def adopt(request: HttpRequest, user: User, **_: object) -> None:
    """What somebody asked as a guest becomes their account's when they sign in."""
    if guest := request.session.pop(GUEST, None):
        Conversation.objects.filter(guest=guest).update(user=user, guest=None)


def throttle(request: HttpRequest) -> None:
    recent = Turn.objects.filter(conversation__in=owned(request), asked_at__gt=timezone.now() - timedelta(minutes=1))
    if recent.count() >= QUESTIONS_A_MINUTE:
        raise TooFast(f"The librarian takes {QUESTIONS_A_MINUTE} questions a minute. Wait a moment and ask again.")
