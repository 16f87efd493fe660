"""What the slow workers do by themselves."""

from dataclasses import dataclass
from datetime import timedelta

from django.conf import settings
from django.utils import timezone
from django_q.models import Schedule
from django_q.tasks import async_task

from accounts.operator import use_new_credentials
from catalog import jobs
from catalog.github.credentials import ANONYMOUS, site_credential
from catalog.jobs.locks import try_lock


@dataclass(frozen=True)
class Routine:
    command: str
    purpose: str
    minutes: int | None  # None: only when another job or an operator asks.
    args: tuple[str, ...] = ()
    needs: str = ""  # What must be set before it can run.

    def start(self) -> bool:
        return not self.needs and jobs.start(self.command, *self.args)


def routines() -> dict[str, Routine]:
    table = [
        Routine("refresh", "Brings new stars and repos to the shelves, and starts training when it is due.", 30),
        Routine("train", "Trains a new model version, which is served if it passes the gate.", None),
        Routine(
            "fetch_public",
            "Downloads the co-star graph once, and GitHub's trending lists daily.",
            10,
            ("--if-due",),
            needs="" if settings.GRAPH_URL or settings.TRENDING_URL else "UNSTARRED_GRAPH_URL",
        ),
        Routine(
            "crawl",
            "Finds active starrers on GitHub and fetches their stars.",
            60 if settings.CRAWL_MINUTES else None,
            ("--minutes", str(settings.CRAWL_MINUTES or 20)),
            needs="GITHUB_TOKEN" if site_credential() == ANONYMOUS else "",
        ),
        Routine(
            "fingerprint",
            "Has Claude describe READMEs, within the budget.",
            30,
            needs="" if settings.ANTHROPIC_API_KEY else "ANTHROPIC_API_KEY",
        ),
        Routine("sync", "Queues the syncs of accounts that are due or were interrupted, and unfinished look-ups.", 10),
        Routine("tidy", "Prunes old logs, results and sessions.", 6 * 60),
    ]
    return {routine.command: routine for routine in table}


def begin() -> None:
    """Install the timetable, then fetch public data and refresh, which gives an empty site its sample meanwhile."""
    with try_lock("schedule") as taken:
        if taken:
            _install()
    if not routines()["fetch_public"].needs:
        jobs.start("fetch_public")  # Due or not: a restart is how an operator tries another address.
    start("refresh")
    async_task(use_new_credentials, cluster="fast")


def start(command: str) -> None:
    routines()[command].start()


def _install() -> None:
    """Store the table as django-q schedules, which fire once however many machines watch them."""
    for routine in routines().values():
        if routine.minutes:
            _store(routine.command, routine.minutes)
        else:
            Schedule.objects.filter(name=routine.command).delete()


def _store(command: str, minutes: int) -> None:
    task = {"func": f"{__name__}.start", "args": repr(command), "cluster": "slow"}
    fields = {**task, "schedule_type": Schedule.MINUTES, "minutes": minutes}
    first_run = timezone.now() + timedelta(minutes=2)  # The first refresh has the machine to itself.
    Schedule.objects.update_or_create(name=command, defaults=fields, create_defaults={**fields, "next_run": first_run})
