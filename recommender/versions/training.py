"""Training, evaluating and refreshing, as the commands and the workers run them."""

from dataclasses import asdict, replace
from functools import partial
from math import isfinite

from django.db.models import Count

from catalog import jobs
from catalog.errors import Refusal
from catalog.jobs.progress import Progress
from catalog.models import GraphNode, Repo, TextVector
from catalog.sample.store import load_sample
from catalog.text import encoder
from catalog.text import vectors as text_vectors
from recommender.engine.data import splits
from recommender.engine.data.corpus import Corpus
from recommender.engine.models import files
from recommender.engine.models.calibration import Correction
from recommender.engine.models.ranker import RankerConfig
from recommender.engine.training import evaluation
from recommender.engine.training.backtest import Backtest, Config, fit_final, fit_without_stars, run_backtest
from recommender.engine.training.report import Report
from recommender.engine.training.tower_training import TowerConfig
from recommender.models import ModelVersion
from recommender.versions import gate, loading, registry, snapshots, storage, weights
from recommender.versions.readiness import training_is_due
from recommender.versions.topics import load_topics

SAMPLE = Config(histories=300, towers=TowerConfig(min_steps=100, epochs=1), ranker=RankerConfig(trees=100))
PUBLIC = Config(towers=TowerConfig(min_steps=300, max_steps=300))


def train(progress: Progress, activate: bool = False, config: Config = Config()) -> ModelVersion:
    """Registers a version of the real corpus, and serves it if it passes the gate."""
    corpus = _real_corpus(progress)
    version = _fit(corpus, config, progress, sample=False)
    if objection := gate.objection(version.metrics, ModelVersion.objects.served()):
        outcome = "Served all the same, on request." if activate else "It was not served."
        version.note = f"{objection} {outcome}"
    elif not gate.comparable(version.metrics):
        version.note = "There were too few stars to compare it with a baseline, so its quality is unknown."
    version.save()
    if activate or not objection:
        # Read again, since somebody may have asked to be removed while it trained.
        snapshots.serve(version, progress=progress)
    jobs.withdraw("train")
    return version


def evaluate(version: ModelVersion, percentile: bool, progress: Progress) -> Report:
    """A version has learned from every star, so its recipe is trained again without the stars that are scored."""
    corpus, config = _real_corpus(progress), Config.from_dict(version.config)

    def backtest_on(corpus: Corpus) -> Backtest:
        plan = splits.percentile_plan(corpus, config.histories) if percentile else _plan(corpus, config)
        if not plan:
            raise Refusal("Too few stars have dates for the 80th-percentile split. Leave out --split.")
        return run_backtest(corpus, plan, config, progress)

    backtest = backtest_on(corpus)
    progress("Training the shuffled-label controls")
    controls = evaluation.shuffled_controls(backtest, config)
    if len(backtest.test.past.fingerprints):
        controls["no_fingerprints"] = evaluation.shelf_of(
            backtest_on(replace(corpus, fingerprints=corpus.fingerprints[:0]))
        )
    progress("Scoring")
    if not (report := evaluation.measure(backtest, controls, load_topics())):
        raise Refusal("The split hides no stars, so there is nothing to score. Import more stars.")
    version.metrics = version.metrics | {"percentile" if percentile else "evaluation": report}
    version.save(update_fields=["metrics"])
    return report


def refresh(progress: Progress) -> None:
    """Makes new stars and repos count, without training. A site with no model gets one from what it has."""
    served = ModelVersion.objects.served()
    if GraphNode.objects.exists() and (not served or served.sample or _outgrown(served)):
        train_public(progress)
        if training_is_due(text_available=False):
            jobs.start("train")
        return
    if not served:
        train_sample(progress)
    text_available = _embed(progress)
    version = ModelVersion.objects.served()  # Only now, since a training run may have switched it meanwhile.
    assert version
    _embed(progress, name=weights.load(version).manifest.encoding.encoder)  # An older encoder, if it has one.
    if training_is_due(text_available):
        jobs.start("train")
    if version.sample and text_available and not version.config["encoder"]:
        train_sample(progress)
    else:
        snapshots.renew(version, progress)
        registry.prune_snapshots()


def train_public(progress: Progress) -> ModelVersion:
    """From the graph and the lists, which give real shelves while there are too few people to train a ranker."""
    _embed(progress)
    progress("Reading the graph and the trending lists")
    corpus, served = loading.load_corpus(sample=False), ModelVersion.objects.served()
    progress("Fitting the towers")
    version = _register(fit_without_stars(corpus, PUBLIC), PUBLIC, corpus, stars=0, windowed=False)
    version.save()
    if ModelVersion.objects.served() == served:  # A training run may have finished meanwhile.
        snapshots.serve(
            version, "Made from the public data alone, so it has no ranker and no figures.", progress, corpus
        )
    return version


def _outgrown(version: ModelVersion) -> bool:
    """Whether it was made from the public data without today's text model, which has come since."""
    newer = version.config["encoder"] != encoder.NAME and TextVector.objects.filter(encoder=encoder.NAME).exists()
    return version.config["stars"] == 0 and not version.pinned and newer


def train_sample(progress: Progress) -> ModelVersion:
    load_sample()
    _embed(
        progress,
        list(
            Repo.objects.filter(stars__starrer__in=loading.corpus_people(True)).distinct().values_list("pk", flat=True)
        ),
    )
    version = _fit(loading.load_corpus(sample=True), SAMPLE, progress, sample=True)
    version.save()
    if not ModelVersion.objects.filter(sample=False, status=ModelVersion.Status.SERVED).exists():
        snapshots.serve(version, "Trained on the sample's simulated people, so it has no figures.", progress)
    return version


def _fit(corpus: Corpus, config: Config, progress: Progress, sample: bool) -> ModelVersion:
    backtest = run_backtest(corpus, _plan(corpus, config), config, progress)
    progress("Scoring the last split")
    report = None if sample else evaluation.measure(backtest, topics=load_topics())
    progress("Fitting on everything")
    model = fit_final(corpus, backtest, config, Correction(*report.get("correction", ()) if report else ()))
    stars = loading.corpus_people(sample).aggregate(stars=Count("stars__repo"))["stars"]
    version = _register(model, config, corpus, stars, isfinite(backtest.test.start))
    version.sample, version.metrics = sample, report or {}
    return version


def _register(model: files.Model, config: Config, corpus: Corpus, stars: int, windowed: bool) -> ModelVersion:
    text = corpus.encoding.encoder if model.towers.inputs.text_width else ""
    facts = {"stars": stars, "windowed": windowed, "encoder": text, "graph": bool(corpus.graph)}
    version = ModelVersion(config=asdict(config) | facts)
    storage.store(version, partial(files.save_model, model))
    return version


def _plan(corpus: Corpus, config: Config) -> splits.Plan:
    return splits.usual_plan(corpus, config.histories, config.seed)


def _real_corpus(progress: Progress) -> Corpus:
    _embed(progress)
    progress("Reading the corpus")
    corpus = loading.load_corpus(sample=False)
    if ((corpus.starts[1:] - corpus.starts[:-1]) > 1).sum() < 2:
        raise Refusal(
            "Training needs at least two real people with two stars each. Run `unstarred import_stars` first."
        )
    return corpus


def _embed(progress: Progress, repo_ids: list[int] | None = None, name: str | None = None) -> bool:
    try:
        text_vectors.embed_missing(progress, repo_ids, name=name)
    except encoder.EncoderUnavailable as error:
        progress(f"{error} Going on without new text vectors; the next refresh tries again.")
        return False
    return True
