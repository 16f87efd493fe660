"""Getting over a time when the clock was ahead, which leaves everything waiting for a day that is far off."""

from datetime import timedelta

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Model
from django.utils import timezone
from django_q.models import OrmQ, Schedule

from accounts.models import Account
from catalog.models import CrawlTask, Job, PublicSource, Quota, Readme, StarList
from librarian.models import Batch, Conversation, Portrait, Turn
from recommender.models import FeedEntry, Impression, ModelVersion, Snapshot, Visit

SKEW = timedelta(minutes=10)  # By which two machines' clocks may differ.
# The times that something waits for, or counts an age from.
TIMES: dict[type[Model], list[str]] = {
    Account: ["due_at", "synced_at", "checked_at"],
    Batch: ["created_at"],
    Conversation: ["updated_at"],
    CrawlTask: ["due_at", "leased_until"],
    FeedEntry: ["created_at"],
    Impression: ["shown_at"],
    Job: ["started_at", "heartbeat", "finished_at"],
    ModelVersion: ["created_at"],
    OrmQ: ["lock"],
    Portrait: ["asked_at"],
    PublicSource: ["checked_at"],
    Quota: ["resets_at", "paused_until", "turn_at"],
    Readme: ["fetched_at"],
    Schedule: ["next_run"],
    Snapshot: ["created_at"],
    StarList: ["due_at", "leased_until", "read_at", "full_at"],
    Turn: ["asked_at", "claimed_at"],
    Visit: ["started_at", "seen_at"],
}


def recover() -> None:
    """Nothing tells which times were written by the wrong clock, so all that lie ahead become now."""
    now = timezone.now()
    too_late = Schedule.objects.filter(next_run__gt=now + SKEW + F("minutes") * timedelta(minutes=1))
    if too_late.exists() or Job.objects.filter(started_at__gt=now + SKEW).exists():
        with transaction.atomic(), connection.cursor() as cursor:
            for model, fields in TIMES.items():
                for field in fields:
                    model._default_manager.filter(**{f"{field}__gt": now}).update(**{field: now})
            cursor.execute(f"DELETE FROM {settings.CACHE_TABLE} WHERE expires < '9999-01-01'")  # But for the lasting.
