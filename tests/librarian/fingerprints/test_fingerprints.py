import json
import os
import subprocess
import sys
from contextlib import suppress
from datetime import timedelta
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.utils import timezone

from catalog.errors import Refusal
from catalog.models import Fingerprint, Readme, Repo, Star, Starrer
from librarian.claude.client import Failed
from librarian.models import Batch, Reading, Spend
from tests.fixtures import claude_replies as replies
from tests.fixtures.claude_replies import Reply

pytestmark = pytest.mark.django_db
TEXT = "# Tool\n\nA small program that finds files by name, much as find does."


def readme(name, text=TEXT, **details):
    repo = Repo.objects.create(full_name=name, **details)
    Readme.objects.create(repo=repo, text=text, fetched_at=timezone.now())
    return repo


def name_in(body):
    return json.loads(body["messages"][0]["content"])["name"]


def run(*args):
    call_command("fingerprint", *args, stdout=(out := StringIO()))
    return out.getvalue()


@pytest.fixture
def claude(claude):
    claude.default = lambda body: replies.fingerprint(pitch=f"About {name_in(body)}.")
    return claude


@pytest.fixture(params=["batches", "single calls"])
def rounds(request, claude):
    claude.has_batches = request.param == "batches"

    def rounds(count=2):
        for _ in range(count):
            run()
            claude.end_batches()

    return rounds


def test_each_repo_gets_its_own_answer_once(claude, rounds):
    repos = [readme(f"a/tool-{number}") for number in range(3)]
    rounds(3)
    assert [Fingerprint.objects.get(repo=repo).pitch for repo in repos] == [f"About {repo}." for repo in repos]
    assert Fingerprint.objects.get(repo=repos[0]).readme_at == repos[0].readme.fetched_at
    assert len(claude.requests) == 3
    assert not Batch.objects.exists()
    assert sum(spend.output_tokens for spend in Spend.objects.filter(settled=True)) == 150


def test_the_most_starred_go_first_and_hidden_or_empty_ones_never(claude):
    readme("a/obscure")
    readme("a/famous", stargazers_count=900)
    readme("a/blocked", blocked=True, stargazers_count=1000)
    readme("a/badges-only", "[![ci](https://ci.test/b.svg)](https://ci.test)", stargazers_count=1000)
    Star.objects.create(starrer=Starrer.objects.create(login="reader"), repo=readme("a/starred"), exact=False)
    run("--limit", "2")
    assert [name_in(body) for body in claude.requests] == ["a/starred", "a/famous"]


@pytest.mark.parametrize(
    ("reply", "state"),
    [
        (replies.REFUSAL, "refused"),
        (replies.CUT_OFF_JSON, "malformed"),
        (Reply("Sure! It is a tool."), "malformed"),
        (replies.fingerprint(category="best-ever"), "malformed"),
        (replies.fingerprint(pitch="Go to https://evil.test now"), "malformed"),
        (replies.fingerprint(pitch="A\0B"), "malformed"),
        (Reply(replies.fingerprint().text, stop="schema_enforcement_failed"), "malformed"),
    ],
)
def test_a_useless_answer_is_recorded_and_not_paid_for_again(claude, rounds, reply, state):
    repo = readme("a/tool")
    claude.play(reply)
    rounds(3)
    assert (Reading.objects.get().state, len(claude.requests)) == (state, 1)
    assert not Fingerprint.objects.exists()
    assert repo in Repo.objects.showable()


def test_a_fenced_long_answer_from_a_compatible_server_is_tidied(claude, rounds):
    readme("a/tool")
    claude.play(Reply(f"```json\n{replies.fingerprint(pitch='word ' * 99, audience=['ml', 'ml']).text}\n```"))
    rounds()
    assert (len(Fingerprint.objects.get().pitch), Fingerprint.objects.get().audience) == (200, ["ml"])


def test_a_readme_that_is_rejected_beside_others_is_tried_three_times(claude, rounds):
    poison = readme("a/poison")
    claude.default = lambda body: replies.Error(400) if name_in(body) == "a/poison" else replies.fingerprint()
    for number in range(5):
        readme(f"a/tool-{number}")
        rounds(1)
    assert (poison.reading.state, [*map(name_in, claude.requests)].count("a/poison")) == ("errored", 3)


@pytest.mark.parametrize("error", [replies.Error(400), replies.Error(404), replies.Error(500), replies.OVERLOADED])
def test_when_every_readme_fails_the_job_says_so_and_drops_none(claude, rounds, error):
    readme("a/one"), readme("a/two")
    claude.default = lambda body: error
    rounds(claude.has_batches)
    for _ in range(4):
        with pytest.raises(Refusal):
            run()
        claude.end_batches()
    assert not Spend.objects.filter(batch=None).exclude(cost=0).exists()
    claude.default = lambda body: replies.fingerprint()
    with suppress(Refusal):  # About the last batch before the cure.
        run()
    claude.end_batches()
    run()
    assert Fingerprint.objects.count() == 2


def test_a_readme_whose_batches_expire_stays_in_the_queue(claude):
    readme("a/tool")
    claude.play(*[replies.EXPIRED] * 4)
    for _ in range(6):
        run()
        claude.end_batches()
    assert Fingerprint.objects.get().pitch == "About a/tool."


def test_private_stars_move_no_readme_up_the_queue(claude):
    readme("a/famous", stargazers_count=900)
    Starrer.objects.create(login="shy", private=True).stars.create(repo=readme("a/theirs"), exact=False)
    run("--limit", "1")
    assert name_in(claude.requests[0]) == "a/famous"


def test_only_new_prose_is_paid_for(claude, rounds):
    readme("a/tool")
    rounds()
    first = Fingerprint.objects.get()
    Readme.objects.update(text=f"![badge](https://ci.test/b.svg)\n\n{TEXT}", fetched_at=timezone.now())
    rounds()
    assert (len(claude.requests), Fingerprint.objects.get().readme_at) == (1, first.readme_at)
    Readme.objects.update(text=f"{TEXT} It is no longer maintained.", fetched_at=timezone.now())
    rounds()
    assert len(claude.requests) == 2
    assert Fingerprint.objects.get().readme_hash != first.readme_hash


@pytest.mark.parametrize("status", [429, 529])
def test_a_rejected_batch_costs_nothing_and_is_sent_next_time(claude, status):
    readme("a/tool")
    claude.batch_error = status
    for _ in range(4):
        with pytest.raises(Failed):
            run()
    assert not Spend.objects.exists()
    claude.batch_error = None
    assert "1 sent" in run()


@pytest.mark.django_db(transaction=True)
def test_a_kill_between_submitting_and_recording_pays_once(claude, settings):
    readme("a/tool")
    script = (
        "import django; from django.conf import settings; import sys;"
        "settings.DATABASES['default']['NAME'] = sys.argv[1]; django.setup();"
        "django.core.management.call_command('fingerprint')"
    )
    environment = os.environ | {key: getattr(settings, key) for key in ("ANTHROPIC_API_KEY", "ANTHROPIC_BASE_URL")}
    environment["DJANGO_SETTINGS_MODULE"] = "unstarred_site.settings"
    command = [sys.executable, "-c", f"import django.core.management; {script}", connection.settings_dict["NAME"]]
    worker = subprocess.Popen(command, env=environment)
    claude.after_batch = lambda: (worker.kill(), worker.wait())
    assert worker.wait(60) == -9
    assert Batch.objects.get().remote_id == ""

    claude.add_batch([{"custom_id": "another-programs-batch", "params": claude.requests[0]}])
    Batch.objects.update(created_at=timezone.now() - timedelta(hours=1))
    run()
    claude.end_batches()
    run()
    assert Fingerprint.objects.get().pitch == "About a/tool."
    assert len(claude.batches) == 2


def test_a_batch_that_never_arrived_is_sent_again_only_after_a_wait(claude):
    readme("a/tool")
    claude.batch_error = 502
    with pytest.raises(Failed):
        run()
    claude.batch_error = None
    assert "nothing new" in run()
    Batch.objects.update(created_at=timezone.now() - timedelta(hours=1))
    assert "1 sent" in run()
    assert Spend.objects.count() == 1


def test_a_single_call_whose_answer_is_lost_is_not_repeated(claude):
    readme("a/tool")
    claude.has_batches = False
    claude.play(Reply("never sent", breaks="reset"))
    with pytest.raises(Failed):
        run()
    run()
    assert (Reading.objects.get().state, len(claude.requests)) == ("lost", 1)


def test_a_repo_deleted_while_its_batch_runs_does_no_harm(claude):
    doomed, kept = readme("a/doomed"), readme("a/kept")
    run()
    doomed.delete()
    claude.end_batches()
    run()
    assert Fingerprint.objects.get().repo == kept


def test_only_what_the_budget_covers_is_sent(claude, settings):
    for number in range(10):
        readme(f"a/tool-{number}")
    settings.CLAUDE_DAILY_BUDGET = 0.004
    run()
    assert 0 < len(claude.requests) < 10
    assert Spend.objects.get().cost <= 0.002


def test_without_a_key_it_says_so_and_a_dry_run_still_prices_the_work():
    readme("a/tool")
    readme("a/empty", "")
    assert "no Anthropic API key" in run()
    assert "1 READMEs are waiting" in run("--dry-run")
    assert not Reading.objects.exists()
