import gzip
import json

import pytest

from catalog.importing.stars import Options, import_stars
from catalog.models import Star


@pytest.fixture
def write(tmp_path):
    def write(content, name="stars.csv"):
        text = content if isinstance(content, str | bytes) else json.dumps(content, indent=1)
        data = text.encode() if isinstance(text, str) else text
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
        return tmp_path / name

    return write


@pytest.fixture
def load(db, write):
    def load(content, name="stars.csv", repos=None, **options):
        options = Options(repos=repos and write(repos, "repos.csv"), **options)
        return import_stars(write(content, name), options, lambda text: None)

    return load


@pytest.fixture
def stored(db):
    def stored():
        rows = Star.objects.values_list("starrer__login", "repo__full_name", "starred_at", "exact")
        return sorted((login, name, at and f"{at:%Y-%m-%d %H:%M}", exact) for login, name, at, exact in rows)

    return stored
