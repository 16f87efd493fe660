"""What repos are about, as vectors: their own text, and the text around them in the co-star graph."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import torch

from recommender.engine.arrays import unit
from recommender.engine.data.corpus import Corpus, Repos

TEXT_DIMENSIONS = 128
GRAPH_DIMENSIONS = 96  # The first of those.
CHUNK = 20_000
COLUMNS_AT_ONCE = 16


@dataclass(frozen=True)
class Projection:
    """The principal axes of the encoder's vectors."""

    centre: np.ndarray  # [encoder's dimensions]
    axes: np.ndarray  # [encoder's dimensions, text width]

    @classmethod
    def fit(cls, text: np.ndarray) -> Self:
        text = text[text.any(1)].astype(np.float32)
        centre = text.sum(0) / max(len(text), 1)
        axes = np.linalg.eigh((text - centre).T @ (text - centre))[1][:, ::-1]
        return cls(centre, np.ascontiguousarray(axes[:, : TEXT_DIMENSIONS if len(text) else 0]))

    def apply(self, text: np.ndarray) -> np.ndarray:
        """Rows of length 1, or 0 where there is no vector."""
        reduced = np.empty((len(text), self.axes.shape[1]), np.float32)
        for start in range(0, len(text), CHUNK):
            chunk = _widened(text[start : start + CHUNK])
            reduced[start : start + CHUNK] = unit(chunk @ self.axes - self.centre @ self.axes) * np.any(
                chunk, axis=1, keepdims=True
            )
        return reduced


@dataclass(frozen=True)
class EncodedRepos(Repos):
    """Repos with their vectors, each of length 1 or all zeros."""

    text_vector: np.ndarray
    graph_vector: np.ndarray

    @property
    def subject(self) -> np.ndarray:
        """The two together, so that a repo known only by name and one too new for the graph can be compared."""
        return _subject(self.text_vector.copy(), self.graph_vector)


@dataclass(frozen=True)
class Embeddings:
    """Tables that `Repos.text` and `Repos.node` point into."""

    texts: np.ndarray
    nodes: np.ndarray  # Half floats.

    @classmethod
    def of(cls, corpus: Corpus, projection: Projection, earlier: Self | None = None) -> Self:
        """`earlier` is of the same corpus on an earlier day. What it has is not computed again."""
        texts = earlier.texts if earlier else projection.apply(corpus.texts)
        size, width = len(corpus.graph.degree), min(GRAPH_DIMENSIONS, texts.shape[1])
        if earlier and len(earlier.nodes) == size:
            return earlier
        nodes = np.zeros((size, width), np.float16)
        for start in range(0, width if corpus.graph else 0, COLUMNS_AT_ONCE):
            columns = slice(start, start + COLUMNS_AT_ONCE)
            nodes[:-1, columns] = torch.from_numpy(
                corpus.graph.spread(texts[corpus.repos.text[: size - 1], columns])
            ).half()
        for start in range(0, size, CHUNK):
            nodes[start : start + CHUNK] = torch.from_numpy(unit(_widened(nodes[start : start + CHUNK]))).half()
        return cls(texts, nodes)

    def encode(self, repos: Repos) -> EncodedRepos:
        columns = (getattr(repos, column.name) for column in fields(Repos))
        return EncodedRepos(*columns, self.texts[repos.text], _widened(self.nodes[repos.node]))  # type: ignore[call-arg]

    def subjects(self, repos: Repos, rows: np.ndarray) -> np.ndarray:
        """`encode(repos[rows]).subject`, without the other columns."""
        return _subject(self.texts[repos.text[rows]], _widened(self.nodes[repos.node[rows]]))


def _subject(text: np.ndarray, graph: np.ndarray) -> np.ndarray:
    text[:, : graph.shape[1]] += graph
    return unit(text)


def _widened(halves: np.ndarray) -> np.ndarray:
    return torch.tensor(halves).float().numpy()  # Many times faster than numpy.
