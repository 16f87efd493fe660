"""Shelves, neighbours and interests, from the served version.

This is the one entry to the engine for the rest of the site: `serving.shelves.shelf(...)`. The modules below load on
first use, because the engine brings PyTorch, which Django's start-up and the workers must do without.
"""

from importlib import import_module
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from recommender.serving import current, interests, shelves, space

__all__ = ["current", "interests", "shelves", "space"]


def __getattr__(name: str) -> ModuleType:
    if name not in __all__:
        raise AttributeError(name)
    return import_module(f"{__name__}.{name}")
