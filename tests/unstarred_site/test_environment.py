import inspect
import os
import re
import stat
from pathlib import Path

import pytest
import social_core
from django.conf import global_settings
from django.core.exceptions import ImproperlyConfigured

from accounts.oauth import GitHub
from catalog.errors import Refusal
from unstarred_site import deployment, environment
from unstarred_site import settings as site_settings
from unstarred_site.environment import env
from unstarred_site.services.secret import require_shared_secret


@pytest.mark.parametrize(
    ("read", "text"),
    [(env.int, "1.5"), (env.int, "-1"), (env.float, "$4"), (env.float, "1,5"), (env.float, "nan"), (env.bool, "ture")],
)
def test_a_malformed_value_is_refused_by_name(monkeypatch, read, text):
    monkeypatch.setenv("UNSTARRED_X", text)
    with pytest.raises(ImproperlyConfigured, match=r"^UNSTARRED_X must be"):
        read("UNSTARRED_X", 1)


@pytest.mark.parametrize(
    ("read", "text", "value"),
    [
        (env.int, " ", 7),
        (env.float, "1e-2", 0.01),
        (env.bool, "Yes", True),
        (env.bool, "0", False),
        (env.str, "$a", "$a"),
    ],
)
def test_values_are_read_as_written_and_empty_means_unset(monkeypatch, read, text, value):
    monkeypatch.setenv("UNSTARRED_X", text)
    assert read("UNSTARRED_X", 7) == value


@pytest.mark.parametrize("text", ["github.com", "ftp://a.example", "https://", "http://a.example:port", "http://[a"])
def test_a_malformed_address_is_refused_by_name(monkeypatch, text):
    monkeypatch.setenv("GITHUB_URL", text)
    with pytest.raises(ImproperlyConfigured, match=r"^GITHUB_URL must be"):
        deployment.url("GITHUB_URL")


def test_the_environment_wins_over_dotenv(monkeypatch, tmp_path):
    (tmp_path / ".env").write_text("export A='file'\nB=\"p$ss word\"\nC=\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(environment, "CHECKOUT", None)
    monkeypatch.setattr(os, "environ", {"A": "environment"})
    environment.load_dotenv()
    assert os.environ == {"A": "environment", "B": "p$ss word"}


@pytest.mark.parametrize("empty", ["", " "])
def test_an_empty_variable_does_not_hide_dotenv(monkeypatch, tmp_path, empty):
    (tmp_path / ".env").write_text("UNSTARRED_CLAUDE_DAILY_BUDGET=0\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(environment, "CHECKOUT", None)
    monkeypatch.setattr(os, "environ", {"UNSTARRED_CLAUDE_DAILY_BUDGET": empty})
    environment.load_dotenv()
    assert env.float("UNSTARRED_CLAUDE_DAILY_BUDGET", 4.0) == 0


@pytest.mark.parametrize("line", ["BUDGET: 0", "BUDGET 0", "BUDGET:0", "BUDGET='0"])
def test_a_dotenv_line_that_sets_nothing_is_refused_by_number(monkeypatch, tmp_path, line):
    (tmp_path / ".env").write_text(f"# Mine\nA=1\n\n{line}\n")
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(os, "environ", {})
    with pytest.raises(ImproperlyConfigured, match="line 4: write it as NAME=value"):
        environment.load_dotenv()


def test_a_secret_key_is_generated_once_and_kept_private(monkeypatch, tmp_path):
    monkeypatch.setenv("UNSTARRED_HOME", str(tmp_path / "new"))
    monkeypatch.delenv("SECRET_KEY")
    home = environment.prepare_home()
    key = environment.secret_key()
    environment.prepare_home()
    assert environment.secret_key() == key
    assert len(key) >= 50
    assert [stat.S_IMODE(path.stat().st_mode) for path in (home, home / "secret_key")] == [0o700, 0o600]


def test_a_second_machine_must_share_the_secret_key(db, settings, monkeypatch):
    monkeypatch.delenv("SECRET_KEY")
    require_shared_secret()
    settings.SECRET_KEY = "generated on another machine"
    with pytest.raises(Refusal, match="same value on every machine"):
        require_shared_secret()
    monkeypatch.setenv("SECRET_KEY", settings.SECRET_KEY)
    require_shared_secret()


def test_the_sign_in_library_takes_none_of_our_settings_for_its_own():
    """It falls back on names without its prefix, so one called PROXIES made every sign-in behind a proxy fail."""
    files = [*Path(social_core.__file__).parent.glob("*.py"), *map(inspect.getfile, GitHub.__mro__[:-1])]
    read = set(re.findall(r'setting\(\s*"([A-Z_]+)"', "".join(Path(file).read_text() for file in files)))
    assert "PROXIES" in read
    assert read & set(vars(site_settings)) <= set(vars(global_settings))


def test_the_docs_list_exactly_the_settings_that_are_read():
    code = "".join(path.read_text() for path in environment.PACKAGE.rglob("*.py"))
    read = set(re.findall(r'(?:env\.\w+|url|source)\(\s*"([A-Z_]+)"', code))
    table = Path(environment.CHECKOUT, "docs/setup.md").read_text()
    listed = set(re.findall(r"`([A-Z_]+)`", " ".join(re.findall(r"^\| (`[A-Z].*?) \|", table, re.MULTILINE))))
    assert listed == read
