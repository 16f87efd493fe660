import sys
import time
from datetime import timedelta

import pytest
from django.db import transaction
from django.db.models import F
from django_q.brokers import get_broker
from django_q.conf import Conf
from django_q.models import OrmQ

from catalog import jobs
from catalog.errors import Refusal
from catalog.jobs import runner
from catalog.jobs.locks import try_lock
from catalog.models import Job, JobRequest

pytestmark = pytest.mark.django_db


def test_a_job_runs_once_at_a_time_and_beside_others():
    with jobs.running("train") as progress, jobs.running("crawl"):
        progress("Fitting\0", 3, 4)
        assert jobs.state_of(Job.objects.get(name="train")) == "running"
        with pytest.raises(Refusal, match="train is already running"), jobs.running("train"):
            pass
    assert Job.objects.values_list("state", "step", "done", "total").get(name="train") == ("done", "Fitting", 3, 4)


def test_a_failure_is_kept_and_frees_the_job():
    with pytest.raises(Refusal), jobs.running("train"):
        raise Refusal("Too few stars.")
    assert Job.objects.values_list("state", "error").get() == ("failed", "Too few stars.")
    assert jobs.start("train")


def test_a_job_whose_process_has_gone_is_interrupted():
    assert jobs.state_of(Job.objects.create(name="train", state="running")) == "interrupted"


@pytest.mark.django_db(transaction=True)
def test_progress_is_stored_apart_from_the_jobs_own_transaction(monkeypatch):
    monkeypatch.setattr("catalog.jobs.progress.HEARTBEAT_SECONDS", 0.01)
    with jobs.running("import") as progress:
        with transaction.atomic():
            progress("Copying", 5)
            for _ in range(3000):
                if Job.objects.filter(done=5):
                    break
                time.sleep(0.01)
            transaction.set_rollback(True)
        assert Job.objects.get().done == 5


def test_a_command_is_queued_once_for_the_slow_workers():
    assert [jobs.start("refresh"), jobs.start("refresh"), jobs.start("refresh", "--serve", 3)] == [True, False, True]
    assert list(OrmQ.objects.values_list("key", flat=True)) == ["slow", "slow"]


def test_a_running_command_is_queued_again_only_with_arguments():
    with jobs.running("refresh"):
        assert [jobs.start("refresh"), jobs.start("refresh", "--serve", 3)] == [False, True]


@pytest.mark.django_db(transaction=True)
class TestRunner:
    @pytest.fixture
    def request_for(self, settings):
        def queue(script):
            settings.COMMAND_LINE = [sys.executable, "-c", f"import os, sys; {script}"]
            return JobRequest.objects.create(line=["train", "a b; c"]).pk

        return queue

    def test_it_runs_the_command_once_at_low_priority(self, request_for, tmp_path):
        key = request_for(f"print(sys.argv[1:], os.nice(0) >= 10, file=open({str(tmp_path / 'log')!r}, 'a'))")
        runner.run(key)
        runner.run(key)
        assert (tmp_path / "log").read_text() == "['train', 'a b; c'] True\n"
        assert not JobRequest.objects.exists()

    def test_a_failure_is_shown_and_not_repeated(self, request_for):
        runner.run(request_for("sys.exit('Working\\nNo such version.')"))
        assert Job.objects.values_list("state", "error").get() == ("failed", "No such version.")
        assert not JobRequest.objects.exists()

    @pytest.mark.parametrize("end", ["os.kill(os.getpid(), 9)", "sys.exit(os.EX_TEMPFAIL)"])
    def test_an_interrupted_command_is_taken_up_again_but_not_for_ever(self, request_for, end):
        key = request_for(end)
        runner.run(key)
        runner.resume()
        assert [task.args() for task in OrmQ.objects.all()] == [(key,)]
        runner.run(key)
        runner.run(key)
        assert "interrupted 3 times" in Job.objects.get().error
        assert not JobRequest.objects.exists()

    def test_a_command_that_is_asked_for_again_during_its_run_runs_once_more(self, monkeypatch):
        wishes = [True, False]
        monkeypatch.setattr(runner, "_execute", lambda line: (jobs.start(*line, again=wishes.pop(0)) and 0, ""))
        jobs.start("refresh")
        key = JobRequest.objects.get().pk
        for _ in range(3):
            runner.run(key)
        assert not wishes
        assert not JobRequest.objects.exists()

    def test_a_request_waits_for_a_run_that_was_started_by_hand(self, request_for):
        key = request_for("pass")
        with try_lock("train"):
            runner.run(key)
            runner.resume()
        assert (JobRequest.objects.get().attempts, OrmQ.objects.count()) == (0, 0)

    def test_the_task_of_a_stopped_worker_is_handed_out_again_after_a_minute(self, settings, monkeypatch):
        monkeypatch.setattr(Conf, "RETRY", settings.Q_CLUSTER["ALT_CLUSTERS"]["slow"]["retry"])
        jobs.start("train")
        taken = get_broker("slow").dequeue()
        OrmQ.objects.update(lock=F("lock") - timedelta(minutes=1))
        assert get_broker("slow").dequeue() == taken

    def test_a_task_that_is_handed_out_again_during_its_job_does_nothing(self, monkeypatch):
        key, runs = JobRequest.objects.create(line=["train"]).pk, []
        monkeypatch.setattr(runner, "_execute", lambda line: (runs.append(line) or runner.run(key) or 0, ""))
        runner.run(key)
        assert runs == [["train"]]
