"""Message batches that survive a crash at any point.

A batch is recorded before it is submitted. If the API's answer to that is lost, the batch is found again in the
account's list by the token in its custom ids, and is sent again only once it is sure never to have arrived.
"""

from collections import Counter
from collections.abc import Sequence
from datetime import timedelta
from itertools import takewhile
from typing import TYPE_CHECKING

from django.db import transaction
from django.utils import timezone

from librarian.claude import budget, client
from librarian.claude.prices import Tokens
from librarian.fingerprints import readings
from librarian.fingerprints.readings import Due
from librarian.models import Batch, Reading, Role

if TYPE_CHECKING:
    from anthropic import Anthropic
    from anthropic.types.messages import MessageBatchErroredResult, MessageBatchResult

ARRIVAL = timedelta(minutes=30)  # A batch that is not listed by then never arrived. It also covers clock skew.
RESULTS_KEPT = timedelta(days=29)


def submit(work: Sequence[Due]) -> None:
    model = work[0].request["model"]
    most = sum((Tokens.at_most(each.request) for each in work), Tokens()).cost(model, batch=True)
    with transaction.atomic():
        batch = Batch.objects.create(size=len(work), spend=budget.reserve(Role.FINGERPRINT, None, model, most))
        for each in work:
            each.reading.batch = batch
        readings.save(each.reading for each in work)
    requests: list = [{"custom_id": batch.custom_id(each.reading.pk), "params": each.request} for each in work]
    try:
        with client.calling() as api:
            batch.remote_id = api.messages.batches.create(requests=requests).id
    except client.Failed as failure:
        if not failure.billed and failure.claude_status != 500:  # A server can fail after it has taken the batch.
            _withdraw(batch, str(failure))
        raise
    batch.save(update_fields=["remote_id"])


def collect(batch: Batch) -> Counter[Reading.State]:
    """Store the batch's results, if it has ended. Then raises AllFailed if every one is an error."""
    if timezone.now() - batch.created_at > RESULTS_KEPT:
        return _store(batch, None)
    try:
        with client.calling() as api:
            if not (batch.remote_id or _find(api, batch)):
                return Counter()
            if api.messages.batches.retrieve(batch.remote_id).processing_status != "ended":
                return Counter()
            results = {each.custom_id: each.result for each in api.messages.batches.results(batch.remote_id)}
    except client.Failed as failure:
        if (
            failure.claude_status == 404
        ):  # Perhaps the key is another account's for now. The batch waits for the right one.
            return Counter()
        raise
    states = _store(batch, results)
    errors = [result for result in results.values() if result.type == "errored"]
    if errors and len(errors) == len(results):
        raise readings.AllFailed(_cause(errors[0]))
    return states


def _find(api: "Anthropic", batch: Batch) -> bool:
    """Whether the batch's remote id could be recovered. Custom ids can be read only once a batch has ended."""
    known = set(Batch.objects.values_list("remote_id", flat=True))
    may_be_running = False
    for remote in takewhile(lambda each: each.created_at > batch.created_at - ARRIVAL, api.messages.batches.list()):
        if remote.id in known or sum(remote.request_counts.to_dict().values()) != batch.size:  # type: ignore[arg-type]
            continue
        if remote.processing_status != "ended":
            may_be_running = True
        elif any(each.custom_id.startswith(batch.token.hex) for each in list(api.messages.batches.results(remote.id))):
            batch.remote_id = remote.id
            batch.save(update_fields=["remote_id"])
            return True
    if not may_be_running and timezone.now() - batch.created_at > ARRIVAL:
        _withdraw(batch, "The batch never arrived.")
    return False


@transaction.atomic
def _store(batch: Batch, results: "dict[str, MessageBatchResult] | None") -> Counter[Reading.State]:
    states: Counter[Reading.State] = Counter()
    rejected = []
    for reading in batch.readings.all():
        result = (results or {}).get(batch.custom_id(reading.pk))
        if result is None:
            state = readings.close(reading, Reading.State.LOST)
        elif result.type == "succeeded":
            state = readings.record(reading, result.message)
        elif result.type == "errored":
            state = readings.close(reading, Reading.State.ERRORED, _cause(result))
            if result.error.error.type == "invalid_request_error":
                rejected.append(reading)
        else:
            state = readings.close(reading, Reading.State.EXPIRED, result.type)
        states[state] += 1
    if results is not None:
        used = [Tokens.used(result.message.usage) for result in results.values() if result.type == "succeeded"]
        if used:
            readings.blame(rejected)
        budget.settle(batch.spend, sum(used, Tokens()), batch=True)
    batch.delete()
    return states


def _cause(result: "MessageBatchErroredResult") -> str:
    return f"{result.error.error.type}: {result.error.error.message}"


@transaction.atomic
def _withdraw(batch: Batch, why: str) -> None:
    readings.put_back(batch.readings.all(), why)
    batch.delete()
    batch.spend.delete()
