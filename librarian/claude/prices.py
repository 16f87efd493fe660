"""What tokens cost. The figures are list prices, for prompts under 100,000 tokens, which all of ours are."""

import json
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from decimal import Decimal
from typing import TYPE_CHECKING, Any, Self

from django.conf import settings

if TYPE_CHECKING:
    from anthropic.types import Usage

# US dollars per million tokens: input, output, and read from the cache.
PRICES = {
    "claude-haiku-5-5": (0.10, 0.50, 0.01),
    "claude-haiku-4-5": (1, 5, 0.10),
    "claude-sonnet-5-6": (2, 10, 0.10),
    "claude-opus-5-6": (4, 20, 0.20),
}
CACHE_WRITE = Decimal("1.25")
HIDDEN_PROMPT = 600  # Tokens that the API adds to describe tools and output formats.


@dataclass(frozen=True)
class Tokens:
    input: int = 0
    output: int = 0
    cache_read: int = 0
    cache_write: int = 0

    def __add__(self, other: "Tokens") -> "Tokens":
        return Tokens(*(ours + theirs for ours, theirs in zip(astuple(self), astuple(other), strict=True)))

    @classmethod
    def used(cls, usage: "Usage") -> Self:
        counts = usage.input_tokens, usage.output_tokens, usage.cache_read_input_tokens
        return cls(*(count or 0 for count in (*counts, usage.cache_creation_input_tokens)))

    @classmethod
    def at_most(cls, request: Mapping[str, Any]) -> Self:
        """No token is shorter than a byte, and no way of reading one is dearer than writing it to the cache."""
        size = len(json.dumps(request, ensure_ascii=False).encode())
        return cls(output=request["max_tokens"], cache_write=size + HIDDEN_PROMPT)

    def cost(self, model: str, *, batch: bool = False) -> Decimal:
        other = settings.CLAUDE_OTHER_PRICE  # By default the dearest, so that the caps err on the safe side.
        price = PRICES.get(model, (*other, other[0]))
        read, written, cached = (Decimal(str(each)) for each in price)
        total = read * (self.input + CACHE_WRITE * self.cache_write) + written * self.output + cached * self.cache_read
        return total / (2_000_000 if batch else 1_000_000)
