"""Dataclasses of arrays as safetensors files, which hold no code and are memory-mapped when read."""

from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import Any, get_origin, get_type_hints

import numpy as np
import scipy.sparse as sp
from safetensors.numpy import save_file
from safetensors.torch import load_file

Arrays = dict[str, np.ndarray]
SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def save(arrays: Arrays, path: Path) -> None:
    save_file(arrays, path)


def load(path: Path) -> Arrays:
    return {name: tensor.numpy() for name, tensor in load_file(path).items()}


def flatten(value: Any, name: str) -> Arrays:
    """Each array under its dotted path."""
    if is_dataclass(value):
        value = {field.name: getattr(value, field.name) for field in fields(value)}
    elif sp.issparse(value):
        value = {part: getattr(value, part) for part in SPARSE_PARTS}
    if not isinstance(value, dict):
        return {name: np.asarray(value, order="C")}
    return {key: array for part, inner in value.items() for key, array in flatten(inner, f"{name}.{part}").items()}


def rebuild(kind: Any, name: str, arrays: Arrays) -> Any:
    if is_dataclass(kind) and isinstance(kind, type):
        return kind(**{part: rebuild(hint, f"{name}.{part}", arrays) for part, hint in get_type_hints(kind).items()})
    if kind is sp.csr_array:
        *parts, shape = (arrays[f"{name}.{part}"] for part in SPARSE_PARTS)
        return sp.csr_array(tuple(parts), tuple(shape))
    if get_origin(kind) is dict:
        return {key.removeprefix(f"{name}."): array for key, array in arrays.items() if key.startswith(f"{name}.")}
    return arrays[name] if kind is np.ndarray else kind(arrays[name])
