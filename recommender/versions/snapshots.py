"""Serving a version, and keeping its snapshot up to date."""

from contextlib import suppress
from datetime import date, timedelta
from functools import partial
from math import isnan

from django.db import transaction

from catalog.jobs.progress import Progress, no_progress
from catalog.sample.store import remove_sample
from recommender.engine.data.corpus import Corpus
from recommender.engine.data.trust import vetted
from recommender.engine.retrieval import listings
from recommender.engine.retrieval.building import build_snapshot
from recommender.engine.retrieval.snapshot import digest_of, save_snapshot
from recommender.models import SNAPSHOT_FORMAT, Feedback, ModelVersion, Report, Snapshot
from recommender.picks import NoModel
from recommender.versions import loading, registry, storage, vectors, weights

SAMPLE_KEPT_BY = (Feedback, Report)  # That a repo was only shown to somebody is no reason to keep it.


def serve(
    version: ModelVersion, note: str = "", progress: Progress = no_progress, corpus: Corpus | None = None
) -> None:
    """The last version serves until this one's snapshot and vectors are all in place."""
    registry.require_servable(version)
    renew(version, progress, corpus)
    registry.switch(version, note)
    if not version.sample:
        remove_sample(SAMPLE_KEPT_BY)
    registry.prune_snapshots()


def renew(version: ModelVersion, progress: Progress = no_progress, corpus: Corpus | None = None) -> None:
    """Makes the version a snapshot of the corpus as it is now, unless its latest one already is."""

    model = weights.load(version)
    progress("Reading the corpus")
    corpus = corpus or loading.load_corpus(version.sample, model.manifest.encoding)
    digest = digest_of(corpus)
    if (latest := version.snapshots.order_by("pk").last()) and (latest.digest, latest.format) == (
        digest,
        SNAPSHOT_FORMAT,
    ):
        with suppress(NoModel):
            storage.fetch(latest)
            if latest == Snapshot.objects.current():
                registry.keep_only_served()
            return
    progress("Making a snapshot")
    snapshot = build_snapshot(vetted(corpus), model.towers, model.factors)
    now = listings.today(corpus) if isnan(corpus.now) else corpus.now
    row = Snapshot(
        version=version,
        digest=digest,
        format=SNAPSHOT_FORMAT,
        now=None if isnan(now) else date(1970, 1, 1) + timedelta(now - 1),
        people=int((snapshot.volume > 0).sum()),
        repos=len(corpus.repos),
        stars=len(corpus.stars),
        doubtful=int(snapshot.repos.doubtful.sum()),
        has_text=snapshot.has_text,
    )
    storage.store(row, partial(save_snapshot, snapshot))
    progress("Writing the repo vectors")
    with transaction.atomic():
        vectors.write(row.vector_table, snapshot)
        row.save()
