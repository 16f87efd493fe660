import pytest
from django.contrib.auth.models import User
from django.core.cache import caches

from catalog.models import Repo
from catalog.text import encoder

# Name, description, language and stars. The figures are made up.
REPOS = [
    ("sxyazi/yazi", "Terminal file manager with async I/O", "Rust", 30_000),
    ("gokcehan/lf", "Terminal file manager", "Go", 8_000),
    ("sayanarijit/xplr", "Hackable terminal file manager", "Rust", 4_000),
    ("kamiyaa/joshuto", "Terminal file manager in the style of ranger", "Rust", 3_000),
    ("mistakenelf/fm", "Terminal file manager with previews", "Go", 600),
    ("junegunn/fzf", "Fuzzy finder for the command line", "Go", 70_000),
    ("skim-rs/skim", "Fuzzy finder", "Rust", 6_000),
    ("BurntSushi/ripgrep", "Searches directories for a pattern", "Rust", 50_000),
    ("sqlitebrowser/sqlitebrowser", "A GUI to browse and edit SQLite databases", "C++", 22_000),
    ("namesake/sqlite-gui", "sqlite gui", "Python", 1),
]


@pytest.fixture
def no_encoder(monkeypatch):
    def unavailable(*name, **options):
        raise encoder.EncoderUnavailable

    monkeypatch.setattr(encoder, "encoder", unavailable)


@pytest.fixture
def repos(db, no_encoder):
    """A small catalogue with no vectors and no model, by bare name."""
    caches["local"].clear()
    created = Repo.objects.bulk_create(
        Repo(full_name=name, description=description, language=language, stargazers_count=stars)
        for name, description, language, stars in REPOS
    )
    return {repo.full_name.partition("/")[2]: repo for repo in created}


@pytest.fixture
def user(db):
    return User.objects.create_user("owner")
