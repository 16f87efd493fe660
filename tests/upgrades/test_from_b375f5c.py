"""What b375f5c stored opens whole. That commit's code writes it, and today's is reached by commands and HTTP alone."""

import json
import re
import shutil
import subprocess
import threading
from dataclasses import replace
from pathlib import Path
from statistics import mean
from types import SimpleNamespace

import pytest

from tests.fixtures.claude import KEY, Claude
from tests.fixtures.claude_replies import Reply, call
from tests.upgrades.homes import CHECKOUT, Home, wait_for
from tests.upgrades.world import GitHubWithLoginHint, populate

RELEASE = "b375f5c"
RETIRED, SERVED = 1, 2
ANSWER, PORTRAIT = "These manage files in a terminal.", "You like small tools that stay out of the way."


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    """A home and a backup that the release has written, and its notes of what it answered."""
    folder = tmp_path_factory.mktemp("upgrade")
    subprocess.run(["git", "archive", "--output", folder / "code.zip", RELEASE], cwd=CHECKOUT, check=True)
    shutil.unpack_archive(folder / "code.zip", folder / "code")
    with GitHubWithLoginHint() as github, Claude() as claude:
        populate(github, folder)
        threading.Thread(target=claude.serve_forever, args=[0.01], daemon=True).start()
        claude.play(call("search", text="terminal file manager"), Reply(ANSWER), Reply(PORTRAIT))
        home = Home(folder / "home", github.url, code=folder / "code")
        home.python(Path(__file__).with_name("use_b375f5c.py"), ANTHROPIC_API_KEY=KEY, ANTHROPIC_BASE_URL=claude.url)
        claude.shutdown()
        notes = json.loads((folder / "notes.json").read_text())
        yield SimpleNamespace(home=home, backup=folder / "backup.zip", github=github, **notes)


@pytest.fixture(scope="module", params=["home", "backup"])
def upgraded(request, released):
    """Today's site on either, with its first answers, which are taken before any test can change them."""
    home = replace(released.home, code=CHECKOUT)
    if request.param == "backup":
        home = replace(home, folder=home.folder.with_name("restored"))
        home.run("restore", released.backup)
    with home.browsing() as client:

        def get(path, headers=None):
            response = client.get(path, headers=headers)
            assert response.status_code == 200, response.text
            return response

        people = released.people.items()
        yield SimpleNamespace(
            home=home,
            client=client,
            get=get,
            work=home.waiting_work(),
            exports={login: get("/account/export", cookie(each["session"])).json() for login, each in people},
            own_shelves={login: get("/api/v1/me/shelf", bearer(each["token"])).json() for login, each in people},
            shelves={login: get(f"/api/v1/shelf/{login}").json() for login in released.shelves},
        )


def cookie(session):
    csrf = "x" * 32
    return {"Cookie": f"sessionid={session}; csrftoken={csrf}", "X-CSRFToken": csrf}


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def names(repos):
    return {repo["full_name"] for repo in repos}


def by_name(export):
    """With its lists of repos sorted, since rows of one moment come in no fixed order."""
    if isinstance(export, dict):
        return {key: by_name(value) for key, value in export.items()}
    if isinstance(export, list) and all(isinstance(row, dict) and "full_name" in row for row in export):
        return sorted(export, key=lambda row: row["full_name"])
    return export


def as_far_as(old, new):
    """`new` without the fields that have been added since."""
    if isinstance(old, dict) and isinstance(new, dict):
        return {key: as_far_as(old[key], value) for key, value in new.items() if key in old}
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [as_far_as(*pair) for pair in zip(old, new, strict=True)]
    return new


def test_the_release_stored_something_of_every_kind(released):
    public, private = (released.people[login]["export"] for login in ("public-person", "private-person"))
    assert [section for section, content in public.items() if not content] == ["reports"]
    assert (len(public["stars"]), len(public["feedback"]), len(public["feed"]["entries"])) == (20, 4, 10)
    assert (public["conversations"][0]["turns"][0]["answer"], public["portrait"]["text"]) == (ANSWER, PORTRAIT)
    assert (private["account"]["stars_are_private"], len(private["stars"])) == (True, 16)


def test_old_sessions_export_all_that_they_did_before(released, upgraded):
    for login, person in released.people.items():
        old, new = by_name(person["export"]), by_name(upgraded.exports[login])
        assert as_far_as(old, new) == old


def test_the_old_version_serves_much_the_same_shelves_from_the_same_stars(released, upgraded):
    pairs = [(shelf, upgraded.shelves[login]) for login, shelf in released.shelves.items()]
    pairs += [(person["shelf"], upgraded.own_shelves[login]) for login, person in released.people.items()]
    for old, new in pairs:
        assert (new["model_version"], new["stars_used"], len(new["results"])) == (SERVED, old["stars_used"], 24)
    kept = [len(names(old["results"]) & names(new["results"])) / 24 for old, new in pairs]
    from_stars, with_feedback = kept[: len(released.shelves)], kept[len(released.shelves) :]
    assert mean(from_stars) >= 0.85 and min(from_stars) >= 0.7, kept
    # A like now raises its relatives by subject, not by the towers, which reorders a shelf whatever its version.
    assert mean(with_feedback) >= 0.5, kept


def test_feedback_and_mutes_still_keep_repos_off_the_shelf(released, upgraded):
    for login, person in released.people.items():
        shown = names(upgraded.own_shelves[login]["results"])
        dismissed = names(each for each in person["export"]["feedback"] if each["kind"] == "dismissed")
        [muted] = [each["name"] for each in person["export"]["mutes"] if each["kind"] == "owner"]
        assert dismissed and not dismissed & shown
        assert muted not in {name.partition("/")[0] for name in shown}


def test_the_conversation_the_portrait_and_the_feed_are_shown(released, upgraded):
    person = released.people["public-person"]
    session = cookie(person["session"])
    conversation = re.search(r"/librarian/[0-9a-f-]{36}", upgraded.get("/librarian", session).text)[0]
    page = upgraded.get(conversation, session).text
    assert ANSWER in page and re.search(r'data-repo="[^"]+/terminal-', page)
    assert PORTRAIT in upgraded.get("/dossier", session).text
    feed = upgraded.get(person["feed"]).text
    assert all(f"<title>{name}</title>" in feed for name in names(person["export"]["feed"]["entries"]))


def test_search_finds_the_imported_repos(upgraded):
    found = upgraded.get("/api/v1/search?q=game+engine&limit=5").json()["results"]
    assert [repo["topics"] for repo in found] == [["games"]] * 5


def test_the_removed_stay_out_and_the_private_stay_private(upgraded):
    assert upgraded.client.get("/api/v1/shelf/reader-1").status_code == 410
    assert upgraded.client.get("/api/v1/shelf/private-person").status_code == 404


def test_the_operator_is_still_signed_in_and_sees_both_versions_and_no_other(released, upgraded):
    page = upgraded.get("/admin/recommender/modelversion/", cookie(released.operator)).text
    rows = re.findall(r'>Version (\d+)</a>.*?"field-status">(\w+)', page)
    assert rows == [(str(SERVED), "Served"), (str(RETIRED), "Retired")]


def test_schedules_name_functions_that_exist(upgraded):
    assert {"crawl", "fingerprint", "refresh", "sync", "tidy"} <= set(upgraded.work["schedules"])
    assert all(upgraded.work["schedules"].values())


@pytest.mark.parametrize("upgraded", ["home"], indirect=True, scope="module")  # A backup leaves the queue out.
def test_queued_tasks_name_functions_that_exist(upgraded):
    assert len(upgraded.work["tasks"]) >= 5
    assert not [task for task, resolves in upgraded.work["tasks"] if not resolves]


def test_a_stored_github_token_still_reads_private_stars(released, upgraded):
    github, session = released.github, cookie(released.people["private-person"]["session"])
    github.people["private-person"].star(new := github.repo(f"lone/since-{upgraded.home.folder.name}"))
    assert not upgraded.client.post("/account/sync/now", headers=session).is_error
    with upgraded.home.running("work", "fast") as workers:
        wait_for(lambda: new.full_name in names(upgraded.get("/account/export", session).json()["stars"]), workers)


@pytest.mark.parametrize("upgraded", ["home"], indirect=True, scope="module")
def test_the_retired_version_can_be_served_again(upgraded):
    assert f"Version {RETIRED} serves" in upgraded.home.run("refresh", "--serve", RETIRED)
