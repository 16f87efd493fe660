"""Two networks that put people and repos in one space, where a dot product is a measure of taste."""

from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from recommender.engine.data.corpus import Repos
from recommender.engine.data.identity import RepoKeys
from recommender.engine.models.embeddings import EncodedRepos
from recommender.engine.models.inputs import InputSpec


@dataclass(frozen=True)
class TowerShape:
    dimensions: int = 64
    id_dimensions: int = 32
    hidden: int = 192
    temperature: float = 0.1
    gain: float = 6.0  # Content rows have a length near 1; this brings their entries near the layers' starting scale.
    latest: int = 10  # How many repos each of a query's means is taken over.
    recent: int = 64
    spread: int = 48
    own: int = 8


@dataclass(frozen=True)
class HistoryBatch:
    """A batch of histories. Arrays are [histories, places] of rows into a content table, with -1 for an empty place."""

    recent: np.ndarray  # Newest first.
    spread: np.ndarray  # Evenly over the whole history.
    own: np.ndarray
    scalars: np.ndarray  # [histories, 2]: volume and recency.


def history_batch(
    shape: TowerShape, rows: np.ndarray, start: np.ndarray, stop: np.ndarray, own: np.ndarray, idle_days: np.ndarray
) -> HistoryBatch:
    """Of the histories `rows[start:stop]`, none of them empty unless `rows` ends in -1."""
    size = (stop - start)[:, None]
    back, steps = np.arange(shape.recent), np.arange(shape.spread)
    recent = np.where(back < size, rows[(stop[:, None] - 1 - back).clip(0)], -1)
    spread = np.where(
        steps < size,
        rows[(start[:, None] + steps * size.clip(shape.spread) // shape.spread).clip(max=len(rows) - 1)],
        -1,
    )
    scalars = np.c_[np.log1p(size) / 4 - 1, np.log1p(np.nan_to_num(idle_days).clip(0, 30)) / 4]
    return HistoryBatch(recent, spread, own, scalars.astype(np.float32))


class Towers(nn.Module):
    """Only repos with enough stars have an id vector. The rest take slot 0, which is zeros, and rely on content."""

    def __init__(self, inputs: InputSpec, known: RepoKeys, shape: TowerShape = TowerShape()) -> None:
        super().__init__()
        self.inputs, self.known, self.shape = inputs, known, shape
        self.ids = nn.Parameter(torch.zeros(len(known) + 1, shape.id_dimensions))
        self.repo_tower = _network(shape, inputs.width + shape.id_dimensions)
        self.query_tower = _network(shape, 3 * inputs.width + shape.id_dimensions + 3)
        self.own_repos = nn.Linear(inputs.width, shape.hidden, bias=False)
        nn.init.zeros_(self.own_repos.weight)  # So own repos change nothing until a corpus has taught what they mean.

    def slots(self, repos: Repos | RepoKeys) -> np.ndarray:
        """[repos]: their places in the id table."""
        return self.known.find(repos).astype(np.int64) + 1

    def repos(self, content: Tensor, slots: Tensor) -> Tensor:
        ids = F.embedding(slots, self.ids, padding_idx=0)
        return F.normalize(self.repo_tower(torch.cat([content * self.shape.gain, ids], 1)))

    def queries(self, batch: HistoryBatch, content: Tensor, slots: Tensor) -> Tensor:
        """From three means of the stars' content, the mean of their ids, volume, recency and language entropy."""
        latest, recent, spread = (
            _mean(rows, content) for rows in (batch.recent[:, : self.shape.latest], batch.recent, batch.spread)
        )
        shares = F.normalize(recent[:, self.inputs.columns("language")], p=1)
        entropy = torch.special.entr(shares).sum(1, keepdim=True) / 2
        rows = torch.as_tensor(batch.recent, device=slots.device)
        ids = F.embedding_bag(slots[rows] * (rows >= 0), self.ids, mode="mean", padding_idx=0)
        scalars = torch.as_tensor(batch.scalars, device=slots.device)
        hidden = self.query_tower[0](
            torch.cat(
                [latest * self.shape.gain, recent * self.shape.gain, spread * self.shape.gain, ids, scalars, entropy], 1
            )
        )
        if (batch.own >= 0).any():
            hidden = hidden + self.own_repos(_mean(batch.own, content) * self.shape.gain)
        return F.normalize(self.query_tower[1:](hidden))

    @torch.no_grad()
    def place(self, repos: EncodedRepos) -> np.ndarray:
        """[repos, dimensions]"""
        return self.repos(*self.tensors(repos)).numpy()

    def tensors(self, repos: EncodedRepos) -> tuple[Tensor, Tensor]:
        """Their content and their slots."""
        content, slots = self.inputs.content(repos), self.slots(repos)
        return torch.as_tensor(content, device=self.ids.device), torch.as_tensor(slots, device=self.ids.device)


def _network(shape: TowerShape, inputs: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(inputs, shape.hidden), nn.ReLU(), nn.Linear(shape.hidden, shape.dimensions))


def _mean(rows: np.ndarray, content: Tensor) -> Tensor:
    filled = rows >= 0
    flat, offsets = rows[filled].astype(np.int64), np.r_[0, np.cumsum(filled.sum(1))[:-1]]
    sums = F.embedding_bag(
        *(torch.as_tensor(flat, device=content.device), content),
        torch.as_tensor(offsets, device=content.device),
        mode="sum",
    )
    return sums / torch.as_tensor(filled.sum(1, keepdims=True).clip(1), device=content.device)
