"""Grows trees with LightGBM, in a process of its own.

On macOS, LightGBM and torch each load an OpenMP runtime, and a process that has both crashes. So the process that has
torch never imports LightGBM: it runs this file, and evaluates the trees itself.
"""

import json
import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np


def boost(settings: dict[str, Any], trees: int, names: list[str], **dataset: np.ndarray) -> str:
    """The model as LightGBM's text. `dataset` holds the arrays that `lightgbm.Dataset` takes."""
    with TemporaryDirectory(prefix="unstarred-") as folder:
        np.savez(Path(folder, "dataset.npz"), allow_pickle=False, **dataset)
        command = [sys.executable, "-P", __file__, folder, json.dumps([settings, trees, names])]
        subprocess.run(command, env=os.environ | _openmp_path(), check=True)
        return Path(folder, "trees.txt").read_text()


def _openmp_path() -> dict[str, str]:
    """LightGBM brings no OpenMP runtime, and the system may have none, so it gets the file that torch came with."""
    torch = find_spec("torch")
    assert torch and torch.origin
    variable = "DYLD_LIBRARY_PATH" if sys.platform == "darwin" else "LD_LIBRARY_PATH"
    return {variable: os.pathsep.join(filter(None, [os.environ.get(variable), str(Path(torch.origin).parent / "lib")]))}


def _train(folder: Path, settings: dict[str, Any], trees: int, names: list[str]) -> None:
    import lightgbm

    dataset = lightgbm.Dataset(**np.load(folder / "dataset.npz"), feature_name=names)
    lightgbm.train(settings, dataset, trees).save_model(folder / "trees.txt")


if __name__ == "__main__":
    _train(Path(sys.argv[1]), *json.loads(sys.argv[2]))
