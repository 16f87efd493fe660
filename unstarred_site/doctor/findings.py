from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum

from catalog.errors import Refusal


class State(StrEnum):
    OK = "ok"
    OFF = "off"  # Not set up, or not tried.
    FAILED = "FAILED"


@dataclass(frozen=True)
class Finding:
    name: str
    state: State
    words: str  # For a failure, the service's own.
    advice: str = ""


def attempt(name: str, call: Callable[[], str], advice: str | Callable[[Refusal], str]) -> Finding:
    """`call` says what it found, or raises a Refusal."""
    try:
        return Finding(name, State.OK, call())
    except Refusal as refusal:
        return Finding(name, State.FAILED, str(refusal), advice if isinstance(advice, str) else advice(refusal))
