"""A stored model has a contract with the code."""

from dataclasses import replace

import numpy as np
import pytest

from recommender.engine.data.identity import RepoKeys
from recommender.engine.data.trust import vetted
from recommender.engine.models import files, inputs
from recommender.engine.models.manifest import Incompatible
from recommender.engine.ranking import contract, features
from recommender.engine.ranking.rerank import rank
from recommender.engine.retrieval.building import build_snapshot
from recommender.engine.retrieval.candidates import gather
from recommender.engine.retrieval.context import QueryContext, Retrieval
from recommender.engine.retrieval.history import History
from recommender.engine.retrieval.snapshot import load_snapshot, save_snapshot
from recommender.engine.retrieval.sources import SOURCES, Source
from tests.fixtures import planted as p

ENCODERS = {p.ENCODING.encoder: p.ENCODING.revision}


def stored(backtest, folder):
    retrieval = backtest.retrieval
    files.save_model(files.Model(retrieval.towers, retrieval.factors, retrieval.sources, backtest.ranker), folder / "m")
    return files.load_model(folder / "m", None)


def shelf(model, corpus, folder):
    save_snapshot(build_snapshot(vetted(corpus), model.towers, model.factors), folder / "snapshot")
    retrieval = Retrieval(model.towers, model.factors, load_snapshot(folder / "snapshot"), model.sources)
    ranking = rank(QueryContext(retrieval, History.in_corpus(corpus, retrieval.snapshot, 4)), model.ranker, 50)
    return ranking.rows.tolist(), pytest.approx(ranking.probabilities)


def unsaved_shelf(backtest):
    ranking = rank(p.context_of(backtest, 4), backtest.ranker, 50)
    return ranking.rows.tolist(), ranking.probabilities


@pytest.mark.parametrize("dated", [True, False])
def test_a_saved_model_gives_the_same_shelf_in_a_database_with_other_keys(dated, tmp_path):
    backtest = p.backtested(dated, dated)
    corpus = backtest.test.past
    repos = corpus.repos
    moved = replace(repos, id=9000 - repos.id, parent=np.where(repos.parent < 0, -1, 9000 - repos.parent))
    assert shelf(stored(backtest, tmp_path), replace(corpus, repos=moved), tmp_path) == unsaved_shelf(backtest)


def test_a_model_serves_as_before_when_the_code_gains_a_source_a_feature_and_an_input(tmp_path, monkeypatch):
    backtest = p.backtested()
    before, model = unsaved_shelf(backtest), stored(backtest, tmp_path)
    monkeypatch.setitem(SOURCES, "all", Source(lambda _: (np.arange(p.REPOS), np.ones(p.REPOS)), p.REPOS, ""))
    monkeypatch.setitem(features.PROVIDERS, lambda _, rows: [("row", rows)], {"row": ""})
    monkeypatch.setitem(inputs.INPUTS, "language", inputs.INPUTS["language"]._replace(choose=None))
    monkeypatch.setitem(inputs.INPUTS, "new", inputs.Kind(None, None))
    contract.check(model.manifest, ENCODERS | {"newer": "1"})
    assert shelf(model, backtest.test.past, tmp_path) == before


@pytest.mark.parametrize(
    ("registry", "key", "complaint"),
    [
        (SOURCES, "walk", "source walk"),
        (inputs.INPUTS, "language", "input language"),
        (features.PROVIDERS, features._kinship, "feature family_starred"),
        (ENCODERS, "simulated", "text encoder simulated@1"),
    ],
)
def test_a_model_that_needs_what_the_code_lacks_is_refused_by_name(registry, key, complaint, tmp_path):
    manifest, whole = stored(p.backtested(), tmp_path).manifest, dict(registry)
    try:
        del registry[key]
        with pytest.raises(Incompatible, match=complaint):
            contract.check(manifest, ENCODERS)
    finally:  # In its order, which later models are trained in.
        registry.clear()
        registry.update(whole)


def test_every_feature_that_is_computed_is_declared():
    context = p.context_of(p.backtested(), 0)
    assert {*features.compute(context, gather(context)).names} <= features.reasons_by_feature().keys()


def test_a_learned_row_follows_a_renamed_repo_and_not_a_reused_name():
    keys = RepoKeys(np.array([7, 0]), np.array([100, 200]))
    renamed, usurper, without_id, identified, unknown = (7, 101), (8, 100), (0, 100), (9, 200), (0, 300)
    found = keys.find(RepoKeys(*np.array([renamed, usurper, without_id, identified, unknown]).T))
    assert found.tolist() == [0, -1, 0, 1, -1]
