import numpy as np
import pytest

from catalog.models import Repo, TextVector
from catalog.text import encoder
from librarian.search import foreign
from librarian.search.query import Query
from librarian.search.results import search

MEANINGS = {"文件": "file", "管理器": "manager", "файловый": "file", "менеджер": "manager", "gestionnaire": "manager"}
WORDS = ["file", "manager", "game"]


class Planted:
    """Stands in for both models: each of WORDS has an axis, and all else lies on another."""

    def encode(self, texts):
        meanings = (MEANINGS.get(text) for text in texts)
        return np.eye(encoder.DIMENSIONS)[[WORDS.index(each) if each else len(WORDS) for each in meanings]]

    def pieces(self, text):
        return {"的文件管理器": ["的", "文件", "管理", "器"]}.get(text, [text])


@pytest.fixture(autouse=True)
def models(monkeypatch):
    axes = np.eye(encoder.DIMENSIONS)
    for name in ("encoder", "multilingual"):
        monkeypatch.setattr(encoder, name, lambda *_, **__: Planted())
    monkeypatch.setattr(foreign, "lexicon", lambda: foreign.Lexicon(WORDS, 0 * axes[0], axes[: len(WORDS)]))


@pytest.mark.parametrize(
    ("text", "english"),
    [
        ("Wayland 的文件管理器", "wayland file manager"),
        ("файловый менеджер для wayland", "file manager wayland"),
        ("gestionnaire de fichiers wayland en terminal", "manager wayland terminal"),
        ("неизвестное", ""),
    ],
)
def test_a_gloss_has_the_words_with_a_close_match_and_the_names(text, english):
    assert foreign.gloss(text) == english


def test_a_foreign_query_finds_english_repos_by_its_gloss_and_others_by_its_own_words(db):
    far = TextVector.objects.create(encoder=encoder.NAME, digest="0" * 32, vector=np.eye(encoder.DIMENSIONS)[9])
    described = {"en": "A file manager", "ru": "Файловый менеджер", "other": "A game", "gestionnaire": "A clock"}
    for name, description in described.items():
        Repo.objects.create(full_name=f"a/{name}", description=description, text=far)
    assert list(map(str, search(Query("файловый менеджер")).repos)) == ["a/en", "a/ru"]
    assert str(search(Query("gestionnaire")).repos[0]) == "a/gestionnaire"
