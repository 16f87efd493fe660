"""What a model file says about itself. A version is served by its manifest, whatever later code would choose."""

from dataclasses import dataclass
from typing import Self

from pydantic import TypeAdapter

from recommender.engine.data.corpus import Encoding
from recommender.engine.models.inputs import Input
from recommender.engine.models.ranker import RankerSpec
from recommender.engine.models.towers import TowerShape

FORMAT = 2  # Stored models must stay readable: a change needs a new number and a way to read the old.


class Incompatible(Exception):
    """This release can't serve a model as it was trained."""


@dataclass(frozen=True)
class Manifest:
    encoding: Encoding
    inputs: tuple[Input, ...]
    towers: TowerShape
    factor_confidence: float
    sources: dict[str, int]  # How many candidates each gives.
    ranker: RankerSpec | None
    format: int = FORMAT

    @classmethod
    def from_json(cls, text: bytes) -> Self:
        return TypeAdapter(cls).validate_json(text)

    def to_json(self) -> bytes:
        return TypeAdapter(Manifest).dump_json(self)
