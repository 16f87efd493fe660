"""Models and snapshots as safetensors files, which hold only arrays and are memory-mapped when read."""

from dataclasses import fields, is_dataclass
from hashlib import sha256
from pathlib import Path
from typing import Any, get_type_hints

import numpy as np
import scipy.sparse as sp
import torch
from safetensors.numpy import save_file
from safetensors.torch import load_file

from recommender.engine.calibration import Correction
from recommender.engine.content import Layout
from recommender.engine.corpus import Corpus
from recommender.engine.factors import Factors
from recommender.engine.facts import FACTS
from recommender.engine.ranker import Ranker
from recommender.engine.snapshot import Snapshot
from recommender.engine.towers import Towers
from recommender.engine.training import Model

MODEL_FORMAT = 1  # Stored models must stay readable: a change needs a new number and a way to read the old.

Arrays = dict[str, np.ndarray]


def save_model(model: Model, path: Path) -> None:
    arrays = {
        "format": np.array(MODEL_FORMAT),
        "known_ids": model.towers.known_ids,
        "ranker": np.frombuffer(model.ranker.to_text().encode() if model.ranker else b"", np.uint8),
        **({"prior": model.ranker.prior, "pace": model.ranker.pace} if model.ranker else {}),
        **({"correction": np.array(model.ranker.correction)} if model.ranker else {}),
        **{f"towers.{name}": weights.numpy() for name, weights in model.towers.state_dict().items()},
    }
    save_file(arrays | _flatten(model.towers.layout, "layout") | _flatten(model.factors, "factors"), path)


def load_model(path: Path) -> Model:
    arrays = _load(path)
    if arrays["format"] > MODEL_FORMAT:
        raise ValueError("it was written by a later release")
    towers = Towers(_rebuild(Layout, "layout", arrays), arrays["known_ids"])
    towers.load_state_dict({name: torch.from_numpy(arrays[f"towers.{name}"]) for name in towers.state_dict()})
    trees = arrays["ranker"].tobytes().decode()
    correction = Correction(*arrays.get("correction", ()))
    ranker = Ranker.from_text(trees, arrays["prior"], arrays["pace"], correction) if trees else None
    return Model(towers, _rebuild(Factors, "factors", arrays), ranker)


def save_snapshot(snapshot: Snapshot, path: Path) -> None:
    save_file(_flatten(snapshot, "snapshot"), path)


def snapshot_digest(corpus: Corpus) -> str:
    """Changes when a snapshot of the corpus would: with its data, or with what this release puts in one."""
    digest = sha256(repr([*get_type_hints(Snapshot), *FACTS]).encode())
    for array in _flatten(corpus, "corpus").values():
        digest.update(array.data)
    return digest.hexdigest()


def load_snapshot(path: Path) -> Snapshot:
    return _rebuild(Snapshot, "snapshot", _load(path))


def _load(path: Path) -> Arrays:
    return {name: tensor.numpy() for name, tensor in load_file(path).items()}


def _flatten(value: Any, name: str) -> Arrays:
    if is_dataclass(value):
        parts = [field.name for field in fields(value)]
    elif sp.issparse(value):
        parts = ["data", "indices", "indptr", "shape"]
    else:
        return {name: np.asarray(value, order="C")}
    return {key: array for part in parts for key, array in _flatten(getattr(value, part), f"{name}.{part}").items()}


def _rebuild(kind: Any, name: str, arrays: Arrays) -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(**{part: _rebuild(hint, f"{name}.{part}", arrays) for part, hint in get_type_hints(kind).items()})
    if kind is sp.csr_array:
        *parts, shape = (arrays[f"{name}.{part}"] for part in ("data", "indices", "indptr", "shape"))
        return sp.csr_array(tuple(parts), tuple(shape))
    return arrays[name] if kind is np.ndarray else kind(arrays[name])
