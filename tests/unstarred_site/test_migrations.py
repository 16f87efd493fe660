import sys
from datetime import timedelta
from importlib import import_module
from pydoc import locate
from types import ModuleType

from django.apps import apps
from django.core.cache import cache
from django.db import connection
from django_q.models import OrmQ, Schedule
from django_q.signing import SignedPackage

from accounts.syncing import gaps
from catalog.jobs import runner
from unstarred_site.operations import schedule

moved_tasks = import_module("unstarred_site.migrations.0002_moved_tasks")


def test_tasks_that_the_first_release_queued_find_their_functions(db, monkeypatch):
    old = ModuleType("accounts.scouting")
    exec("def scout(): ...", vars(old))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, old.__name__, old)
        for func in (old.scout, "catalog.job_runner.run"):
            OrmQ.objects.create(key="fast", payload=SignedPackage.dumps({"func": func, "args": (7, timedelta(1))}))
    OrmQ.objects.create(key="fast", payload="signed:with:another-key")
    Schedule.objects.create(func="unstarred_site.schedule.start")

    moved_tasks.move_tasks(apps, None)

    tasks = [SignedPackage.loads(row.payload) for row in OrmQ.objects.order_by("pk")]
    assert [locate(task["func"]) for task in tasks] == [gaps.search_for_gaps, runner.run]
    assert {task["args"] for task in tasks} == {(7, timedelta(1))}
    assert locate(Schedule.objects.get().func) is schedule.start
    assert all(callable(locate(path)) for path in moved_tasks.MOVED.values())


def test_only_failed_lookups_are_dropped_from_the_cache(db):
    cache.set_many({"lookup:ann": "refused", "other": "kept"})
    with connection.schema_editor() as editor:
        moved_tasks.forget_failed_lookups(apps, editor)
    assert cache.get_many(["lookup:ann", "other"]) == {"other": "kept"}
