"""How many threads the numerical libraries run. They read these variables as they load, so set them first."""

import os


def limit_threads(*, to_one: bool) -> None:
    """`to_one` is for a process that only makes shelves, each of which is too small to share among threads."""
    # Threads otherwise spin while they wait, which makes training several times slower on shared cores.
    limits = {"OMP_WAIT_POLICY": "PASSIVE", "OPENBLAS_NUM_THREADS": "1", "VECLIB_MAXIMUM_THREADS": "1"}
    for name, value in limits.items():
        os.environ.setdefault(name, value)
    if to_one:
        os.environ.update(OMP_NUM_THREADS="1", MKL_NUM_THREADS="1")
