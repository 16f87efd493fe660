"""What is left of somebody once their rows are deleted: their login in logs, and the bytes of those rows."""

import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache as memoized

from django.conf import settings
from django.contrib.admin.models import LogEntry
from django.contrib.auth.models import User
from django.core.cache import cache
from django.db import OperationalError, connection
from django.db.models import Max, Model
from django_q.models import OrmQ, Task

from catalog.models import Job, Removal, Repo, Starrer
from recommender.versions import storage
from unstarred_site.models import Deletion, hashed

WORD = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*")
DONE_UP_TO = "erased-up-to"


def erase_from_home() -> None:
    """Each machine has its own. A log is changed in place, since its writer has it open."""
    storage.delete_old_copies()
    mask = _masker()
    for path in (settings.HOME / "logs").glob("*.log*"):
        with suppress(FileNotFoundError), path.open("r+", encoding="latin-1", newline="") as log:
            if (masked := mask(text := log.read())) != text:
                log.seek(0)
                log.write(masked)


def erase_from_database() -> None:
    latest = Deletion.objects.aggregate(at=Max("deleted_at")), Removal.objects.aggregate(at=Max("created_at"))
    if not any(each["at"] for each in latest) or cache.get(DONE_UP_TO) == latest:
        return
    mask = _masker()
    for task in Task.objects.all():
        if mask(text := f"{task.name} {task.args} {task.result}") != text:
            task.delete()
    for entry in LogEntry.objects.all():
        LogEntry.objects.filter(pk=entry.pk).update(object_repr=mask(entry.object_repr))
    for job in Job.objects.exclude(state=Job.State.RUNNING):
        Job.objects.filter(pk=job.pk, started_at=job.started_at).update(step=mask(job.step), error=mask(job.error))
    with suppress(OperationalError):  # A table was in use. The next run tries again.
        _rewrite_tables()
        cache.set(DONE_UP_TO, latest, None)


def _masker() -> Callable[[str], str]:
    gone = {*Deletion.objects.values_list("login", flat=True), *(hashed(each.login) for each in Removal.objects.all())}
    mask = memoized(lambda word: "*" * len(word) if hashed(word) in gone else word)
    return lambda text: WORD.sub(lambda word: mask(word[0]), text)


def _rewrite_tables() -> None:
    """PostgreSQL keeps deleted rows in its tables, statistics and WAL. Only the embedded server's files are ours."""
    if not storage.database_is_embedded():
        return
    with connection.cursor() as cursor:
        models = {Task, OrmQ, Job, *_with_dependants(User), *_with_dependants(Starrer)}
        cursor.execute("SET lock_timeout = '2s'")  # Pages queue behind a lock that is waited for.
        try:
            for table in sorted({settings.CACHE_TABLE, *(model._meta.db_table for model in models)}):
                cursor.execute(f"VACUUM FULL {table}")
                # ANALYZE would leave the old ones of a table that is now empty.
                cursor.execute("DELETE FROM pg_statistic WHERE starelid = %s::regclass", [table])
                cursor.execute(f"ANALYZE {table}")
            for statement in ("VACUUM FULL pg_statistic", "SELECT pg_switch_wal()", "CHECKPOINT"):
                cursor.execute(statement)
        finally:
            cursor.execute("RESET lock_timeout")


def _with_dependants(model: type[Model]) -> set[type[Model]]:
    if model is Repo:  # It holds the rows of uploaded lists. What hangs from it is public, or theirs by another way.
        return {Repo}
    relations = [
        each for each in model._meta.get_fields(include_hidden=True) if each.auto_created and not each.concrete
    ]
    return {model}.union(*(_with_dependants(each.related_model) for each in relations))  # type: ignore[arg-type]
