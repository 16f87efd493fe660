"""The repos of a snapshot that are about a subject, whether or not they have its words."""

from collections.abc import Sequence
from contextlib import suppress
from functools import lru_cache

import numpy as np

from catalog import subjects
from catalog.models import Repo
from catalog.text import encoder
from recommender.engine.arrays import unit
from recommender.engine.models.inputs import InputSpec
from recommender.engine.retrieval.snapshot import Snapshot
from recommender.versions import bulk

NEAR = 0.45  # A cosine of reduced text vectors. Below it, most repos are about something else.
NEAR_BY_GRAPH = 0.55
EXAMPLES = 500
EXAMPLES_WEIGHT = 2  # Of their mean, which is short if they have little in common, beside the subject's own vector.
CHUNK = 50_000
REMEMBERED = 256


class Subjects:
    def __init__(self, snapshot: Snapshot, inputs: InputSpec) -> None:
        self.snapshot, self.inputs = snapshot, inputs
        # Finding a subject's rows reads the whole catalogue, so it is done once for each snapshot.
        self.rows = lru_cache(REMEMBERED)(self._rows)
        self.direction = lru_cache(REMEMBERED)(self._direction)

    def near(self, subject: str, ids: Sequence[int], unless_nearer: str = "") -> set[int]:
        """Those of `ids` that are close to it in meaning, and closer than to the words in `unless_nearer`."""
        rows = self._rows_of(np.array(ids, np.int64))
        text = self.snapshot.text(rows)
        bar = np.maximum(NEAR, text @ self._encoded(unless_nearer)) if unless_nearer else NEAR
        return set(self.snapshot.repos.id[rows[text @ self.direction(subject) > bar]].tolist())

    def _rows(self, subject: str) -> np.ndarray:
        repos, direction = self.snapshot.repos, self.direction(subject)
        chunks = np.array_split(np.arange(len(repos)), len(repos) // CHUNK + 1)
        near = np.concatenate([rows[self._about(rows, direction)] for rows in chunks])
        denying = Repo.objects.filter(subjects.denies(subject), pk__in=self.snapshot.repos.id[near].tolist())
        mentioning = self._rows_of(bulk.ids(Repo.objects.filter(subjects.mentions(subject))))
        return np.union1d(np.setdiff1d(near, self._rows_of(bulk.ids(denying))), mentioning)

    def _about(self, rows: np.ndarray, direction: np.ndarray) -> np.ndarray:
        """By their own text or, for those known only by name, by the text around them in the graph."""
        snapshot = self.snapshot
        closeness = snapshot.embeddings.subjects(snapshot.repos, rows) @ direction
        described = snapshot.repos.text[rows] > 0
        closeness[described] = snapshot.text(rows[described]) @ direction
        return closeness > np.where(described, NEAR, NEAR_BY_GRAPH)

    def _direction(self, subject: str) -> np.ndarray:
        """The encoder knows little of a word like "LLM", so the repos with that topic say what it means."""
        tagged = np.sort(self._rows_of(bulk.ids(Repo.objects.showable().filter(subjects.tagged(subject)))))
        examples = self.snapshot.text(tagged[:: len(tagged) // EXAMPLES + 1])
        mean = examples.sum(0) / (len(examples) + 2)  # One or two examples count for less.
        return unit((self._encoded(subject) + EXAMPLES_WEIGHT * mean)[None])[0]

    def _encoded(self, words: str) -> np.ndarray:
        projection = self.inputs.projection
        with suppress(encoder.EncoderUnavailable):
            if self.snapshot.has_text:
                return projection.apply(encoder.encoder(self.inputs.encoding.encoder).encode([words]))[0]
        return np.zeros(projection.axes.shape[1], np.float32)

    def _rows_of(self, ids: np.ndarray) -> np.ndarray:
        rows = self.snapshot.by_id.first(ids)
        return rows[rows >= 0]
