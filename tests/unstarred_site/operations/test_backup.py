import stat
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest
from django.core.management import call_command

from catalog.errors import Refusal
from catalog.models import Repo
from recommender.models import ModelVersion
from tests.fixtures.files import stored

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def saved(tmp_path, models_folder):
    Repo.objects.create(full_name="a/b", description="星\n\\.\n'; COMMIT")
    stored(ModelVersion(status="served"), b"\0\1")
    call_command("backup", tmp_path / "saved.zip")
    return tmp_path / "saved.zip"


def descriptions(url):
    with psycopg.connect(url) as database:
        return database.execute("SELECT description FROM catalog_repo").fetchall()


def test_a_backup_restores_elsewhere_and_replaces_data_only_whole_and_on_request(
    saved, unstarred, new_database, tmp_path, settings
):
    url = new_database()
    assert unstarred("restore", saved, DATABASE_URL=url).returncode == 0
    original = [("星\n\\.\n'; COMMIT",)]
    assert descriptions(url) == original
    assert [file.read_bytes() for file in tmp_path.glob("home/models/*/versions/*")] == [b"\0\1"]
    assert (tmp_path / "home/secret_key").read_text() == settings.SECRET_KEY

    with psycopg.connect(url) as database:
        database.execute("UPDATE catalog_repo SET description = 'newer'")
    assert "--replace" in unstarred("restore", saved, DATABASE_URL=url).stderr
    with ZipFile(saved) as good, ZipFile(tmp_path / "bad.zip", "w") as bad:
        bad.writestr("secret_key", "other")
        bad.writestr("database.sql", good.read("database.sql") + b"SELECT 1 / 0;")
    assert "division by zero" in unstarred("restore", tmp_path / "bad.zip", "--replace", DATABASE_URL=url).stderr
    assert descriptions(url) == [("newer",)]
    assert (tmp_path / "home/secret_key").read_text() == settings.SECRET_KEY

    assert unstarred("restore", saved, "--replace", DATABASE_URL=url).returncode == 0
    assert descriptions(url) == original


def test_a_backup_is_private_and_never_overwritten(saved):
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    with pytest.raises(Refusal, match="exists already"):
        call_command("backup", saved)


@pytest.mark.parametrize("damage", [lambda data: data[:-100], lambda data: data[:500] + bytes(50) + data[550:]])
def test_a_damaged_backup_changes_nothing(saved, damage):
    saved.write_bytes(damage(saved.read_bytes()))
    with pytest.raises(Refusal, match="is damaged"):
        call_command("restore", saved, "--replace")
    assert Repo.objects.count() == 1


@pytest.mark.parametrize("damage", [Path.unlink, lambda path: path.write_bytes(b"\0")])
def test_nothing_is_saved_without_the_served_model_but_another_version_may_be_lost(saved, damage, capsys):
    damage(Path(stored(ModelVersion()).file.path))
    call_command("backup", saved.with_name("second.zip"))
    assert "saved without its file" in capsys.readouterr().err
    damage(Path(ModelVersion.objects.served().file.path))
    with pytest.raises(Refusal, match=r"Nothing was saved\. Version \d+ has (lost its|a damaged) file"):
        call_command("backup", saved.with_name("third.zip"))
    assert not list(saved.parent.glob("third*"))
