"""The repos that belong to the same subject as a group of others, whatever is in fashion.

A candidate's score is a weighted sum of the `Terms` below. docs/evaluation.md says how the weights were chosen.
"""

from dataclasses import dataclass
from typing import Generic, NamedTuple, TypeVar

import numpy as np
import scipy.sparse as sp

from recommender.engine.arrays import tally, top
from recommender.engine.data.public import walked
from recommender.engine.retrieval import interests
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.snapshot import Snapshot

FLOOR = 0.02
WALKED, READ = 400, 60  # Candidates from the walk and by text. More than two groups share twice the first.
LOOK_BACK = 200  # Stars of a group that each candidate is compared with.
KNOWS_THE_FAMOUS = 10  # With this many stars in a group, some terms count half.
OUTSIDERS, STAND_INS, READS_ALIKE = 12, 3, 0.55  # A star outside the graph walks from repos that read like it.
ENOUGH_STARS = 10
NOTICED = 100  # Stars on GitHub.
NEW_TEXT, NEW_CENTRE = 0.55, 0.55  # The cosines at which a new repo is plainly on a subject.
USUAL_COSINE = 0.3
UNKNOWN_LANGUAGE = 0.5

T = TypeVar("T")


class Terms(NamedTuple, Generic[T]):
    walk: T  # log(the walk from the group / the mean of its ten best + FLOOR)
    consensus: T  # What the third step alone adds to that: where all of a large group leads.
    centre: T  # The cosine of its subject with the group's mean.
    # The next three count less for a group of many stars, whose starrer knows the famous and the obvious ones.
    nearest: T  # The cosine of its subject with the closest star's.
    text: T  # That of its own text with the closest star's, less USUAL_COSINE; 0 without text.
    stars: T  # log(1 + its stars here, up to ENOUGH_STARS)
    degree: T  # log(its degree in the graph + 2)
    language: T  # The share of the group in its language.
    same_owner: T


SHELF = Terms(
    walk=1.0,
    consensus=1.5,
    centre=4.3,
    nearest=5.0,
    text=3.0,
    degree=0.15,
    stars=1.4,
    language=0.7,
    same_owner=0.0,
)


@dataclass(frozen=True)
class Matches:
    rows: np.ndarray
    terms: Terms[np.ndarray]
    new: np.ndarray  # Whether it is plainly on the subject, but came too late for the graph and so has no walk.

    def scores(self, weights: Terms[float]) -> np.ndarray:
        return np.array(weights) @ np.array(self.terms, float)


def on_subject(context: QueryContext, labels: np.ndarray, texts: np.ndarray, wanted: int = READ) -> list[Matches]:
    """For each group. `labels` are of the latest stars, and `texts` are the rows to look among for `wanted` by text."""
    snapshot, latest = context.snapshot, slice(-len(labels), None)
    repos, stars, subjects = snapshot.repos, context.history.stars[latest], context.subjects[latest]
    centres = interests.centres(subjects, labels, context.slow_recency[latest])
    by_text = centres @ (snapshot.text(texts) if snapshot.has_text else context.retrieval.subjects(texts)).T
    steps = _steps(context, labels, texts)
    walks, readable, found = walked(steps), context.allowed[texts], []
    young = _noticed_since_the_graph(snapshot, texts)
    for group, centre in enumerate(centres):
        members = np.flatnonzero(labels == group)[-LOOK_BACK:]
        reached = _best_reached(context, walk := walks[[group]], int(WALKED * min(1, 2 / len(centres))))
        alike = np.flatnonzero(readable & (by_text[group] > 0))
        read = [
            alike[top(by_text[group, alike], wanted)],
            alike[young[alike]][top(by_text[group, alike[young[alike]]], READ // 4)],
        ]
        rows = np.union1d(reached, texts[np.concatenate(read)])
        theirs, languages = context.retrieval.subjects(rows), stars.language[members]
        share = tally(languages, repos.language[rows]) / max(np.count_nonzero(languages), 1)
        reads = stars.text_vector[members] @ snapshot.text(rows).T
        few = 1 / (1 + len(members) / KNOWS_THE_FAMOUS)
        terms = Terms(
            walk=_strength(walk, rows),
            consensus=(1 - few) * (_strength(steps[-1][[group]], rows) - _strength(walk, rows)),
            centre=theirs @ centre,
            nearest=few**2 * (subjects[members] @ theirs.T).max(0),
            text=few**2 * np.where(reads.any(0), reads.max(0) - USUAL_COSINE, 0),
            stars=few * np.log1p(snapshot.count[rows].clip(max=ENOUGH_STARS)),
            degree=np.log(snapshot.graph.degree[repos.node[rows]] + 2),
            language=np.where(repos.language[rows] == 0, UNKNOWN_LANGUAGE, share),
            same_owner=np.isin(repos.owner[rows], stars.owner[members]),
        )
        new = _noticed_since_the_graph(snapshot, rows) & (reads.max(0) >= NEW_TEXT) & (terms.centre >= NEW_CENTRE)
        found.append(Matches(rows, terms, new))
    return found


def _noticed_since_the_graph(snapshot: Snapshot, rows: np.ndarray) -> np.ndarray:
    """New repos that more than one person has found."""
    on_github = (snapshot.repos.github_stars[rows] >= NOTICED) | (snapshot.fact("listed_days")[rows] > 0)
    return snapshot.is_new(rows) & (on_github | (snapshot.count[rows] > 1))


def _steps(context: QueryContext, labels: np.ndarray, texts: np.ndarray) -> list[sp.csr_array]:
    """[groups, nodes] each."""
    snapshot, latest = context.snapshot, slice(-len(labels), None)
    nodes, weights = context.history.stars.node[latest], context.slow_recency[latest]
    outside, inside = np.flatnonzero(nodes < 0)[-OUTSIDERS:], snapshot.repos.node[texts] >= 0
    if len(outside) and inside.sum() > STAND_INS:
        cosines = context.text[latest][outside] @ snapshot.text(texts).T * inside
        closest = np.argpartition(-cosines, STAND_INS)[:, :STAND_INS]
        shares = (np.take_along_axis(cosines, closest, 1) > READS_ALIKE) * weights[outside, None] / STAND_INS
        nodes, weights = np.r_[nodes, snapshot.repos.node[texts[closest]].ravel()], np.r_[weights, shares.ravel()]
        labels = np.r_[labels, np.repeat(labels[outside], STAND_INS)]
    return snapshot.graph.steps(snapshot.graph.starts(nodes, weights, labels))


def _best_reached(context: QueryContext, walk: sp.csr_array, limit: int) -> np.ndarray:
    rows, weights = context.snapshot.graph.favouring_known(walk)
    kept = context.allowed[rows]
    return rows[kept][top(weights[kept], limit)]


def _strength(walk: sp.csr_array, rows: np.ndarray) -> np.ndarray:
    here = tally(walk.indices, rows, walk.data)
    return np.log(here / max(np.sort(here)[-10:].sum() / 10, 1e-12) + FLOOR)
