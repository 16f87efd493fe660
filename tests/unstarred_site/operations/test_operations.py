from datetime import timedelta
from pydoc import locate

import pytest
from django.contrib.auth.models import Permission, User
from django.core.management import call_command, get_commands, load_command_class
from django.utils import timezone
from django_q.brokers import get_broker
from django_q.conf import Conf
from django_q.models import OrmQ, Schedule, Task
from django_q.scheduler import scheduler

from catalog.models import Job, JobRequest, Repo
from recommender.feedback import reports
from tests.fixtures.browser import sign_in
from unstarred_site.http import checklist
from unstarred_site.operations import schedule, tidy

pytestmark = pytest.mark.django_db
JOBS = "/admin/catalog/job/"


def requested():
    return sorted(request.command for request in JobRequest.objects.all())


def test_every_routine_is_a_command_that_takes_its_arguments():
    for routine in schedule.routines().values():
        command = load_command_class(get_commands()[routine.command], routine.command)
        assert command.create_parser("unstarred", routine.command).parse_args(routine.args)


def test_starting_queues_a_fetch_and_a_refresh_at_once_and_keeps_the_timetable():
    schedule.begin()
    timetable = set(Schedule.objects.values_list("name", "next_run"))
    schedule.begin()
    assert requested() == ["fetch_public", "refresh"]
    assert set(Schedule.objects.values_list("name", "next_run")) == timetable


@pytest.mark.django_db(transaction=True)
@pytest.mark.parametrize("key", ["", "set"])
def test_the_scheduler_starts_what_is_configured(settings, monkeypatch, key):
    settings.GITHUB_TOKEN = settings.ANTHROPIC_API_KEY = key
    schedule.begin()
    JobRequest.objects.all().delete()
    OrmQ.objects.all().delete()
    Schedule.objects.update(next_run=timezone.now())
    monkeypatch.setattr(Conf, "CLUSTER_NAME", "slow")
    scheduler(get_broker())
    for task in list(OrmQ.objects.all()):
        locate(task.func())(*task.args())
    assert requested() == (["crawl", "fetch_public", "fingerprint"] if key else ["fetch_public"]) + [
        "refresh",
        "sync",
        "tidy",
    ]


def test_half_an_oauth_app_does_not_turn_the_crawl_on(settings):
    settings.GITHUB_CLIENT_SECRET = "set"
    assert schedule.routines()["crawl"].needs == "GITHUB_TOKEN"
    assert {step.name: step.state for step in checklist.steps()}["Crawl"].startswith("Off")


def test_tidy_bounds_failed_tasks(monkeypatch):
    monkeypatch.setattr(tidy, "KEEP_FAILURES", 2)
    for days in (0, 1, 2, 30):
        when = timezone.now() - timedelta(days=days)
        Task.objects.create(id=days, started=when, stopped=when, success=False)
    call_command("tidy")
    assert set(Task.objects.values_list("id", flat=True)) == {"0", "1"}


def test_the_jobs_page_shows_errors_as_text_and_a_killed_job_as_interrupted(admin_client):
    Job.objects.create(name="train", state="running", step="Fitting", done=1200, total=4000)
    Job.objects.create(name="import_stars", state="failed", error="Row 3: <b>")
    page = admin_client.get(JOBS).text
    for words in ("Interrupted", "1,200 of 4,000", "Row 3: &lt;b&gt;", "No worker is running", "GITHUB_TOKEN"):
        assert words in page


@pytest.mark.parametrize("command", ["flush", "crawl", ""])
def test_only_configured_routines_can_be_started(admin_client, command):
    assert "can&#x27;t be started" in admin_client.post(JOBS, {"command": command}, follow=True).text
    assert requested() == []


def test_staff_who_may_only_look_cannot_start_a_job(client):
    viewer = User.objects.create(username="viewer", is_staff=True)
    client.force_login(viewer, backend="django.contrib.auth.backends.ModelBackend")
    assert client.get(JOBS).status_code == 403
    viewer.user_permissions.add(Permission.objects.get(codename="view_job"))
    assert client.get(JOBS).status_code == 200
    assert client.post(JOBS, {"command": "tidy"}).status_code == 403


def test_the_checklist_follows_the_settings(settings):
    def to_do():
        return {step.name for step in checklist.steps() if step.next}

    assert to_do() == {"Jobs", "Graph", "Trending", "Stars", "Model", "Crawl", "Sign-in", "Claude", "Address"}
    settings.GITHUB_CLIENT_ID = settings.GITHUB_CLIENT_SECRET = settings.ANTHROPIC_API_KEY = "hush"
    settings.PUBLIC_URL, settings.TRUSTED_PROXIES = "https://stars.example", 1
    assert to_do() == {"Jobs", "Graph", "Trending", "Stars", "Model"}
    assert "hush" not in str(checklist.steps())


def test_waiting_reports_and_an_uncounted_proxy_are_on_the_checklist(settings, admin_user):
    def advice(name, **options):
        return next(step.next for step in checklist.steps(**options) if step.name == name)

    settings.PUBLIC_URL = "http://nas.lan:8480/stars"
    assert (advice("Reports"), advice("Address")) == ("", "")
    reports.report(admin_user, Repo.objects.create(full_name="a/b"), "spam")
    assert advice("Reports")
    assert "UNSTARRED_PROXIES" in advice("Address", proxied=True)


def test_an_operator_goes_from_the_checklist_to_running_a_job(page, admin_user):
    sign_in(page, admin_user)
    page.goto("/admin/")
    page.get_by_role("table", name="Set-up").get_by_role("link", name="Jobs").click()
    page.get_by_role("button", name="Run tidy").click()
    page.get_by_text("tidy is queued.").wait_for()
    Job.objects.create(name="tidy", state="failed", error="The disk is full.")
    page.get_by_text("The disk is full.").wait_for()
    assert requested() == ["tidy"]
