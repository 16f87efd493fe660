"""The co-star graph as evidence. Repos on one subject are starred together, and a chance match is linked to none."""

from collections.abc import Collection, Mapping

import numpy as np

from catalog.models import GraphNode

SEEDS = 40
TEMPERATURE = 0.15  # A hit that scores this much less than another has 1/e of its say.
HALF = 0.15  # Links to this share of the seeds give half of the greatest support.


def seeds(ids: np.ndarray, scores: np.ndarray) -> dict[int, float]:
    """The best hits, best first, with shares that add up to 1."""
    best = np.argsort(-scores, kind="stable")[:SEEDS]
    shares = np.exp((scores[best] - scores.max(initial=-np.inf)) / TEMPERATURE)
    return dict(zip(ids[best].tolist(), (shares / shares.sum()).tolist(), strict=True))


def neighbours(repo_ids: Collection[int]) -> list[int]:
    numbers = _numbers(b"".join(GraphNode.objects.filter(repo__in=repo_ids).values_list("neighbours", flat=True)))
    return list(GraphNode.objects.filter(number__in=numbers).values_list("repo", flat=True))


def support(ids: np.ndarray, seeds: Mapping[int, float]) -> np.ndarray:
    """[ids], from 0 to 1: s / (s + HALF), where s is the share of the seeds that a repo is linked with, either way."""
    nodes = GraphNode.objects.filter(repo__in={*ids.tolist(), *seeds}).values_list("number", "repo", "neighbours")
    repos = {number: repo for number, repo, _ in nodes}
    edges = {(repo, repos[number]) for _, repo, others in nodes for number in _numbers(others) if number in repos}
    linked = dict.fromkeys(repos.values(), 0.0)
    for repo, other in sorted(edges | {(other, repo) for repo, other in edges}):
        linked[repo] += seeds.get(other, 0) * (repo != other)
    shares = np.array([linked.get(repo, 0) for repo in ids.tolist()])
    return shares / (shares + HALF)


def _numbers(packed: bytes | memoryview) -> list[int]:
    return np.frombuffer(packed, ">i4").tolist()
