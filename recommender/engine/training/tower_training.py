"""Fits the towers with in-batch softmax, corrected for the popularity of the time.

A star's logit is taste + log(the repo's popularity that week). In-batch negatives need the logQ correction, which takes
the log of their sampling rate from each logit. A batch holds the stars of the same few weeks, so that rate is the
popularity, the two terms cancel, and the dot product learns taste alone. Serving adds today's popularity back.

Some batches come from the co-star graph, so that a repo which nobody here has starred has a true position too.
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
from recommender.engine.data.public import Graph
from recommender.engine.models.embeddings import CHUNK, Embeddings
from recommender.engine.models.inputs import InputSpec
from recommender.engine.models.towers import HistoryBatch, Towers, TowerShape, history_batch

WARM_RATE = 0.4  # Of the learning rate, when going on from earlier weights.
ID_RATE = 5  # Ids learn this much faster, since each is seldom in a batch.
GRAPH_HISTORY = 6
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
    graph_share: float = 0.2  # Of the batches.
    undated_weight: float = 0.25
    half_life: float = 365.0  # Of a star's chance to be trained on.
    period: float = 21.0  # The days that one batch spans.
    skip: int = 30  # Up to this many of the latest stars are left out, since a shelf must last for a while.


def fit_towers(
    corpus: Corpus,
    inputs: InputSpec,
    embeddings: Embeddings,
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
    examples, repos = _Examples(corpus, config, towers.shape), corpus.known_repos()
    teaches = bool(corpus.graph) and inputs.has("graph")
    graph_share = (config.graph_share if examples.weights.any() else 1) * teaches
    if not (examples.weights.any() or teaches):
        return towers
    device = torch.accelerator.current_accelerator(check_available=True) or "cpu"
    towers.to(device)
    chunks = np.array_split(examples.rows, len(examples.rows) // CHUNK + 1)
    starred = tuple(
        map(torch.cat, zip(*(towers.tensors(embeddings.encode(repos[rows])) for rows in chunks), strict=True))
    )
    steps = int(effort * np.clip(config.epochs * examples.size / config.batch, config.min_steps, config.max_steps)) + 1
    rate = config.learning_rate * (WARM_RATE if start else 1)
    groups: list[dict[str, Any]] = [
        {"params": [towers.ids], "lr": rate * ID_RATE},
        {"params": [p for p in towers.parameters() if p is not towers.ids]},
    ]
    optimizer = torch.optim.AdamW(groups, rate, weight_decay=config.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0.05, steps)
    stars, neighbourhoods = examples.batches(steps, rng), _neighbourhoods(corpus.graph, config, towers.shape, rng)
    for from_graph in rng.random(steps) < graph_share:
        if from_graph:
            rows, histories, targets = next(neighbourhoods)
            table, slots = towers.tensors(embeddings.encode(repos[rows]))
        else:
            (histories, targets), (table, slots) = next(stars), starred
        wanted = torch.from_numpy(targets).to(device)
        keep_id, keep_counts = torch.from_numpy(rng.random((2, len(wanted))) >= config.id_dropout).to(device)
        positives = table[wanted]
        positives[:, inputs.columns("counts")] *= keep_counts[:, None]
        queries = towers.queries(histories, table, slots) / towers.shape.temperature
        logits = queries @ towers.repos(positives, slots[wanted] * keep_id).T
        repeats = (wanted[:, None] == wanted).fill_diagonal_(False)
        loss = F.cross_entropy(logits.masked_fill(repeats, -30), torch.arange(len(wanted), device=device))
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        schedule.step()
    return towers.cpu()


def _neighbourhoods(
    graph: Graph, config: TowerConfig, shape: TowerShape, rng: np.random.Generator
) -> Iterator[tuple[np.ndarray, HistoryBatch, np.ndarray]]:
    """Repos of the graph, each as the next star of somebody who starred a few of its neighbours.

    Gives rows of the corpus, then histories and targets as places among those.
    """
    links, size = graph.links, config.batch
    while True:
        targets = links.indices[rng.integers(links.nnz, size=size)]
        first, degree = links.indptr[targets], links.indptr[targets + 1] - links.indptr[targets]
        neighbours = links.indices[first[:, None] + rng.integers(degree[:, None], size=(size, GRAPH_HISTORY))]
        start = size + np.arange(size) * GRAPH_HISTORY
        rows, stop = np.r_[targets, neighbours.ravel()], start + rng.integers(1, GRAPH_HISTORY + 1, size)
        histories = history_batch(shape, np.arange(len(rows)), start, stop, np.full((size, 1), -1), np.zeros(size))
        yield rows, histories, np.arange(size)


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
        undated = config.undated_weight if dated.sum() > 0.2 * len(dated) else 1
        self.weights = self.sizes * np.where(periods < 0, undated, 0.5 ** (periods * config.period / config.half_life))
        self.weights *= self.sizes > 1
        self.size = self.weights.sum() * 2
        rows, person = Groups.of(corpus.repos.owner, corpus.repos.created).members(corpus.people.login, shape.own)
        self.own = np.full((len(corpus.people), shape.own), -1)
        self.own[person, np.arange(len(person)) - np.searchsorted(person, person)] = rows
        self.rows = np.union1d(stars.repo, rows)  # Batches name repos by their place among these.
        self.place = np.searchsorted(self.rows, stars.repo)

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
            own = np.where(existed, np.searchsorted(self.rows, own), -1)
            yield history_batch(self.shape, self.place, start, stop, own, idle), self.place[chosen]
