"""One round of fingerprinting: collect what has ended, then send what the budget allows."""

import time
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from django.conf import settings

from catalog.jobs.progress import Progress
from librarian.claude import budget, client
from librarian.claude.prices import Tokens
from librarian.fingerprints import batches, readings
from librarian.fingerprints.readings import Due
from librarian.models import Batch, Reading, Role

BATCH_SIZE = 2_000
NO_BATCHES = (404, 405, 501)  # How a compatible server without batches answers.
REJECTIONS = (400, 413, 500)  # These may be about one README alone.
HOPELESS = 20  # So many rejections before any answer end a round of single calls.
SINGLES_SECONDS = 600  # Then the slow worker is given back, and the next round goes on.
BYTES_PER_TOKEN = 3.5  # A guess, like the next, and used only for the estimate.
ANSWER_TOKENS = 80


@dataclass(frozen=True)
class Estimate:
    readmes: int
    expected: Decimal
    most: Decimal


def estimate(limit: int | None = None) -> Estimate:
    """What the waiting READMEs would cost in batches. It calls nothing and writes nothing."""
    bounds = [Tokens.at_most(each.request) for each in islice(readings.due(dry_run=True), limit)]
    most = sum(bounds, Tokens())
    expected = Tokens(input=round(most.cache_write / BYTES_PER_TOKEN), output=ANSWER_TOKENS * len(bounds))
    model = settings.CLAUDE_FINGERPRINT_MODEL
    return Estimate(len(bounds), expected.cost(model, batch=True), most.cost(model, batch=True))


def fingerprint(progress: Progress, limit: int | None = None) -> Counter[Reading.State]:
    """Returns how many READMEs reached each state. The caller holds the job's lock."""
    # Single calls leave no trace on the server. One that a crash interrupted may have been paid for.
    Reading.objects.filter(state=Reading.State.SENT, batch=None).update(state=Reading.State.LOST)
    states: Counter[Reading.State] = Counter()
    failed = None
    for batch in Batch.objects.select_related("spend"):
        progress(f"Checking {batch}")
        try:
            states += batches.collect(batch)
        except readings.AllFailed as error:  # The round goes on, since the cause may have been put right meanwhile.
            failed = error
    progress("Reading READMEs")
    if work := _affordable(islice(readings.due(), min(limit or BATCH_SIZE, BATCH_SIZE))):
        try:
            batches.submit(work)
            states[Reading.State.SENT] = len(work)
        except budget.OverBudget:
            pass  # A visitor took the last of it meanwhile.
        except client.Failed as failure:
            if failure.claude_status not in NO_BATCHES:
                raise
            states += _one_by_one(work, progress)
    if failed:
        raise failed
    return states


def _affordable(waiting: Iterable[Due]) -> list[Due]:
    left, _ = budget.remaining(Role.FINGERPRINT)
    work = []
    for each in waiting:
        left -= Tokens.at_most(each.request).cost(each.request["model"], batch=True)
        if left < 0:
            break
        work.append(each)
    return work


def _one_by_one(work: list[Due], progress: Progress) -> Counter[Reading.State]:
    states: Counter[Reading.State] = Counter()
    rejected: list[Reading] = []
    cause = ""
    deadline = time.monotonic() + SINGLES_SECONDS
    for done, each in enumerate(work):
        if time.monotonic() > deadline or len(rejected) == done == HOPELESS:
            break
        progress("Fingerprinting one by one", done, len(work))
        each.reading.batch = None
        readings.save([each.reading])
        try:
            states[readings.record(each.reading, client.ask(Role.FINGERPRINT, None, each.request))] += 1
        except budget.OverBudget as refusal:
            readings.put_back(Reading.objects.filter(pk=each.reading.pk), str(refusal))
            break
        except client.Failed as failure:
            if failure.claude_status in REJECTIONS:
                states[readings.close(each.reading, Reading.State.ERRORED, cause := str(failure))] += 1
                rejected.append(each.reading)
                continue
            if failure.billed:
                readings.close(each.reading, Reading.State.LOST, str(failure))
            else:
                readings.put_back(Reading.objects.filter(pk=each.reading.pk), str(failure))
            raise
    if rejected and len(rejected) == states.total():
        raise readings.AllFailed(cause)
    readings.blame(rejected)
    return states
