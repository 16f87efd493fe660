"""One run of the crawl. All its state is in the database, so any number of these can work side by side."""

import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from datetime import timedelta

from django.db import IntegrityError
from django.db.models import QuerySet
from django.utils import timezone

from catalog.crawl import people, plan, tasks
from catalog.github import quota
from catalog.github.client import token_owner
from catalog.github.credentials import site_credential
from catalog.github.errors import Forbidden, RateLimited, Unavailable
from catalog.github.leases import Work, lease
from catalog.jobs.progress import Progress
from catalog.models import CrawlTask, Star, StarList, Starrer

NEW_PEOPLE, LEADS = 300, 300  # In one run, so that there is time left to read them in depth.
PEOPLE_PER_LEAD = 100
RETRY, RETRY_FORBIDDEN = timedelta(minutes=10), timedelta(days=1)
FAILURES_IN_A_ROW = 5
LONGEST_WAIT = timedelta(minutes=2)
# A run on a young corpus stops early, so that the first model doesn't wait for it.
YOUNG_STARS, AMPLE_STARS, HURRY_SECONDS = 15_000, 40_000, 300


@dataclass
class Report:
    people: int = 0
    stars: int = 0
    repos: int = 0
    ending: str = "Nothing more is due."
    done: int = 0  # Rows of its queues.
    put_off: int = 0
    last_error: str = ""

    def __str__(self) -> str:
        return f"Found {self.people:,} people, {self.stars:,} stars and the details of {self.repos:,} repos."


class Crawler:
    def __init__(self, minutes: float, progress: Progress) -> None:
        corpus = Star.objects.filter(starrer__in=Starrer.objects.real_corpus())
        self.young = corpus[:YOUNG_STARS].count() < YOUNG_STARS
        self.started = time.monotonic()
        self.deadline = self.started + 60 * minutes
        self.progress = progress
        self.report = Report()
        self.leads = self.failures = 0
        self.planned: set[Callable[[], None]] = set()
        self.chores = deque([self._go_deeper, self._go_deeper, self._read_own_repos, self._read_details])

    def run(self) -> None:
        """Raises a GitHubError if GitHub is down or rejects the token. What was read until then is kept."""
        with suppress(RateLimited):
            self.report.people += people.recruit(filter(None, [token_owner()]), people.room())
            people.adopt_imported()
        while time.monotonic() < self.deadline:
            if self._has_a_head_start():
                self.report.ending = "That is enough for a first model. The next run carries on."
                return
            try:
                quota.check(site_credential().name, "core", people.RESERVE)
                if not (self._read_newest() or self._discover() or self._do_a_chore()):
                    return
            except RateLimited as limit:
                wait = limit.until - timezone.now()
                if wait > LONGEST_WAIT or time.monotonic() + wait.total_seconds() > self.deadline:
                    self.report.ending = f"The crawl's share of the quota is spent until {limit.until:%H:%M} UTC."
                    return
                time.sleep(max(0, wait.total_seconds()))
            self.progress(str(self.report), self.report.stars)
        self.report.ending = "Time is up. The next run carries on."

    def _has_a_head_start(self) -> bool:
        hurry = time.monotonic() - self.started > HURRY_SECONDS
        return self.young and self.report.stars >= (YOUNG_STARS if hurry else AMPLE_STARS)

    def _replan(self, planner: Callable[[], None]) -> None:
        """Run a planner, unless nobody's newest stars have been read since it last ran."""
        if planner not in self.planned:
            planner()
            self.planned.add(planner)

    def _read_newest(self) -> bool:
        if read := self._work(people.due().filter(pages_read=0), self._visit):
            self.planned.clear()
        return read

    def _go_deeper(self) -> bool:
        return self._work(people.due(), self._visit)

    def _read_own_repos(self) -> bool:
        return self._work(tasks.due(CrawlTask.Kind.OWN_REPOS).filter(starrer__private=False), tasks.run)

    def _read_details(self) -> bool:
        self._replan(plan.plan_details)
        return self._work(tasks.due(CrawlTask.Kind.DETAILS), self._fetch_details)

    def _discover(self) -> bool:
        if self.leads >= LEADS or self.report.people >= NEW_PEOPLE or not people.room():
            return False
        self._replan(plan.plan_discovery)
        leads = tasks.due(*tasks.DISCOVERY).exclude(starrer__private=True)
        return self._work(leads, self._follow_lead)

    def _do_a_chore(self) -> bool:
        for _ in range(len(self.chores)):
            self.chores.rotate(-1)
            if self.chores[-1]():
                return True
        return False

    def _visit(self, star_list: StarList) -> None:
        self.report.stars += people.visit(star_list)

    def _follow_lead(self, task: CrawlTask) -> None:
        self.leads += 1
        self.report.people += people.recruit(tasks.run(task), min(PEOPLE_PER_LEAD, people.room()))

    def _fetch_details(self, task: CrawlTask) -> None:
        tasks.run(task)
        self.report.repos += 1

    def _work(self, queue: QuerySet[Work], action: Callable[[Work], object]) -> bool:
        """Take one row from the queue, and say whether there was one. If it fails, it is put off."""
        with lease(queue) as row:
            if row is None:
                return False
            later = queue.model.objects.filter(pk=row.pk)
            try:
                with suppress(IntegrityError):  # Its person or repo was deleted meanwhile.
                    action(row)
                self.failures, self.report.done = 0, self.report.done + 1
            except RateLimited as limit:
                later.update(due_at=limit.until)
            except Forbidden as error:
                self.report.put_off, self.report.last_error = self.report.put_off + 1, str(error)
                later.update(due_at=timezone.now() + RETRY_FORBIDDEN)
            except Unavailable as error:
                self.report.put_off, self.report.last_error = self.report.put_off + 1, str(error)
                later.update(due_at=timezone.now() + RETRY)
                self.failures += getattr(row, "kind", None) != CrawlTask.Kind.ARCHIVE
                if self.failures >= FAILURES_IN_A_ROW:
                    raise
        return True
