"""Fits the towers with in-batch softmax, corrected for the popularity of the time.

A star's logit is taste + log(the repo's popularity that week). In-batch negatives need the logQ correction, which takes
the log of their sampling rate from each logit. A batch holds the stars of the same few weeks, so that rate is the
popularity, the two terms cancel, and the dot product learns taste alone. Serving adds today's popularity back.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch.nn import functional as F

from recommender.engine.arrays import Groups
from recommender.engine.data.corpus import Corpus
from recommender.engine.data.identity import RepoKeys
from recommender.engine.models.inputs import InputSpec
from recommender.engine.models.towers import HistoryBatch, Towers, TowerShape, history_batch

WARM_RATE = 0.4  # Of the learning rate, when going on from earlier weights.
ID_RATE = 5  # Ids learn this much faster, since each is seldom in a batch.
NEWCOMER_STARS = 1 / 0.12  # The mean length of a history that is cut short.


@dataclass(frozen=True)
class TowerConfig:
    epochs: float = 1.6
    min_steps: int = 150
    max_steps: int = 4000
    batch: int = 512
    learning_rate: float = 3e-3
    weight_decay: float = 1.0
    min_stars_for_id: int = 5
    id_dropout: float = 0.5
    shortened: float = 0.25  # The share of histories cut down to a newcomer's length.
    undated_weight: float = 0.25
    half_life: float = 365.0  # Of a star's chance to be trained on.
    period: float = 21.0  # The days that one batch spans.
    skip: int = 30  # Up to this many of the latest stars are left out, since a shelf must last for a while.


def fit_towers(
    corpus: Corpus,
    inputs: InputSpec,
    content: np.ndarray,
    config: TowerConfig,
    seed: int,
    start: Towers | None = None,
    effort: float = 1.0,
) -> Towers:
    """From scratch, or on from `start`, which is left as it is. `effort` scales the number of steps."""
    torch.manual_seed(seed)
    rng = np.random.default_rng(seed)
    towers = Towers(inputs, RepoKeys.of(corpus.repos)[corpus.star_counts >= config.min_stars_for_id])
    if start:
        carried = start.ids[torch.from_numpy(np.r_[0, start.slots(towers.known)])]
        towers.load_state_dict(start.state_dict() | {"ids": carried})
    examples = _Examples(corpus, config, towers.shape)
    if not examples.weights.any():
        return towers
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    towers.to(device)
    table, slots = (torch.from_numpy(each).to(device) for each in (content, towers.slots(corpus.repos)))
    steps = int(effort * np.clip(config.epochs * examples.size / config.batch, config.min_steps, config.max_steps)) + 1
    rate = config.learning_rate * (WARM_RATE if start else 1)
    groups: list[dict[str, Any]] = [
        {"params": [towers.ids], "lr": rate * ID_RATE},
        {"params": [p for p in towers.parameters() if p is not towers.ids]},
    ]
    optimizer = torch.optim.AdamW(groups, rate, weight_decay=config.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, steps)
    for histories, starred in examples.batches(steps, rng):
        repos = torch.from_numpy(starred).to(device)
        keep_id, keep_counts = torch.from_numpy(rng.random((2, len(repos))) >= config.id_dropout).to(device)
        positives = table[repos]
        positives[:, inputs.columns("counts")] *= keep_counts[:, None]
        logits = (
            towers.queries(histories, table, slots)
            / towers.shape.temperature
            @ towers.repos(positives, slots[repos] * keep_id).T
        )
        repeats = (repos[:, None] == repos).fill_diagonal_(False)
        loss = F.cross_entropy(logits.masked_fill(repeats, -30), torch.arange(len(repos), device=device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return towers.cpu()


class _Examples:
    """Each star after a person's first, with the stars before it as its history."""

    def __init__(self, corpus: Corpus, config: TowerConfig, shape: TowerShape) -> None:
        self.corpus, self.config, self.shape = corpus, config, shape
        stars, ages = corpus.stars, corpus.ages
        dated = np.isfinite(ages)
        usable = np.flatnonzero(np.arange(len(stars)) > corpus.starts[stars.person])
        periods = np.where(dated, ages // config.period, -1)[usable]
        self.stars = usable[np.argsort(periods, kind="stable")]
        periods, self.sizes = np.unique(periods, return_counts=True)
        self.starts = np.cumsum(self.sizes) - self.sizes
        undated = config.undated_weight if dated.mean() > 0.2 else 1
        self.weights = self.sizes * np.where(periods < 0, undated, 0.5 ** (periods * config.period / config.half_life))
        self.weights *= self.sizes > 1
        self.size = self.weights.sum() * 2
        rows, person = Groups.of(corpus.repos.owner, corpus.repos.created).members(corpus.people.login, shape.own)
        self.own = np.full((len(corpus.people), shape.own), -1)
        self.own[person, np.arange(len(person)) - np.searchsorted(person, person)] = rows

    def batches(self, steps: int, rng: np.random.Generator) -> Iterator[tuple[HistoryBatch, np.ndarray]]:
        corpus, stars = self.corpus, self.corpus.stars
        for period in rng.choice(len(self.sizes), steps, p=self.weights / self.weights.sum()):
            size = min(self.config.batch, self.sizes[period])
            chosen = self.stars[self.starts[period] + rng.choice(self.sizes[period], size, replace=False)]
            start = corpus.starts[stars.person[chosen]]
            stop = np.maximum(start + 1, chosen - rng.integers(self.config.skip + 1, size=size))
            short = rng.random(size) < self.config.shortened
            start = np.where(short, np.maximum(start, stop - rng.geometric(1 / NEWCOMER_STARS, size)), start)
            own = self.own[stars.person[chosen]]
            existed = (corpus.repos.created[own] < stars.day[chosen, None]) & (own != stars.repo[chosen, None])
            idle = stars.day[chosen] - stars.day[stop - 1]
            yield (
                history_batch(self.shape, stars.repo, start, stop, np.where(existed, own, -1), idle),
                stars.repo[chosen].astype(np.int64),
            )
