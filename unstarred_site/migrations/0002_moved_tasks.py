"""Point queued tasks and schedules at their functions' new places.

A Redis queue is left alone. Its workers drop a task that they can't load, and the schedule queues that work again.
"""

import io
import pickle
from typing import Any

from django.conf import settings
from django.db import migrations
from django_q import core_signing
from django_q.conf import Conf
from django_q.signing import SignedPackage

MOVED = {
    "accounts.lookup.read_rest": "accounts.syncing.lookup.read_rest",
    "accounts.scouting.scout": "accounts.syncing.gaps.search_for_gaps",
    "accounts.sync.hide_if_private": "accounts.syncing.sync.hide_if_private",
    "accounts.sync.work": "accounts.syncing.sync.work",
    "catalog.job_runner.run": "catalog.jobs.runner.run",
    "unstarred_site.schedule.start": "unstarred_site.operations.schedule.start",
}


class MovedAsPaths(pickle.Unpickler):
    def find_class(self, module: str, name: str) -> Any:
        return MOVED.get(f"{module}.{name}") or super().find_class(module, name)


class Serializer:
    def loads(self, data: bytes) -> Any:
        return MovedAsPaths(io.BytesIO(data)).load()


def move_tasks(apps: Any, schema_editor: Any) -> None:
    for old, new in MOVED.items():
        apps.get_model("django_q", "Schedule").objects.filter(func=old).update(func=new)
    for row in apps.get_model("django_q", "OrmQ").objects.all():
        try:
            task = core_signing.loads(row.payload, key=Conf.SECRET_KEY, salt=Conf.PREFIX, serializer=Serializer)
        except core_signing.BadSignature:
            row.delete()  # As a worker would.
        else:
            row.payload = SignedPackage.dumps(task | {"func": MOVED.get(task["func"], task["func"])})
            row.save()


def forget_failed_lookups(apps: Any, schema_editor: Any) -> None:
    """They are cached as pickled exceptions, whose classes have moved."""
    if settings.CACHE_TABLE in schema_editor.connection.introspection.table_names():
        schema_editor.execute(f"DELETE FROM {settings.CACHE_TABLE} WHERE starts_with(cache_key, ':1:lookup:')")


class Migration(migrations.Migration):
    dependencies = [("unstarred_site", "0001_initial"), ("django_q", "0018_task_success_index")]

    operations = [
        migrations.RunPython(move_tasks, migrations.RunPython.noop),
        migrations.RunPython(forget_failed_lookups, migrations.RunPython.noop),
    ]
