import io
from pathlib import Path

import pytest
from django.core.management import call_command
from django.db import connection

from catalog import jobs
from catalog.errors import Refusal
from catalog.jobs.progress import no_progress
from catalog.models import Fingerprint, JobRequest, Repo, Star, Starrer, TextVector
from catalog.sample.store import sample_is_loaded
from catalog.text import encoder
from catalog.text import vectors as text_vectors
from recommender import serving
from recommender.engine.training import evaluation
from recommender.models import ModelVersion, Snapshot
from recommender.picks import NoModel, Options, Visitor
from recommender.serving import shelves
from recommender.versions import loading, readiness, registry, snapshots, training
from tests.fixtures import planted
from tests.fixtures.trained import FIRST_ID, moment


def copy_of(version):
    return ModelVersion.objects.create(config=version.config, file=version.file.name, checksum=version.checksum)


def vector_tables():
    return {name for name in connection.introspection.table_names() if name.startswith("recommender_vectors_")}


def test_training_needs_real_people(served):
    with pytest.raises(Refusal, match="at least two real people"):
        call_command("train")


def test_the_sample_never_enters_a_real_model_and_goes_when_one_is_served(served, imported):
    shared = Repo.objects.filter(sample=True).first()
    Star.objects.create(starrer=imported[0], repo=shared, exact=False)
    corpus = loading.load_corpus(sample=False)
    assert (len(corpus.people), len(corpus.repos)) == (planted.PEOPLE, planted.REPOS + 1)
    borrowed = corpus.repos[corpus.repos.id == shared.pk]
    assert not (borrowed.text.any() or borrowed.language.any())
    assert served.metrics == {}

    version = training.train(no_progress, config=planted.QUICK)
    assert ModelVersion.objects.served() == version and version.metrics["split"].startswith("30-day window")
    assert not sample_is_loaded() and not Repo.objects.filter(sample=True).exists()
    with pytest.raises(Refusal, match="sample"):
        snapshots.serve(served)


def test_a_version_clearly_worse_than_trending_is_kept_with_a_note_and_not_served(trained, monkeypatch):
    best = evaluation.rank
    monkeypatch.setattr(evaluation, "rank", lambda context, ranker, limit: best(context, ranker, 1))
    version = training.train(no_progress, config=planted.QUICK)
    assert (version.status, ModelVersion.objects.served()) == ("kept", trained)
    assert "times that of trending. That is clearly worse" in version.note


def test_a_switch_needs_no_restart_and_keeps_the_old_versions_figures_but_not_its_vectors(trained):
    assert shelves.shelf(Visitor()).version_id == trained.pk
    for note in ("Once.", "Twice."):
        call_command("refresh", serve=(version := copy_of(trained)).pk, note=note, stdout=io.StringIO())
        assert shelves.shelf(Visitor()).version_id == version.pk
    trained.refresh_from_db()
    assert trained.status == "retired" and trained.metrics and "Replaced by" in trained.note
    assert {row.vector_table for row in Snapshot.objects.all()} <= vector_tables()
    assert Snapshot.objects.count() == 2 and not trained.snapshots.exists()
    with pytest.raises(Refusal, match="being served"):
        registry.retire(version, "")


def test_a_refresh_makes_a_new_repo_recommendable_and_does_nothing_when_nothing_is_new(trained, imported):
    first = Snapshot.objects.current()
    training.refresh(no_progress)
    assert Snapshot.objects.current() == first
    twin = Repo.objects.get(pk=FIRST_ID)
    new = Repo.objects.create(full_name="new/thing", description="New.", language=twin.language, text=twin.text)
    today = moment(planted.FIRST_DAY + planted.DAYS - 1)
    Star.objects.bulk_create(Star(starrer=each, repo=new, starred_at=today, exact=True) for each in imported[8:56:8])
    training.refresh(no_progress)
    assert new in [pick.repo for pick in shelves.shelf(Visitor(imported[0]), Options(limit=10)).picks]


def test_people_who_are_private_looked_up_or_removed_leave_the_snapshot(trained, imported):
    Starrer.objects.filter(pk=imported[0].pk).update(private=True)
    Starrer.objects.filter(pk=imported[1].pk).update(enrolled=False)
    imported[2].delete()
    training.refresh(no_progress)
    assert Snapshot.objects.current().people == planted.PEOPLE - 3
    assert len(serving.current.served().snapshot.volume) == planted.PEOPLE - 3


def test_a_damaged_snapshot_is_named_and_the_next_refresh_mends_it(trained, monkeypatch):
    monkeypatch.setattr(serving.current, "_served", None)
    Path(Snapshot.objects.current().file.path).write_bytes(b"damaged")
    with pytest.raises(NoModel, match=r"damaged file\. Run `unstarred refresh`"):
        shelves.shelf(Visitor())
    training.refresh(no_progress)
    assert shelves.shelf(Visitor()).picks


def test_a_version_keeps_its_shelves_when_the_site_changes_to_another_encoder(trained, imported, monkeypatch):
    before = shelves.shelf(Visitor(imported[0])).picks
    monkeypatch.setattr(encoder, "NAME", "newer")
    for old in TextVector.objects.all():
        newer = TextVector.objects.create(encoder="newer", digest=old.digest, vector=[1] * encoder.DIMENSIONS)
        Repo.objects.filter(text=old).update(text=newer)
    Snapshot.objects.update(format=1)
    assert shelves.shelf(Visitor(imported[0])).picks == before


def test_a_damaged_version_is_never_switched_to(trained):
    damaged = copy_of(trained)
    damaged.checksum = "0" * 64
    with pytest.raises(NoModel, match="damaged file"):
        snapshots.serve(damaged)
    assert shelves.shelf(Visitor()).version_id == trained.pk


def test_without_the_text_model_an_empty_site_still_gets_shelves_and_says_so(db, monkeypatch):
    def unavailable(*_, **__):
        raise encoder.EncoderUnavailable("The text model could not be downloaded.")

    monkeypatch.setattr(text_vectors.encoder, "encoder", unavailable)
    said = []
    training.refresh(lambda words, *_: said.append(words))
    assert not Snapshot.objects.current().has_text and any("tries again" in words for words in said)
    assert len(shelves.shelf(Visitor(Starrer.objects.first())).picks) == Options.limit


def test_training_is_queued_when_the_corpus_is_first_large_enough_and_when_it_has_grown(trained, monkeypatch):
    assert not readiness.readiness().ready and not readiness.training_is_due(True)
    stars = Star.objects.count()
    monkeypatch.setattr(readiness, "readiness", lambda: readiness.Readiness(50, stars, stars_needed=stars))
    assert not readiness.training_is_due(True)
    ModelVersion.objects.update(config=trained.config | {"stars": stars // 2})
    training.refresh(no_progress)
    assert JobRequest.objects.filter(line=["train"]).exists()


def test_training_by_hand_stands_for_the_run_that_was_waiting_and_for_no_other(trained):
    jobs.start("train")
    jobs.start("train", "--seed", 1)
    training.train(no_progress, config=training.Config.from_dict(trained.config))
    assert [request.line for request in JobRequest.objects.all()] == [["train", "--seed", "1"]]


def test_evaluate_prints_the_full_report_and_stores_it_with_the_version(trained):
    early = moment(planted.FIRST_DAY)
    Fingerprint.objects.bulk_create(
        Fingerprint(repo=repo, category="cli", maturity="stable", readme_at=early)
        for repo in Repo.objects.filter(language="Go")
    )
    call_command("evaluate", split="percentile", stdout=(out := io.StringIO()))
    trained.refresh_from_db()
    assert {"shelf", "towers", "trending", "shuffled_ranker", "no_fingerprints"} <= {
        *trained.metrics["percentile"]["methods"]
    }
    assert "80th-percentile split" in out.getvalue() and "30-day" in trained.metrics["split"]
