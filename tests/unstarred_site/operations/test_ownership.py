"""We touch only what is ours."""

import os
import shutil
import subprocess
from pathlib import Path
from uuid import uuid4
from zipfile import ZipFile

import psycopg
import pytest
from django.core.management import call_command
from django.db import connection
from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from catalog.errors import Refusal
from recommender.models import ModelVersion
from recommender.versions import registry, storage
from tests.fixtures.files import age, files_in, snapshot_of, stored
from unstarred_site import embedded
from unstarred_site.operations import schema

FOLDERS = [
    "",
    "versions",
    "snapshots",
    "photos/2026",
    f"unstarred-{'0' * 16}/versions",
    f"unstarred-{'0' * 16}/snapshots",
]
NAMES = ["notes.txt", f"{'a' * 32}.safetensors", "model.safetensors"]
STORE = """
from recommender.versions import storage
from recommender.models import ModelVersion
storage.store(row := ModelVersion(), lambda path: path.write_bytes(b"weights"))
row.save()
"""
CLEAR_OUT = """
import os, pathlib
from recommender.versions import registry, snapshots
from recommender.versions import storage
from recommender.models import ModelVersion
print(storage.fetch(ModelVersion.objects.get()).read_text())
ModelVersion.objects.all().delete()
for path in pathlib.Path(os.environ["UNSTARRED_MODELS"]).rglob("*"):
    os.utime(path, (0, 0))
registry.prune_snapshots()
"""


def sql(statement):
    with connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


@pytest.mark.django_db(transaction=True)
def test_whatever_else_is_in_the_folder_or_the_database_is_never_packed_changed_or_deleted(models_folder, tmp_path):
    version = stored(ModelVersion(status="served"))
    sql("CREATE TABLE catalog_orders AS SELECT 'not ours' AS item; CREATE SCHEMA shop; CREATE TABLE shop.till (n int)")

    @hypothesis_settings(max_examples=4, derandomize=True, deadline=None, phases=["generate"])
    @given(
        st.sets(st.tuples(st.sampled_from(FOLDERS), st.sampled_from(NAMES)), min_size=6),
        st.permutations(["refresh", "tidy", "restore"]),
    )
    def check(places, steps):
        theirs = [models_folder / folder / name for folder, name in places]
        for path in theirs:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("not ours")
        snapshot_of(version)
        age(models_folder)
        call_command("backup", saved := tmp_path / f"{uuid4()}.zip")
        actions = {
            "refresh": registry.prune_snapshots,
            "tidy": lambda: call_command("tidy"),
            "restore": lambda: call_command("restore", saved, "--replace"),
        }
        for step in steps:
            actions[step]()
            assert {path.read_text() for path in theirs} == {"not ours"}
        with ZipFile(saved) as archive:
            packed = b"".join(map(archive.read, archive.namelist()))
        assert b"not ours" not in packed and b"shop" not in packed
        assert sql("SELECT item, (SELECT count(*) FROM shop.till) FROM catalog_orders") == [("not ours", 0)]
        assert storage.fetch(ModelVersion.objects.get()).read_bytes() == b"weights"

    try:
        check()
        sql("CREATE VIEW shop.repos AS TABLE catalog_repo")
        with pytest.raises(Refusal, match=r"view shop\.repos depends on"):
            call_command("restore", next(tmp_path.glob("*.zip")), "--replace")
    finally:
        sql("DROP TABLE IF EXISTS catalog_orders; DROP SCHEMA shop CASCADE; DROP TABLE IF EXISTS unstarred_withdrawals")


def test_our_own_abandoned_files_go_but_nothing_else_among_the_local_copies(db, models_folder, settings, tmp_path):
    settings.HOME = tmp_path
    kept = stored(ModelVersion())
    stored(ModelVersion()).delete()
    for name in ("letter.txt", f"{'a' * 32}.safetensors"):
        (tmp_path / "copies" / name).touch()
    age(tmp_path)
    call_command("tidy")
    assert set(files_in(tmp_path)) == {Path(kept.file.path), tmp_path / "copies/letter.txt"}


@pytest.mark.parametrize(
    ("theirs", "command"),
    [
        ("CREATE TABLE orders (n int)", ["tidy"]),
        ("CREATE SCHEMA shop; CREATE TABLE shop.orders (n int)", ["restore", "any.zip", "--replace"]),
        ("CREATE TABLE django_migrations AS SELECT 1 id, 'catalog' app, '0001' AS name, now() applied", ["migrate"]),
    ],
)
def test_another_applications_database_is_refused(unstarred, new_database, theirs, command):
    with psycopg.connect(url := new_database(), autocommit=True) as database:
        database.execute(theirs)
        assert "another application is using" in unstarred(*command, DATABASE_URL=url).stderr
        assert database.execute("SELECT count(*) FROM pg_stat_user_tables").fetchone() == (1,)


def test_a_database_whose_first_migrations_were_cut_short_is_still_ours(unstarred, new_database):
    url = new_database()
    assert unstarred("migrate", "auth", DATABASE_URL=url).returncode == 0
    assert unstarred("showmigrations", DATABASE_URL=url).returncode == 0


@pytest.mark.django_db(transaction=True)
def test_a_restored_site_shares_the_folder_and_a_new_home_is_kept_out_of_its_database(
    models_folder, unstarred, new_database, tmp_path
):
    stored(ModelVersion())
    call_command("backup", tmp_path / "saved.zip")
    first = files_in(models_folder)
    second = {"DATABASE_URL": new_database(), "UNSTARRED_MODELS": str(models_folder)}
    assert unstarred("restore", "saved.zip", **second).returncode == 0
    assert unstarred("shell", "-v0", "-c", CLEAR_OUT, **second).stdout == "weights\n"
    assert files_in(models_folder) == first

    (tmp_path / "stars.csv").write_text("user,repo\nsimulated-1,a/b\n")
    stranger = unstarred("import_stars", "stars.csv", UNSTARRED_HOME=str(tmp_path / "timing"), **second)
    assert stranger.returncode == 1 and "in use with another secret key" in stranger.stderr


def test_a_copy_of_a_running_home_has_a_server_and_model_files_of_its_own(unstarred, tmp_path):
    (home := tmp_path / "home").mkdir()
    (server := embedded.Server(home)).create(durable=False)
    shared = {"DATABASE_URL": "", "UNSTARRED_MODELS": str(tmp_path / "shared")}
    with embedded.database(home) as url, psycopg.connect(url, autocommit=True) as original:
        assert unstarred("shell", "-c", STORE, **shared).returncode == 0
        original.execute("CHECKPOINT")
        pid, first = server.pid(), files_in(tmp_path / "shared")
        subprocess.run(["cp", "-a", home, tmp_path / "copy"], check=True)
        result = unstarred("shell", "-v0", "-c", CLEAR_OUT, UNSTARRED_HOME=str(tmp_path / "copy"), **shared)
        assert result.stdout == "weights\n", result.stderr
        assert server.pid() == pid
        assert original.execute("SELECT count(*) FROM recommender_modelversion").fetchone() == (1,)
    assert files_in(tmp_path / "shared") == first


@pytest.mark.parametrize("in_home", [True, False])
def test_files_from_before_sites_had_folders_are_taken_over(db, models_folder, settings, in_home, capsys):
    settings.HOME = models_folder.parent if in_home else settings.HOME
    version = stored(ModelVersion())
    (old := models_folder / "versions" / Path(version.file.name).name).parent.mkdir()
    shutil.move(version.file.path, old)
    ModelVersion.objects.update(file=os.path.relpath(old, models_folder))
    schema.prepare()
    assert storage.fetch(ModelVersion.objects.get()) == Path(version.file.path)
    assert old.exists() == (old.name in capsys.readouterr().err) == (not in_home)
