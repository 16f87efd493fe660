"""Private stars have no public effect: a story runs with and without a private person, and a stranger sees the same."""

import random
import re
from datetime import UTC, datetime, timedelta
from difflib import unified_diff

import pytest
from django.core.cache import caches
from django.core.management import call_command
from django.db import transaction
from django.test import Client
from django.utils import timezone

from accounts.syncing.lookup import find_starrer
from catalog.github.store import KEEP_UNSTARRED, prune_repos
from catalog.models import Readme, Repo, RepoCount, Starrer
from catalog.sample.store import remove_sample
from librarian.fingerprints import readings
from librarian.models import Word
from recommender.versions import registry
from recommender.versions.snapshots import SAMPLE_KEPT_BY
from tests.fixtures.github import run_tasks
from tests.fixtures.github_world import World

SAMPLE = ["django/django", "junegunn/fzf", "pallets/flask"]
OTHERS = [f"clinic/care-{number}" for number in range(18)]
START = datetime(2025, 1, 1, tzinfo=UTC)


class Story:
    """Public events in a seeded order. Between them the private person, if there is one, stars, syncs and saves."""

    def __init__(self, seed, github, tmp_path):
        World.__init__(github)
        self.github, self.file, self.random = github, tmp_path / "stars.csv", random.Random(seed)
        details = {"topics": ["oncology"], "language": "Ada", "description": "Tumour staging"}
        self.repos = [github.repo(name, **details) for name in SAMPLE + OTHERS]
        self.names = {repo.full_name for repo in self.repos}
        self.private = self.person("hermit", 15, private=True)

    def person(self, login, stars, **traits):
        person = self.github.person(login, **traits)
        for number, repo in enumerate(self.random.sample(self.repos, stars)):
            person.star(repo, START + timedelta(number, person.id))
        return person

    def look_up(self):
        person = self.person(f"open-{len(self.github.people)}", 4)
        self.github.fail("search", 403)  # Or its results would list every repo, and leave none to be given away.
        find_starrer(person.login)
        run_tasks()
        self.github.faults.clear()

    def import_names(self):
        self.file.write_text(
            "user,repo\n" + "".join(f"filed,{r.full_name}\n" for r in self.random.sample(self.repos, 5))
        )
        call_command("import_stars", str(self.file))

    def change_github(self):
        for repo in self.repos:
            repo.fields |= {"description": f"Tumour staging {self.random.random()}", "stargazers_count": repo.id}
        moved = self.random.choice(self.repos)
        name = moved.full_name
        self.github.rename_repo(moved, f"{name}-moved")
        self.repos.append(successor := self.github.repo(name, topics=["oncology"]))
        self.private.star(successor, START + timedelta(100))
        self.names.add(moved.full_name)

    def tell(self, in_private):
        events = [self.look_up, self.import_names, self.change_github] * 2
        self.random.shuffle(events)
        for event in events:
            in_private(self.private)
            event()
        in_private(self.private)


def public_view(names):
    caches["local"].clear()
    paths = ["/", "/about", "/u/hermit", "/u/hermit/dossier", "/u/filed", "/u/filed/dossier", "/u/open-1"]
    paths += ["/search?q=oncology", "/search?q=over+100+stars", "/?topic=oncology", "/suggest?q=care"]
    paths += [
        f"/api/v1/{call}" for call in ("shelf/hermit", "shelf/filed", "dossier/filed", "search?q=tumour&limit=99")
    ]
    paths += [f"/r/{name}" for name in sorted(names)] + [f"/api/v1/repos/{name}/similar" for name in SAMPLE]
    pages = {path: Client().get(path, headers={"HX-Request": "true"} if "suggest" in path else {}) for path in paths}
    assert pages["/suggest?q=care"].status_code == pages["/u/filed"].status_code == 200
    seen = {path: re.sub(r"[A-Za-z0-9]{64}", "CSRF", page.text) for path, page in pages.items()}
    return seen | {"words": repr(sorted(Word.objects.values_list("stem", "share")))}


@pytest.mark.parametrize("seed", range(2))
def test_a_stranger_sees_the_same_with_and_without_a_private_person(seed, served, github, sign_in_as, client, tmp_path):
    def sync_and_save(person):
        sign_in_as(person)
        run_tasks()
        client.post("/account/sync/now")
        run_tasks()
        for kind, repo in zip(("saved", "liked", "dismissed"), person.stars, strict=False):
            client.put(f"/api/v1/me/feedback/{kind}/{repo.full_name}")
        assert client.get("/api/v1/me/shelf").json()["stars_used"] >= 15

    views = []
    for in_private in (lambda person: None, sync_and_save):
        with transaction.atomic():
            (story := Story(seed, github, tmp_path)).tell(in_private)
            before_a_refresh = Client().get("/api/v1/search?q=care&limit=99").text
            call_command("refresh")
            views.append(public_view(story.names) | {"before a refresh": before_a_refresh})
            transaction.set_rollback(True)
    without, with_them = (
        [f"{path}: {line}" for path, text in view.items() for line in text.splitlines()] for view in views
    )
    differences = "\n".join(unified_diff(without, with_them, n=0, lineterm=""))
    assert not differences, differences


def test_a_private_persons_topics_are_not_searched_for(github, sign_in_as):
    sign_in_as(github.person("hermit", [github.repo(name, topics=["oncology"]) for name in OTHERS], private=True))
    run_tasks()
    assert not github.asked("search") and not Repo.objects.showable().exists()


def test_an_outage_does_not_show_who_has_a_private_account(github, sign_in_as):
    sign_in_as(github.person("hermit", 1, private=True))
    github.person("stranger", 1, private=True)
    github.fail("", 503)
    assert [Client().get(f"/api/v1/shelf/{login}").status_code for login in ("hermit", "stranger")] == [502, 502]


def test_private_stars_and_feedback_keep_no_repo_on_show(served, github, sign_in_as, client):
    looked_up = github.repo("clinic/looked-up")
    github.person("open", [looked_up])
    find_starrer("open").delete()
    sign_in_as(github.person("hermit", [looked_up, github.repo("django/django")], private=True))
    client.put("/api/v1/me/feedback/saved/junegunn/fzf")
    RepoCount.objects.update(seen_at=timezone.now() - KEEP_UNSTARRED)
    prune_repos()
    remove_sample(SAMPLE_KEPT_BY)
    registry.prune_snapshots()
    assert (Repo.objects.count(), Repo.objects.showable().count()) == (3, 0)
    assert "junegunn/fzf" in client.get("/saved").text


def test_private_stars_do_not_decide_which_readme_is_read_first(db):
    repos = [Repo.objects.create(full_name=name) for name in OTHERS[:2]]
    for repo in repos:
        Readme.objects.create(repo=repo, text="It stages tumours for clinics. " * 5, fetched_at=timezone.now())
    Starrer.objects.create(source="github", login="hermit", private=True).stars.create(repo=repos[1], exact=False)
    assert [due.reading.repo_id for due in readings.due()] == [repo.pk for repo in repos]
