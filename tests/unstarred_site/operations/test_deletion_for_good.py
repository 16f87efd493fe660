"""A removal or a deletion holds through a restore, and reaches every file."""

import shutil
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection
from django.utils import timezone
from django_q.models import Task
from safetensors.numpy import load

from accounts import deletion
from accounts.models import Account
from catalog.github import starrers
from catalog.jobs.progress import no_progress
from catalog.models import Job, Removal, Repo, Star, Starrer
from recommender import serving
from recommender.models import Snapshot
from recommender.versions import registry, training
from tests.fixtures.files import files_in
from unstarred_site import embedded
from unstarred_site.operations import schema

pytestmark = pytest.mark.django_db(transaction=True)
LEAVE = """
from django.core.management import call_command
from django.contrib.auth.models import User
from django.db import connection
from accounts import deletion
from accounts.models import Account
from catalog.models import Starrer
Starrer.objects.create(source="github", github_id=1, login="who-stays")
leaver = Starrer.objects.create(source="github", github_id=2, login="who-leaves")
user = Account.objects.create(user=User.objects.create(username="github:2"), starrer=leaver).user
connection.cursor().execute("ANALYZE; CHECKPOINT")
deletion.delete_account(user, keep_out=False)
call_command("tidy")
"""


def person(login, github_id=None):
    starrer = Starrer.objects.create(source="github" if github_id else "imported", login=login, github_id=github_id)
    Star.objects.create(starrer=starrer, repo=Repo.objects.get_or_create(full_name="a/b")[0], exact=False)
    return starrer


def signed_in(starrer):
    return Account.objects.create(
        user=User.objects.create(username=f"github:{starrer.github_id}"), starrer=starrer
    ).user


def logins():
    return set(Starrer.objects.public().values_list("login", flat=True))


def test_what_people_took_back_since_a_backup_stays_taken_back(models_folder, tmp_path):
    names = ["stays", "removed", "renamed", "deleted", "joined-later", "hid", "came-back"]
    people = {login: person(login, number) for number, login in enumerate(names, 1)}
    person("removed"), person("renamed"), person("joined-later"), signed_in(people["stays"])
    deletion.delete_account(signed_in(people["came-back"]), keep_out=False)
    signed_in(person("came-back", 7))
    user = signed_in(people["deleted"])
    call_command("backup", tmp_path / "saved.zip")

    Starrer.objects.filter(login="renamed").update(login="new-name")
    call_command("remove_login", "removed", "new-name")
    deletion.delete_account(user, keep_out=False)
    deletion.delete_account(signed_in(people["joined-later"]), keep_out=False)
    starrers.set_private(people["hid"], True)
    for _ in range(2):
        call_command("restore", tmp_path / "saved.zip", "--replace")
        assert logins() == {"stays", "came-back"}
        assert set(User.objects.values_list("username", flat=True)) == {"github:1", "github:7"}
        assert set(Removal.objects.values_list("login", "github_id")) == {("removed", 2), ("new-name", 3)}


def test_a_removal_outlasts_a_restore_that_is_killed_halfway(models_folder, tmp_path, monkeypatch):
    person("removed")
    call_command("backup", tmp_path / "saved.zip")
    call_command("remove_login", "removed")
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr("unstarred_site.environment.store_secret_key", lambda key: 1 / 0)
        call_command("restore", tmp_path / "saved.zip", "--replace")
    schema.prepare()  # As every command does.
    assert logins() == set()


@pytest.mark.parametrize("then", [lambda: training.refresh(no_progress), lambda: call_command("tidy")])
def test_no_snapshot_keeps_somebody_removed(trained, imported, tmp_path, then):
    before = Snapshot.objects.current()
    call_command("remove_login", imported[0].login)
    training.refresh(no_progress)
    call_command("backup", tmp_path / "saved.zip")
    with ZipFile(tmp_path / "saved.zip") as archive:
        packed = [load(archive.read(name)) for name in archive.namelist() if "snapshots/" in name]
    assert [len(arrays["snapshot.volume"]) for arrays in packed] == [len(imported) - 1]
    then()
    assert not before.file.storage.exists(before.file.name)
    assert before.vector_table not in connection.introspection.table_names()
    registry.discard(Snapshot.objects.all())


def test_a_restored_site_serves_a_snapshot_without_them(trained, imported, tmp_path, request):
    shared = trained.file.storage.location  # A restore would clear other tests' models out of it.
    shutil.copytree(shared, request.getfixturevalue("models_folder"))
    call_command("backup", tmp_path / "saved.zip")
    call_command("remove_login", imported[0].login)
    call_command("restore", tmp_path / "saved.zip", "--replace")
    assert len(serving.current.served().snapshot.volume) == Snapshot.objects.get().people == len(imported) - 1
    registry.discard(Snapshot.objects.all())


def test_tidy_takes_their_login_out_of_logs_results_and_the_cache(settings, tmp_path):
    settings.HOME, now = tmp_path, timezone.now()
    (tmp_path / "logs").mkdir()
    (log := tmp_path / "logs/web.log.1").write_bytes(b"\xff Gone: /u/Leaver\r\nGone: /u/removed\n/u/leaver-2\n")
    Task.objects.create(id="1", started=now, stopped=now, success=False, result="/users/leaver/starred: 502")
    Job.objects.create(name="crawl", state="failed", error="GitHub refused removed.")
    cache.set("lookup:removed", True, -1)
    deletion.delete_account(signed_in(person("leaver", 1)), keep_out=False)
    call_command("remove_login", "removed")
    call_command("tidy")
    assert log.read_bytes() == b"\xff Gone: /u/******\r\nGone: /u/*******\n/u/leaver-2\n"
    assert not Task.objects.exists()
    assert Job.objects.get(name="crawl").error == "GitHub refused *******."
    with connection.cursor() as cursor:
        cursor.execute("SELECT FROM cache WHERE cache_key LIKE '%removed'")
        assert not cursor.rowcount


def test_after_tidy_no_file_in_the_home_has_a_deleted_login(unstarred, tmp_path):
    (home := tmp_path / "home").mkdir()
    embedded.Server(home).create(durable=False)
    result = unstarred("shell", "-c", LEAVE, DATABASE_URL="")
    assert result.returncode == 0, result.stderr
    files = files_in(home)
    assert any(b"who-stays" in content for content in files.values())
    assert [path for path, content in files.items() if b"who-leaves" in content] == []
