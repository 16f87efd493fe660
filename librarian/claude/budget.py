"""The daily caps. The most that a call could cost is reserved before it is made, under a lock in PostgreSQL."""

from decimal import Decimal

from django.conf import settings
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q, Sum
from django.utils import timezone

from accounts.limits import pseudonym
from catalog.errors import Refusal
from catalog.jobs.locks import lock
from librarian.claude.prices import Tokens
from librarian.models import Role, Spend

Person = User | AnonymousUser
FINGERPRINT_SHARE = Decimal("0.5")  # Of the day's budget, so that a backlog never silences the librarian.
NOBODY = "nobody"  # The payer of a call that brought no answer.


class Unavailable(Refusal):
    """Claude can't be used just now. Every caller has a plainer way, and shows this message as the reason."""


class OverBudget(Unavailable):
    pass


def remaining(role: Role, user: Person | None = None) -> tuple[Decimal, str]:
    """The dollars left today under the tightest cap that applies, and what to say when they run out."""
    daily = Decimal(str(settings.CLAUDE_DAILY_BUDGET))
    fingerprints = Q(role=Role.FINGERPRINT)
    if role == Role.FINGERPRINT:
        own, cap, message = fingerprints, daily * FINGERPRINT_SHARE, "Today's budget for fingerprints is spent."
    else:
        # Anonymous visitors can't be told apart, so together they count as one person.
        own, cap = ~fingerprints & Q(payer=_payer(user)), Decimal(str(settings.CLAUDE_PERSON_BUDGET))
        message = "Your share of today's Claude budget is spent. It renews at midnight UTC."
    spent = Spend.objects.filter(day=timezone.localdate()).aggregate(
        all=Sum("cost", default=0), own=Sum("cost", filter=own, default=0)
    )
    site = daily - spent["all"], "This site's Claude budget for today is spent. It renews at midnight UTC."
    return min(site, (cap - spent["own"], message))


@transaction.atomic
def reserve(role: Role, user: Person | None, model: str, most: Decimal) -> Spend:
    lock("budget")
    left, message = remaining(role, user)
    if most > left:
        raise OverBudget(message)
    return Spend.objects.create(
        role=role, user_id=user.pk if user else None, payer=_payer(user), model=model, cost=most
    )


def settle(spend: Spend, tokens: Tokens, *, batch: bool = False) -> None:
    Spend.objects.filter(pk=spend.pk).update(
        settled=True,
        cost=tokens.cost(spend.model, batch=batch),
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=tokens.cache_read,
        cache_write_tokens=tokens.cache_write,
    )


def write_off(spend: Spend) -> None:
    """The site may have paid, so its cap keeps the reservation. The person got nothing, so theirs doesn't."""
    Spend.objects.filter(pk=spend.pk).update(payer=NOBODY)


def _payer(user: Person | None) -> str:
    """From the GitHub id in their username, so that deleting an account and signing in again refills nothing."""
    return pseudonym(user.username) if user and user.is_authenticated else ""
