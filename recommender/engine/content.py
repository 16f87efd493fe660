"""A repo's fixed inputs as one row of numbers: text, language, fingerprint, counts, age and flags."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import torch

from recommender.engine.arrays import unit
from recommender.engine.corpus import Corpus, Repos

TEXT_DIMENSIONS = 128
LANGUAGES = 32
CHUNK = 20_000

# A field that only some repos have tends to be filled in for those that were starred later, and so tells the future.
ENOUGH_COVERAGE = 0.9


@dataclass(frozen=True)
class Layout:
    """Which inputs a model has. Text comes first and languages second."""

    centre: np.ndarray  # [encoder's dimensions]
    axes: np.ndarray  # [encoder's dimensions, text width]
    languages: np.ndarray
    label_bits: np.ndarray
    has_counts: bool
    has_created: bool
    born: float  # Ages are measured from this day, so that a repo's row stays the same.

    @classmethod
    def fit(cls, earliest: Corpus, whole: Corpus, scored_from: float, seed: int) -> Self:
        """Learns from `earliest` alone; `whole` says only which fields exist.

        A field is an input only if it was there by `scored_from`, so that the towers that are scored have used it.
        """
        starred = np.flatnonzero(earliest.star_counts)
        text = earliest.repos.text[np.random.default_rng(seed).permutation(starred)[:CHUNK]].astype(np.float32)
        text = text[text.any(1)]
        centre = text.sum(0) / max(len(text), 1)
        width = TEXT_DIMENSIONS if len(text) else 0
        axes = np.linalg.eigh((text - centre).T @ (text - centre))[1][:, ::-1][:, :width]
        languages, repos = np.unique(earliest.repos.language[starred], return_counts=True)
        commonest = languages[np.argsort(-repos, kind="stable")]
        counted = whole.counts.repo[whole.counts.day < scored_from]
        labelled = whole.fingerprints.labels[whole.fingerprints.day < scored_from]
        labels = np.bitwise_or.reduce(labelled, initial=0) * (2 * len(labelled) >= len(whole.fingerprints))
        return cls(
            centre,
            np.ascontiguousarray(axes),
            commonest[commonest != 0][:LANGUAGES],
            np.flatnonzero(labels >> np.arange(63) & 1),
            has_counts=bool(np.isin(starred, counted).mean() >= ENOUGH_COVERAGE),
            has_created=bool(np.isfinite(earliest.repos.created[starred]).mean() >= ENOUGH_COVERAGE),
            born=float(np.nanmax(earliest.repos.created[starred], initial=0)),
        )

    @property
    def text_width(self) -> int:
        return self.axes.shape[1]

    @property
    def language_columns(self) -> slice:
        return slice(self.text_width, self.text_width + len(self.languages))

    @property
    def count_columns(self) -> slice:
        return slice(self.width - 3 * self.has_counts, self.width)

    @property
    def width(self) -> int:
        return self.language_columns.stop + len(self.label_bits) + 2 + self.has_created + 3 * self.has_counts

    def content(self, repos: Repos) -> np.ndarray:
        """[repos, width]. The text part has length 1, or 0 where there is no vector."""
        content = np.empty((len(repos), self.width), np.float32)
        for start in range(0, len(repos), CHUNK):
            content[start : start + CHUNK] = np.hstack(self._parts(repos[start : start + CHUNK]), dtype=np.float32)
        return content

    def _parts(self, repos: Repos) -> list[np.ndarray]:
        text = torch.tensor(repos.text).float().numpy()  # Many times faster than numpy at widening half floats.
        parts = [
            unit(text @ self.axes - self.centre @ self.axes) * text.any(1, keepdims=True),
            (repos.language[:, None] == self.languages) * 0.3,
            (repos.labels[:, None] >> self.label_bits & 1) * 0.2,
            repos.flags * 0.3,
        ]
        if self.has_created:
            parts.append(np.nan_to_num(np.arcsinh((self.born - repos.created[:, None]) / 365)) * 0.1)
        if self.has_counts:
            parts.append(np.nan_to_num(np.log1p(repos.counts)) * 0.03)
        return parts
