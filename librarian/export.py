"""The librarian's share of a person's export."""

from typing import Any

from django.contrib.auth.models import User

from librarian.models import Portrait

TURN = ("question", "asked_at", "by", "answer", "notes", "query", "returned", "messages")


def sections(user: User) -> dict[str, Any]:
    return {"conversations": _conversations(user), "portrait": _portrait(user), "claude_spend": _spend(user)}


def _conversations(user: User) -> list[Any]:
    return [
        {"title": each.title, "turns": [{field: getattr(turn, field) for field in TURN} for turn in each.turns.all()]}
        for each in user.conversations.prefetch_related("turns")
    ]


def _portrait(user: User) -> Any:
    return Portrait.objects.filter(user=user).values("asked_at", "text", "problem").first()


def _spend(user: User) -> list[Any]:
    return list(user.spend.order_by("pk").values("day", "role", "model", "cost", "input_tokens", "output_tokens"))
