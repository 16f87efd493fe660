"""Which portrait somebody gets. Claude is paid once for a set of stars, and again only if they ask after a failure."""

from dataclasses import dataclass
from hashlib import sha256

from django.conf import settings
from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from accounts.models import Account
from catalog.jobs.locks import is_locked, lock, try_lock
from librarian.claude import client
from librarian.claude.budget import Unavailable
from librarian.dossier.facts import Facts
from librarian.dossier.stars import counted
from librarian.dossier.words import plain_portrait
from librarian.dossier.writing import write
from librarian.models import Portrait
from recommender.picks import Visitor


@dataclass(frozen=True)
class ShownPortrait:
    text: str
    by_claude: bool = False
    note: str = ""  # Why it is the plain one, or what was left out of Claude's.
    awaited: bool = False  # Claude's is due, or being written: ask `request_portrait`.
    offered: bool = False  # Their stars are private, so Claude sees them only if they ask.
    failed: bool = False  # Claude's was paid for and didn't come. Another is paid for only if they ask.


def portrait_for(user: User, visitor: Visitor, facts: Facts) -> ShownPortrait:
    """What there is to show now. It never calls Claude."""
    plain, theirs = plain_portrait(facts), Portrait.objects.filter(user=user, digest=_digest(visitor))
    stored = theirs.first()
    writing = stored and not stored.text and is_locked(_writing(user.pk))
    if stored and not (stored.text or writing):  # The writer may have finished since the first look.
        stored = theirs.first()
    if stored and stored.text:
        note = "Part of it was left out, because it named something that isn't among your repos."
        return ShownPortrait(stored.text, by_claude=True, note=note if stored.withheld else "")
    if why_not := client.why_not(user) or _too_early(user, facts):
        return ShownPortrait(plain, note=why_not)
    if stored and (stored.problem or not writing):
        return ShownPortrait(plain, note=stored.problem or "Claude was interrupted.", failed=True)
    if not stored and visitor.starrer and visitor.starrer.private:
        note = "Your stars are private. Asking Claude sends these facts, and some of your repos' names, to Anthropic."
        return ShownPortrait(plain, note=note, offered=True)
    return ShownPortrait(plain, awaited=True)


def request_portrait(user: User, visitor: Visitor, facts: Facts, *, again: bool = False) -> ShownPortrait:
    """Has Claude write it if it is due or, with `again`, asked for, unless another request is doing so."""
    now = portrait_for(user, visitor, facts)
    if not (now.awaited or (again and (now.failed or now.offered))):
        return now
    try:
        with try_lock(_writing(user.pk)) as taken:
            if taken and (claim := _claim(user, _digest(visitor), again)):
                _fulfil(claim, facts)
    except Unavailable as unavailable:
        return ShownPortrait(now.text, note=str(unavailable))
    return portrait_for(user, visitor, facts)


def _too_early(user: User, facts: Facts) -> str:
    if not facts.interests:
        return "Claude writes one when your stars fall into interests."
    syncing = Account.objects.filter(user=user).exclude(stage=Account.Stage.IDLE).exists()
    return "Claude writes one when all your stars have been read." if syncing else ""


def _writing(user_id: int) -> str:
    """The lock of whoever writes this person's. It ends with their process, so a restart shows at once."""
    return f"portrait {user_id}"


def _digest(visitor: Visitor) -> str:
    return sha256(repr(list(counted(visitor).order_by("repo").values_list("repo", flat=True))).encode()).hexdigest()


@transaction.atomic
def _claim(user: User, digest: str, again: bool) -> Portrait | None:
    lock("portraits")
    asked = Portrait.objects.filter(user=user, digest=digest)
    if (asked.exclude(text="") if again else asked).exists():
        return None
    unwritten = Portrait.objects.filter(text="", problem="").exclude(user=user).values_list("user", flat=True)
    if sum(is_locked(_writing(each)) for each in unwritten) >= max(1, settings.WEB_THREADS // 4):  # Each holds one.
        raise Unavailable("Claude is busy with other visitors. Reload in a minute.")
    (claim := Portrait(user=user, digest=digest, asked_at=timezone.now())).save()
    return claim


def _fulfil(claim: Portrait, facts: Facts) -> None:
    """A refusal that cost nothing leaves no trace, so that the next visit tries again."""
    row: QuerySet[Portrait] = Portrait.objects.filter(pk=claim.pk, asked_at=claim.asked_at)
    try:
        text, withheld = write(claim.user, facts)
    except Unavailable as unavailable:
        if not (isinstance(unavailable, client.Failed) and unavailable.billed):
            row.delete()
            raise
        row.update(problem=str(unavailable))
    else:
        row.update(text=text, withheld=withheld)
