import pytest

from catalog.jobs.progress import no_progress
from recommender.models import ModelVersion
from recommender.versions import gate, scorecard, snapshots, training
from tests.fixtures import planted


def report(*ratio, found=0.1):
    figures = {name: [found] * 3 for name in scorecard.REACHABLE}
    split = {"split": "window", "people": 6, "stars": 3, "all_stars": 9}
    return {**split, "opponent": "trending", "ratio": ratio, "methods": {"trending": figures}}


GOOD = report(1.5, 1.3, 1.7)


@pytest.mark.parametrize(
    ("new", "served", "objection"),
    [
        (report(1.4, 1.2, 1.6), GOOD, ""),
        (report(0.9, 0.8, 1.1), {}, ""),
        ({}, {}, ""),
        (report(0.8, 0.7, 0.9), {}, "clearly worse."),
        (report(1.1, 1.0, 1.2), GOOD, "clearly worse than the served version's 1.50."),
        ({}, GOOD, "the served version had enough."),
        (report(0, 0, 0, found=0), GOOD, "the served version had enough."),
    ],
)
def test_a_version_must_hold_its_own_against_the_baseline_and_the_served_version(new, served, objection):
    said = gate.objection(new, ModelVersion(metrics=served))
    assert said.endswith(objection) and bool(said) == bool(objection)


def test_no_ratio_is_printed_when_the_baseline_found_nothing():
    assert "times that of" not in scorecard.summary(report(0, 0, 0, found=0))


def test_training_leaves_a_rollback_alone_until_the_operator_moves_on(trained):
    later = ModelVersion.objects.create(config=trained.config, file=trained.file.name, checksum=trained.checksum)
    snapshots.serve(later)
    snapshots.serve(trained)
    newest = training.train(no_progress, config=planted.QUICK)
    assert ModelVersion.objects.served() == trained and "gone back" in newest.note
    snapshots.serve(newest)
    assert not gate.objection(newest.metrics, ModelVersion.objects.served())
