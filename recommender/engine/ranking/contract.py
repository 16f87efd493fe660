"""Checks that this release still has all that a stored model asks for."""

from recommender.engine.models.inputs import INPUTS
from recommender.engine.models.manifest import Incompatible, Manifest
from recommender.engine.ranking.features import reasons_by_feature
from recommender.engine.retrieval.sources import SOURCES


def check(manifest: Manifest, encoders: dict[str, str]) -> None:
    """`encoders` has the revision of each text encoder that this release can run."""
    encoding = manifest.encoding
    missing = {
        "text encoder": {f"{encoding.encoder}@{encoding.revision}"} - {"@".join(each) for each in encoders.items()},
        "input": {each.name for each in manifest.inputs} - INPUTS.keys(),
        "source": manifest.sources.keys() - SOURCES.keys(),
        "feature": set(manifest.ranker.features if manifest.ranker else ()) - reasons_by_feature().keys(),
    }
    for kind, names in missing.items():
        if names:
            raise Incompatible(f"it needs the {kind} {min(names)}, which this release lacks")
