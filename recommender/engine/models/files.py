"""A model as one safetensors file: its manifest as JSON, its trees as LightGBM's text, and arrays."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch

from recommender.engine import tensors
from recommender.engine.data.identity import RepoKeys
from recommender.engine.models import format_1
from recommender.engine.models.embeddings import Projection
from recommender.engine.models.factors import Factors
from recommender.engine.models.inputs import InputSpec
from recommender.engine.models.manifest import FORMAT, Incompatible, Manifest
from recommender.engine.models.ranker import Ranker
from recommender.engine.models.towers import Towers


@dataclass(frozen=True)
class Model:
    """What a version stores: weights, and nothing about any one person."""

    towers: Towers
    factors: Factors
    sources: dict[str, int]
    ranker: Ranker | None

    @property
    def manifest(self) -> Manifest:
        spec, ranker = self.towers.inputs, self.ranker.spec if self.ranker else None
        return Manifest(spec.encoding, spec.inputs, self.towers.shape, self.factors.confidence, self.sources, ranker)


def save_model(model: Model, path: Path) -> None:
    texts = {"manifest": model.manifest.to_json(), "ranker": model.ranker.to_text().encode() if model.ranker else b""}
    arrays = {
        "format": np.array(FORMAT),
        **{name: np.frombuffer(text, np.uint8) for name, text in texts.items()},
        **{f"towers.{name}": weights.numpy() for name, weights in model.towers.state_dict().items()},
        **tensors.flatten(model.towers.known, "known"),
        **tensors.flatten(model.towers.inputs.projection, "projection"),
        **tensors.flatten(model.factors, "factors"),
    }
    tensors.save(arrays, path)


def load_model(path: Path, keys_of: Callable[[np.ndarray], RepoKeys]) -> Model:
    """`keys_of` looks up primary keys in this database, which is all that format 1 knew repos by."""
    arrays = tensors.load(path)
    if arrays["format"] > FORMAT:
        raise Incompatible("it was written by a later release")
    if arrays["format"] == 1:
        arrays = format_1.upgraded(arrays, keys_of)
    manifest = Manifest.from_json(arrays["manifest"].tobytes())
    inputs = InputSpec(manifest.encoding, tensors.rebuild(Projection, "projection", arrays), manifest.inputs)
    towers = Towers(inputs, tensors.rebuild(RepoKeys, "known", arrays), manifest.towers)
    towers.load_state_dict({name: torch.from_numpy(arrays[f"towers.{name}"]) for name in towers.state_dict()})
    ranker = Ranker.from_text(arrays["ranker"].tobytes().decode(), manifest.ranker) if manifest.ranker else None
    return Model(towers, tensors.rebuild(Factors, "factors", arrays), manifest.sources, ranker)
