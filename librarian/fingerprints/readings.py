"""Which READMEs are still to be read, and the record of what came of each."""

import hashlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.db import transaction
from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery

from catalog.errors import Refusal
from catalog.models import Fingerprint, Readme, Repo, Star, Starrer
from librarian.claude import client
from librarian.fingerprints import prompt
from librarian.fingerprints.prose import prose
from librarian.models import Reading

if TYPE_CHECKING:
    from anthropic.types import Message

MAX_FAILURES = 3
MIN_PROSE = 40  # Characters. Less than this says no more than the repo's name.
CHUNK = 200


class AllFailed(Refusal):
    def __init__(self, cause: str) -> None:
        super().__init__(f"Claude read none of the READMEs, and they stay in the queue. {cause[:300]}")


@dataclass(frozen=True)
class Due:
    """A README that has not been paid for. `reading` is saved when the request is about to be sent."""

    reading: Reading
    request: dict[str, Any]


def due(*, dry_run: bool = False) -> Iterator[Due]:
    """The most useful first. READMEs that need no call are recorded as such on the way, except in a dry run."""
    queue = _queue()
    for start in range(0, len(queue), CHUNK):
        chunk = queue[start : start + CHUNK]
        readmes = Readme.objects.select_related("repo__reading").in_bulk(chunk)
        for readme in filter(None, map(readmes.get, chunk)):
            text = prose(readme.text)
            reading = _next_reading(readme, text)
            if reading.state == Reading.State.SENT:
                yield Due(reading, prompt.request(readme.repo, text))
            elif not dry_run:
                save([reading])


def save(readings: Iterable[Reading]) -> None:
    fields = ["readme_hash", "readme_at", "checked_at", "state", "failures", "note", "batch"]
    Reading.objects.bulk_create(readings, update_conflicts=True, unique_fields=["repo"], update_fields=fields)


def close(reading: Reading, state: Reading.State, note: str = "") -> Reading.State:
    Reading.objects.filter(pk=reading.pk).update(state=state, note=note[:300], batch=None)
    return state


def blame(rejected: Iterable[Reading]) -> None:
    """Only for READMEs that were rejected beside others that were answered. Else the fault may be the site's."""
    Reading.objects.filter(pk__in=[reading.pk for reading in rejected]).update(failures=F("failures") + 1)


def put_back(unsent: QuerySet[Reading], why: str) -> None:
    """Queue READMEs again after a fault that was not theirs, and so doesn't count against them."""
    unsent.update(state=Reading.State.ERRORED, note=why)


@transaction.atomic
def record(reading: Reading, message: "Message") -> Reading.State:
    """Store Claude's answer. One that is of no use leaves the repo, and any earlier fingerprint, as it was."""
    if message.stop_reason == "refusal":
        return close(reading, Reading.State.REFUSED, getattr(message.stop_details, "category", None) or "")
    if message.stop_reason != "end_turn":
        return close(reading, Reading.State.MALFORMED, f"Stopped at {message.stop_reason}.")
    try:
        answer = prompt.parse(client.text_of(message))
    except ValueError:
        return close(reading, Reading.State.MALFORMED, "The answer does not fit the schema.")
    if Repo.objects.filter(pk=reading.pk).exists():
        source = {"readme_hash": reading.readme_hash, "readme_at": reading.readme_at, "text": None}
        Fingerprint.objects.update_or_create(repo_id=reading.pk, defaults=answer.model_dump() | source)
    return close(reading, Reading.State.DONE)


def _queue() -> list[int]:
    refetched = Q(readme__fetched_at__gt=F("reading__checked_at")) & ~Q(reading__state=Reading.State.SENT)
    worth_retrying = Q(reading__state__in=Reading.UNPAID, reading__failures__lt=MAX_FAILURES)
    stars = Star.objects.filter(repo=OuterRef("pk"), starrer__in=Starrer.objects.real_corpus())
    starrers = stars.values("repo").annotate(count=Count("*")).values("count")
    return list(
        Repo.objects.showable()
        .filter(Q(reading=None) | refetched | worth_retrying, readme__isnull=False)
        .order_by(Subquery(starrers).desc(nulls_last=True), F("stargazers_count").desc(nulls_last=True), "pk")
        .values_list("pk", flat=True)
    )


def _next_reading(readme: Readme, text: str) -> Reading:
    # The hash is of the prose, so that a new badge or code sample is not a new README.
    digest = hashlib.sha256(text.encode()).hexdigest()
    last: Reading | None = getattr(readme.repo, "reading", None)
    if last and last.readme_hash == digest:
        last.checked_at = readme.fetched_at
        if last.state in Reading.UNPAID and last.failures < MAX_FAILURES:
            last.state = Reading.State.SENT
        return last
    state = Reading.State.SENT if len(text) >= MIN_PROSE else Reading.State.EMPTY
    fetched = readme.fetched_at
    return Reading(repo_id=readme.repo_id, readme_hash=digest, readme_at=fetched, checked_at=fetched, state=state)
