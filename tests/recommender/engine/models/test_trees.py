import subprocess
import sys

import numpy as np
import pytest

from recommender.engine.models.boosting import _openmp_path, boost
from recommender.engine.models.trees import Trees
from tests.fixtures import planted

# LightGBM's own answers come from another process too, so that these tests can run on macOS.
LIGHTGBM = """if True:
    import sys, lightgbm, numpy as np
    booster, table = lightgbm.Booster(model_file=sys.argv[1] + "/trees.txt"), np.load(sys.argv[1] + "/table.npy")
    np.save(sys.argv[1] + "/scores.npy", booster.predict(table, raw_score=True))"""


@pytest.mark.parametrize(("leaves", "least_in_leaf"), [(24, 5), (64, 2), (24, 5000)])
def test_scores_are_lightgbms_own(tmp_path, leaves, least_in_leaf):
    rng = np.random.default_rng(leaves)
    known = rng.normal(size=(2000, 5)).astype(np.float32)
    known[:, 1] = known[:, 1].round()
    known[rng.random(2000) < 0.3, 2] = np.nan
    label = np.nan_to_num(known, nan=1) @ [1, 1, -1, 0.5, 0] + rng.normal(size=2000) > 0
    settings = {"objective": "binary", "num_leaves": leaves, "min_data_in_leaf": least_in_leaf, "verbose": -1}
    trees = Trees(boost(settings, 20, list("abcde"), data=known, label=label, init_score=np.zeros(2000)))
    thresholds = [float(each) for line in trees.text.split("\nthreshold=")[1:] for each in line.split("\n")[0].split()]
    odd = rng.choice([np.nan, np.inf, -np.inf, 0, *(each for each in thresholds[:40] if abs(each) > 1e-30)], (9000, 5))
    table = np.r_[known, odd]
    (tmp_path / "trees.txt").write_text(trees.text)
    np.save(tmp_path / "table.npy", table)
    subprocess.run([sys.executable, "-c", LIGHTGBM, tmp_path], env=_openmp_path(), check=True)

    assert trees.scores(table) == pytest.approx(np.load(tmp_path / "scores.npy"), abs=1e-12)
    assert np.ptp(trees.scores(known[:50]) - trees.credits(known[:50]).sum(1)) < 1e-4
    assert trees.scores(table[:0]).shape == (0,)


def test_training_and_serving_leave_lightgbm_out_of_the_process_that_has_torch():
    assert planted.backtested(True, True).ranker
    assert {"torch", "lightgbm"} & set(sys.modules) == {"torch"}
