"""The towers' inputs: all that is known of a repo, such as its text, language and age, as one row of numbers.

An input is a pair of functions in `INPUTS`. A model keeps what the first one returned, and is served with that.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from recommender.engine.data.corpus import Corpus, Encoding, Repos
from recommender.engine.models.embeddings import CHUNK, EncodedRepos, Projection

GRAPH_INPUT = 64  # The first dimensions of a graph vector.
LANGUAGES = 32
YEAR = 365

# A field that only some repos have tends to be filled in for those that were starred later, and so tells the future.
ENOUGH_COVERAGE = 0.9


@dataclass(frozen=True)
class Input:
    """One input as a model was trained with it."""

    name: str
    width: int
    scale: float
    vocabulary: tuple[int | str, ...] = ()  # A word for each column. Languages are hashed.
    origin: float = 0.0  # What its values are measured from.


@dataclass(frozen=True)
class Known:
    """What inputs are chosen from. A field counts only if it was there before the split that is scored."""

    starred: Repos  # By the first split.
    projection: Projection
    count_coverage: float  # The share of those that have GitHub's counts.
    labels: tuple[str, ...]
    has_graph: bool


@dataclass(frozen=True)
class InputSpec:
    encoding: Encoding
    projection: Projection
    inputs: tuple[Input, ...]

    @classmethod
    def fit(cls, earliest: Corpus, whole: Corpus, scored_from: float, seed: int) -> Self:
        """Learns from `earliest` alone; `whole` says only which fields existed by `scored_from`."""
        starred = np.flatnonzero(earliest.star_counts)
        texts = earliest.repos.text[starred] if len(starred) >= len(whole.texts) / 100 else np.arange(len(whole.texts))
        projection = Projection.fit(whole.texts[np.random.default_rng(seed).permutation(texts)[:CHUNK]])
        counted = whole.counts.repo[whole.counts.day < scored_from]
        labelled = whole.fingerprints.labels[whole.fingerprints.day < scored_from]
        bits = int(np.bitwise_or.reduce(labelled, initial=0)) * (2 * len(labelled) >= len(whole.fingerprints))
        labels = tuple(word for bit, word in enumerate(whole.encoding.labels) if bits >> bit & 1)
        coverage = np.isin(starred, counted).sum() / max(len(starred), 1)
        has_graph = (bool(whole.graph) and whole.graph.day <= scored_from < np.inf) or bool(earliest.graph)
        known = Known(earliest.repos[starred], projection, coverage, labels, has_graph)
        chosen = (kind.choose(known) for kind in INPUTS.values())
        return cls(whole.encoding, projection, tuple(each for each in chosen if each.width))

    @cached_property
    def width(self) -> int:
        return sum(each.width for each in self.inputs)

    @property
    def text_width(self) -> int:
        return self.projection.axes.shape[1]

    def has(self, name: str) -> bool:
        return any(each.name == name for each in self.inputs)

    def columns(self, name: str) -> slice:
        """Empty if the model lacks that input."""
        start = 0
        for each in self.inputs:
            if each.name == name:
                return slice(start, start + each.width)
            start += each.width
        return slice(0, 0)

    def content(self, repos: EncodedRepos) -> np.ndarray:
        """[repos, width]"""
        content = np.empty((len(repos), self.width), np.float32)
        for each in self.inputs:
            content[:, self.columns(each.name)] = INPUTS[each.name].encode(repos, each, self) * each.scale
        return content


class Kind(NamedTuple):
    choose: Callable[[Known], Input]  # A width of 0 leaves it out.
    encode: Callable[[EncodedRepos, Input, InputSpec], np.ndarray]  # [repos, width], before scaling.


def _choose_languages(known: Known) -> Input:
    languages, repos = np.unique(known.starred.language[known.starred.language != 0], return_counts=True)
    commonest = languages[np.argsort(-repos, kind="stable")][:LANGUAGES]
    return Input("language", len(commonest), 0.3, tuple(commonest.tolist()))


def _encode_labels(repos: Repos, labels: Input, spec: InputSpec) -> np.ndarray:
    bits = np.array([spec.encoding.labels.index(str(word)) for word in labels.vocabulary])
    return repos.labels[:, None] >> bits & 1


def _choose_age(known: Known) -> Input:
    """Ages are measured from one day, so that a repo's row stays the same."""
    created = known.starred.created
    covered = np.isfinite(created).sum() >= ENOUGH_COVERAGE * max(len(created), 1)
    return Input("age", int(covered), 0.1, origin=float(np.nanmax(created, initial=0)))


INPUTS = {
    "text": Kind(
        lambda known: Input("text", known.projection.axes.shape[1], 1.0),
        lambda repos, *_: repos.text_vector,
    ),
    "graph": Kind(
        lambda known: Input("graph", min(GRAPH_INPUT, known.projection.axes.shape[1]) * known.has_graph, 1.0),
        lambda repos, each, _: repos.graph_vector[:, : each.width],
    ),
    "language": Kind(_choose_languages, lambda repos, each, _: repos.language[:, None] == np.array(each.vocabulary)),
    "fingerprint": Kind(lambda known: Input("fingerprint", len(known.labels), 0.2, known.labels), _encode_labels),
    "flags": Kind(lambda _: Input("flags", 2, 0.3), lambda repos, *_: np.c_[repos.fork, repos.archived]),
    "age": Kind(
        _choose_age, lambda repos, each, _: np.nan_to_num(np.arcsinh((each.origin - repos.created[:, None]) / YEAR))
    ),
    "counts": Kind(
        lambda known: Input("counts", 3 * (known.count_coverage >= ENOUGH_COVERAGE), 0.03),
        lambda repos, *_: np.nan_to_num(np.log1p(np.c_[repos.github_stars, repos.github_forks, repos.size])),
    ),
}
