"""Reads the first format, which had no manifest. The values here are those that its models were trained with."""

from collections.abc import Callable

import numpy as np

from recommender.engine import tensors
from recommender.engine.data.corpus import Encoding
from recommender.engine.data.identity import RepoKeys
from recommender.engine.models.calibration import Correction
from recommender.engine.models.inputs import Input
from recommender.engine.models.manifest import Manifest
from recommender.engine.models.ranker import RankerSpec
from recommender.engine.models.towers import TowerShape

ENCODER, REVISION = "Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9"
# Each field of a fingerprint, the number of bits that it had room for, and its words.
LABELS = {
    ("category", 28): """library framework cli app service devtool infrastructure database language system model plugin
        game template config data learning list other""",
    ("maturity", 8): "experimental developing stable deprecated unknown",
    ("audience", 16): """frontend backend mobile systems games hardware developers operations security data ml
        researchers designers self-hosters learners everyone""",
}
SOURCES = {
    **{"towers": 30, "towers_today": 300, "trending_week": 150, "trending": 200, "most_starred": 50},
    **{"people_by_stars": 100, "people_by_recent_stars": 100, "people_followed": 100, "people_by_text": 100},
    **{"walk": 100, "co_occurrence": 100, "factors": 100, "repo_clusters": 30, "people_cluster": 30},
    **{"text_of_stars": 100, "text_of_own_repos": 30, "same_owner": 100, "same_name": 20, "fork_tree": 50},
}
TOWERS = TowerShape(64, 32, 192, temperature=0.1, gain=6.0, latest=10, recent=64, spread=48, own=8)
CONFIDENCE, NEGATIVES = 8.0, 0.1
RENAMED_FEATURES = {"heat": "log_popularity", "subject_heat": "subject_popularity"}


def upgraded(old: tensors.Arrays, keys_of: Callable[[np.ndarray], RepoKeys]) -> tensors.Arrays:
    words = tuple(
        f"{field}:{word}" for (field, room), text in LABELS.items() for word in (text.split() + [""] * room)[:room]
    )
    languages, labels = old["layout.languages"].tolist(), [words[bit] for bit in old["layout.label_bits"]]
    inputs = (
        Input("text", old["layout.axes"].shape[1], 1.0),
        Input("language", len(languages), 0.3, tuple(languages)),
        Input("fingerprint", len(labels), 0.2, tuple(labels)),
        Input("flags", 2, 0.3),
        Input("age", int(old["layout.has_created"]), 0.1, origin=float(old["layout.born"])),
        Input("counts", 3 * int(old["layout.has_counts"]), 0.03),
    )
    inputs = tuple(each for each in inputs if each.width)  # type: ignore[assignment]
    manifest = Manifest(Encoding(ENCODER, REVISION, words), inputs, TOWERS, CONFIDENCE, SOURCES, _ranker(old))
    return old | {
        "manifest": np.frombuffer(manifest.to_json(), np.uint8),
        "projection.centre": old["layout.centre"],
        "projection.axes": old["layout.axes"],
        "factors.confidence": np.array(CONFIDENCE),
        **tensors.flatten(keys_of(old["known_ids"]), "known"),
        **tensors.flatten(keys_of(old["factors.ids"]), "factors.keys"),
    }


def _ranker(old: tensors.Arrays) -> RankerSpec | None:
    if not (trees := old["ranker"].tobytes().decode()):
        return None
    names = trees.partition("feature_names=")[2].partition("\n")[0].split()
    slopes, means = (dict(zip(("taste", "log_popularity"), row, strict=True)) for row in old["prior"].tolist())
    terms = ("intercept", "activity_7", "activity_30", "activity_180", "volume", "newcomer")
    return RankerSpec(
        tuple(RENAMED_FEATURES.get(name, name) for name in names),
        slopes,
        means,
        dict(zip(terms, old["pace"].tolist(), strict=True)),
        NEGATIVES,
        Correction(*old.get("correction", ())),
    )
