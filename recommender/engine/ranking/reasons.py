"""Why a repo is on a shelf. A star is named only where the link is one that its starrer would recognise."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from recommender.engine.arrays import top
from recommender.engine.models.ranker import Ranker
from recommender.engine.ranking.features import cosines, reasons_by_feature
from recommender.engine.ranking.rerank import Ranking
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.history import LIKED, SEED, STARRED

MOST = 3
SLIGHT = 0.05  # Log-odds below which a kind of evidence is not worth naming.
LOOK_BACK = 1000
MONTH = 31
# The cosine of subjects at which two repos are plainly related: by itself, if the graph joins them, and if it joins
# both to a third. Famous repos are joined for their fame alone, so an edge is not enough.
ALIKE, ALIKE_JOINED, ALIKE_NEARBY = 0.68, 0.4, 0.55
WORDS, WORDS_JOINED = 0.42, 0.3  # Where both have descriptions, those must be this alike too.
WORDS_ALONE = 0.55  # Descriptions this alike are enough.
JOINED = 0.2  # What an edge adds when stars compete to be named.
SECOND = 0.9  # A second star is named if its link is this share of the first's.
SAME_STARRERS = 0.3  # The cosine of their starrers here that counts as an edge.
LEADS = {STARRED: "Because you starred", LIKED: "Because you liked", SEED: "Similar to"}
PERSONAL = ("taste", "text", "together", "liked")  # Kinds of evidence that all come down to a related star.

Told = tuple[str, tuple[int, ...]]


@dataclass(frozen=True)
class Evidence:
    kind: str
    lead: str
    repo_ids: tuple[int, ...] = ()  # Only ever the visitor's own stars, likes and repos.


def explain(context: QueryContext, ranker: Ranker | None, ranking: Ranking, page: list[int]) -> list[list[Evidence]]:
    """For each pick: the kinds of evidence that raised its score most, as far as the facts bear them out."""
    chosen, by_subject = ranking.chosen[page], ranking.by_subject[page]
    if not len(chosen):
        return []
    gains: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(chosen)))
    kinds = reasons_by_feature()
    for name, gain in ranker.contributions(ranking.features[chosen]).items() if ranker else ():
        gains["taste" if kinds[name] in PERSONAL else kinds[name]] += gain * ~by_subject
    gains["taste"] += ranking.liking[chosen] + by_subject
    gains.pop("", None)
    explainer = _Explainer(context, ranking.candidates.rows[chosen])
    explained = []
    for pick in range(len(chosen)):
        raised = sorted((kind for kind in gains if gains[kind][pick] > SLIGHT), key=lambda kind: -gains[kind][pick])
        plain = ["graph", "rising"] if by_subject[pick] else ["rising", "taste", "people", "popular", "graph"]
        found = {told: Evidence(kind, *told) for kind in raised if (told := explainer.tell(kind, pick))}
        if not found or not ranker:
            found |= {told: Evidence(kind, *told) for kind in plain if (told := explainer.tell(kind, pick))}
        explained.append(list(found.values())[:MOST] or [explainer.last_resort(pick)])
    return explained


class _Explainer:
    def __init__(self, context: QueryContext, rows: np.ndarray) -> None:
        self.context, self.snapshot, self.rows = context, context.snapshot, rows
        self.stars, self.own = context.history.stars, context.history.own
        self.subjects = context.retrieval.subjects(rows)
        self.joined, self.nearby = self._edges()
        alike = self.subjects @ context.subjects[-LOOK_BACK:].T
        bar = np.where(self.joined, ALIKE_JOINED, np.where(self.nearby, ALIKE_NEARBY, ALIKE))
        related = alike >= bar
        words = self.snapshot.text(rows) @ context.text[-LOOK_BACK:].T
        described = np.outer(self.snapshot.repos.description[rows] != 0, self.stars.description[-LOOK_BACK:] != 0)
        related &= ~described | (words == 0) | (words >= np.where(self.joined, WORDS_JOINED, WORDS))
        related = (related | (described & (words >= WORDS_ALONE))) & (
            self.snapshot.repos.id[rows, None] != self.stars.id[-LOOK_BACK:]
        )
        self.links = (
            alike + np.where(described, words, WORDS) + JOINED * self.joined
        ) * related  # [picks, latest stars]

    def _edges(self) -> tuple[np.ndarray, np.ndarray]:
        """[picks, latest stars] each: whether the two are joined, and whether they share a neighbour."""
        graph, rows = self.snapshot.graph, self.context.rows[-LOOK_BACK:]
        shared = cosines(self.snapshot.starrers[self.rows], self.snapshot.starrers[rows.clip(0)]) * (rows >= 0)
        if not graph:
            return shared >= SAME_STARRERS, np.zeros(shared.shape, bool)
        mine, theirs = self.stars.node[-LOOK_BACK:], self.snapshot.repos.node[self.rows]
        first, both = graph.links[theirs.clip(0)], np.outer(theirs >= 0, mine >= 0)
        joined, nearby = ((each[:, mine.clip(0)].toarray() > 0) & both for each in (first, first @ graph.links))
        return joined, nearby | (shared >= SAME_STARRERS)

    def tell(self, kind: str, pick: int) -> Told | None:
        """None where the facts wouldn't bear the sentence out."""
        snapshot, row, stars = self.snapshot, self.rows[pick], self.stars
        repo = snapshot.repos[row]
        starrers = slice(*snapshot.starrers.indptr[row : row + 2])
        people, ages = snapshot.starrers.indices[starrers], snapshot.starrers.data[starrers]
        this_month, last_month = np.count_nonzero(ages < MONTH), np.count_nonzero(ages // MONTH == 1)
        rising = this_month > 1 and this_month > last_month
        alike = self.context.affinity["plain"][people] > 0  # They share a star with the visitor.
        others = stars.id != repo.id
        match kind:
            case "taste":
                return self._related(pick)
            case "graph" if self.nearby[pick].sum() > 1 or self.joined[pick].any():
                return "Often starred alongside your repos", ()
            case "own" if len(self.own):
                alike = self.context.retrieval.subjects_of(self.own) @ self.subjects[pick]
                return _naming("Close to your own", self.own.id[top(alike, int(alike.max() >= ALIKE))])
            case "people" if rising and alike[ages < MONTH].sum() > 1:
                return "Rising this month among people with your taste", ()
            case "people" if alike.sum() > 1:
                return "Starred by people with your taste", ()
            case "rising" if (days := snapshot.fact("last_listed_age")[row]) <= MONTH:
                return f"Trending on GitHub this {'week' if days <= 7 else 'month'}", ()
            case "rising" if this_month > 1:
                return "Rising here this month" if rising else "Several people here starred it this month", ()
            case "popular" if snapshot.count[row] >= 5 or repo.github_stars >= 1000:
                return "Widely starred", ()
            case "owner":
                return _naming("Same owner as", stars.id[others & (stars.owner == repo.owner)][-1:])
            case "fork":
                ids = np.r_[self.own.id, stars.id]
                rows = snapshot.by_id.first(ids)
                related = (rows >= 0) & (snapshot.family[rows] == snapshot.family[row])
                related |= np.r_[self.own.parent, stars.parent] == repo.id
                return _naming("In the same fork family as", ids[related & (ids != repo.id)][-1:])
        return None

    def _related(self, pick: int) -> Told | None:
        best = top(self.links[pick], 2)
        best = best[self.links[pick, best] > SECOND * self.links[pick].max(initial=0)]
        how = self.context.history.kind[-LOOK_BACK:][best]
        return _naming(LEADS[how[0]], self.stars.id[-LOOK_BACK:][best[how == how[0]]]) if len(best) else None

    def last_resort(self, pick: int) -> Evidence:
        if len(self.stars):
            return Evidence("blend", "Loosely related to your repos as a whole")
        known = self.snapshot.count[self.rows[pick]] > 1 or self.snapshot.repos.node[self.rows[pick]] >= 0
        return Evidence("blend", "Starred by several people" if known else "A place to start")


def _naming(lead: str, ids: np.ndarray) -> Told | None:
    return (lead, tuple(ids.tolist())) if len(ids) else None
