"""The crawl as separate processes."""

import os
import subprocess
import sys
import time
from collections import Counter
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.utils import timezone

from catalog.github import client
from catalog.models import CrawlTask, Star, StarList

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def start_crawl(github, token_owner, settings):
    repos = [github.repo(f"a/tool-{number}") for number in range(130)]
    token_owner.star(repos[0])
    token_owner.following = [github.person(f"reader-{number}", repos) for number in range(6)]
    client.token_owner()
    server = os.environ["DATABASE_URL"]
    environment = os.environ | {
        "DATABASE_URL": urlsplit(server)._replace(path="/" + connection.settings_dict["NAME"]).geturl(),
        "DJANGO_SETTINGS_MODULE": "unstarred_site.settings",
        "GITHUB_API_URL": github.url,
        "GITHUB_TOKEN": settings.GITHUB_TOKEN,
    }
    code = (
        "import django; django.setup(); from catalog.crawl import job, plan; plan.SHOWN = plan.LEADS = 2; job.crawl(2)"
    )
    started = []

    def start_crawl():
        started.append(subprocess.Popen([sys.executable, "-c", code], env=environment))
        return started[-1]

    yield start_crawl
    for process in started:
        process.kill()
        process.wait()


def requests(github):
    return Counter((call.path, call.query.get("page")) for call in github.calls)


def test_two_workers_share_a_crawl_and_ask_for_nothing_twice(github, start_crawl):
    assert [worker.wait(120) for worker in [start_crawl(), start_crawl()]] == [0, 0]
    assert Star.objects.count() == 1 + 6 * 130
    assert set(requests(github).values()) == {1}


def test_a_killed_crawl_resumes_with_nothing_lost_or_doubled(github, start_crawl):
    worker = start_crawl()
    while len(github.asked("page=2")) < 2 and worker.poll() is None:
        time.sleep(0.01)
    worker.kill()
    assert worker.wait() == -9
    for work in (StarList, CrawlTask):
        work.objects.update(leased_until=timezone.now())  # As if their time had run out.
    assert start_crawl().wait(120) == 0
    assert Star.objects.count() == 1 + 6 * 130
    assert requests(github).total() <= len(requests(github)) + 1  # Only the request in flight is made again.
