from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import numpy as np
import pytest
from django.db import connection
from django.utils import timezone

from catalog.models import Fingerprint, GraphNode, Repo, Star, Starrer, TextVector, TrendingEntry
from catalog.text import encoder, vectors

pytestmark = pytest.mark.django_db


class Lengths:
    """Stands in for the model, with vectors that show which text they came from."""

    def __init__(self):
        self.read = []
        self.meanwhile = lambda: None

    def encode(self, texts):
        self.read += texts
        self.meanwhile()
        return np.array([[len(each)] * encoder.DIMENSIONS for each in texts], np.float32)


@pytest.fixture
def model(monkeypatch):
    model = Lengths()
    monkeypatch.setattr(encoder, "encoder", lambda *_, **__: model)
    monkeypatch.setattr(vectors, "CHUNK", 2)
    return model


def create(*names):
    return [Repo.objects.create(full_name=name, description="Does it") for name in names]


def test_each_text_is_encoded_once_and_reaches_its_own_rows(model):
    first, *_ = create("a/tool", "a/longer", "b/tool")
    Fingerprint.objects.create(repo=first, pitch="Good.", readme_at=timezone.now())
    assert [vectors.embed_missing(), vectors.embed_missing()] == [4, 0]
    assert model.read == ["tool: Does it", "longer: Does it", "tool: Good. Does it"]
    rows = [*Repo.objects.order_by("pk"), Fingerprint.objects.get()]
    assert [set(row.text.vector) for row in rows] == [{13}, {15}, {13}, {19}]


def test_only_the_repos_asked_for_are_encoded(model):
    _, wanted = create("a/one", "a/two")
    assert [vectors.embed_missing(repo_ids=[]), vectors.embed_missing(repo_ids=[wanted.pk])] == [0, 1]
    assert model.read == ["two: Does it"]


def test_an_earlier_encoders_vectors_are_made_on_request_and_kept_while_their_text_is_in_use(model):
    create("a/tool")
    vectors.embed_missing()
    TextVector.objects.update(encoder="older")
    create("a/newer")
    assert [vectors.embed_missing(), vectors.embed_missing(name="older"), vectors.prune_unused()] == [2, 1, 0]
    assert {repo.text.encoder for repo in Repo.objects.all()} == {encoder.NAME}
    assert {repo.vector[0] for repo in vectors.with_vectors(Repo.objects.all(), "older")} == {13, 14}
    Repo.objects.all().delete()
    assert vectors.prune_unused() == 4


def test_a_failure_keeps_the_chunks_before_it(model):
    def fail_in_the_second_chunk():
        if len(model.read) > 2:
            raise encoder.EncoderUnavailable

    create("a/one", "a/two", "a/three")
    model.meanwhile = fail_in_the_second_chunk
    with pytest.raises(encoder.EncoderUnavailable):
        vectors.embed_missing()
    assert Repo.objects.get(text=None).full_name == "a/three"


def closing(work):
    try:
        return work()
    finally:
        connection.close()


@pytest.mark.django_db(transaction=True)
def test_a_description_that_changes_meanwhile_does_not_get_the_old_vector(model):
    create("a/tool")
    model.meanwhile = lambda: closing(lambda: Repo.objects.update(description="Changed", text=None))
    assert (vectors.embed_missing(), Repo.objects.get().text) == (0, None)


@pytest.mark.django_db(transaction=True)
def test_two_at_once_store_each_vector_once(model):
    create("a/one", "a/two")
    model.meanwhile = Barrier(2, timeout=20).wait
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(closing, [vectors.embed_missing] * 2))
    assert (TextVector.objects.count(), Repo.objects.filter(text=None).count()) == (2, 0)


def test_a_bare_name_is_encoded_only_if_it_is_well_known_publicly_starred_or_asked_for(model, monkeypatch):
    monkeypatch.setattr(vectors, "BEST_KNOWN", 1)
    names = ["hub", "leaf", "rising", "faded", "starred", "secret"]
    hub, leaf, rising, faded, starred, secret = (Repo.objects.create(full_name=f"a/{name}") for name in names)
    for number, (repo, degree) in enumerate([(leaf, 1), (hub, 40)]):
        GraphNode.objects.create(number=number, repo=repo, cluster=0, degree=degree, neighbours=b"")
    for repo, day in [(rising, "2026-03-01"), (faded, "2024-03-01")]:
        TrendingEntry.objects.create(day=day, rank=1, repo=repo)
    for repo, private in [(starred, False), (secret, True)]:
        Star.objects.create(starrer=Starrer.objects.create(login=repo.pk, private=private), repo=repo, exact=False)
    vectors.embed_missing()
    assert set(model.read) == {"hub", "rising", "starred"}
    assert vectors.embed_missing(repo_ids=[leaf.pk]) == 1


def test_a_changeover_reads_only_foreign_texts_again_and_keeps_the_earlier_vectors(model, monkeypatch):
    create("a/tool")
    Repo.objects.create(full_name="a/zh", description="终端文件管理器")
    with monkeypatch.context() as earlier:
        earlier.setattr(encoder, "NAME", encoder.ENGLISH)
        vectors.embed_missing()
    model.read.clear()
    assert (vectors.embed_missing(), model.read) == (2, ["zh: 终端文件管理器"])
    for name in encoder.SAME_SPACE:
        assert {repo.vector[0] for repo in vectors.with_vectors(Repo.objects.all(), name)} == {11, 13}


def test_english_texts_and_bare_names_get_their_vectors_without_the_multilingual_model(model, monkeypatch):
    def only_english(name, download):
        if name != encoder.ENGLISH:
            raise encoder.EncoderUnavailable
        return model

    monkeypatch.setattr(encoder, "encoder", only_english)
    Repo.objects.create(full_name="a/ru", description="Файловый менеджер")
    Repo.objects.create(full_name="a/base-de-donnees", stargazers_count=1)
    create("a/one", "a/two", "a/three")
    with pytest.raises(encoder.EncoderUnavailable):
        vectors.embed_missing()
    assert Repo.objects.get(text=None).full_name == "a/ru"
