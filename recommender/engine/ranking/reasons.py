"""Why a repo is on a shelf: the kinds of evidence that raised its score most, with the visitor's stars behind each."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from recommender.engine.arrays import top
from recommender.engine.models.ranker import Ranker
from recommender.engine.ranking.features import cosines, reasons_by_feature
from recommender.engine.ranking.rerank import RELATED, Ranking, RerankOptions, similarity
from recommender.engine.retrieval.context import QueryContext
from recommender.engine.retrieval.snapshot import EncodedRepos

MOST = 3
SLIGHT = 0.05  # Log-odds below which a kind of evidence is not worth naming.
LOOK_BACK = 1000


@dataclass(frozen=True)
class Evidence:
    kind: str
    lead: str
    repo_ids: tuple[int, ...] = ()  # Only ever the visitor's own stars, likes and repos.


def explain(
    context: QueryContext, ranker: Ranker | None, ranking: Ranking, page: list[int], options: RerankOptions
) -> list[list[Evidence]]:
    chosen = ranking.chosen[page]
    if not len(chosen):
        return []
    gains: dict[str, np.ndarray] = defaultdict(lambda: np.zeros(len(chosen)))
    gains["liked"] += ranking.liking[chosen]
    if ranker:
        kinds = reasons_by_feature()
        for name, gain in ranker.contributions(ranking.features[chosen]).items():
            gains[kinds.get(name, "")] += gain
    else:  # The towers' score has only these terms.
        gains["taste"] += 1
        gains["rising" if context.snapshot.dated else "popular"] += 0.5
    gains["taste"] += gains.pop("text", 0)
    gains.pop("", None)
    evidence = _Explainer(context, ranking.candidates.rows[chosen], options)
    explained = []
    for pick in range(len(chosen)):
        raised = sorted((kind for kind in gains if gains[kind][pick] > SLIGHT), key=lambda kind: -gains[kind][pick])
        found = {told: Evidence(kind, *told) for kind in raised if (told := evidence.tell(kind, pick))}.values()
        explained.append(list(found)[:MOST] or [Evidence("blend", "Many small signs, none of them strong")])
    return explained


class _Explainer:
    def __init__(self, context: QueryContext, rows: np.ndarray, options: RerankOptions) -> None:
        self.context, self.rows, snapshot = context, rows, context.snapshot
        self.stars, self.own = context.history.stars, context.history.own
        self.liked = options.liked or self.stars[:0]
        self.latest, self.known = self.stars[-LOOK_BACK:], context.known[-LOOK_BACK:]
        self.like = {
            kind: (repos, similarity(context, repos, rows))
            for kind, repos in {"taste": self.latest, "own": self.own, "liked": self.liked}.items()
        }
        self.together = cosines(snapshot.starrers[rows], context.co_starrers[-LOOK_BACK:])

    def tell(self, kind: str, pick: int) -> tuple[str, tuple[int, ...]] | None:
        """None where the facts wouldn't bear the sentence out."""
        snapshot, row, stars = self.context.snapshot, self.rows[pick], self.stars
        starrers = slice(*snapshot.starrers.indptr[row : row + 2])
        people, ages = snapshot.starrers.indices[starrers], snapshot.starrers.data[starrers]
        this_month, last_month = np.count_nonzero(ages < 31), np.count_nonzero(ages // 31 == 1)
        rising = this_month > 1 and this_month > last_month
        alike = self.context.affinity["plain"][people] > 0  # They share a star with the visitor.
        match kind:
            case "taste" | "liked":
                ids = _closest(*self.like[kind], pick)
                liked = np.isin(ids, self.liked.id)
                ids = ids[liked == liked[:1]]
                return _naming("Because you liked" if liked[:1].any() else "Because you starred", ids)
            case "own":
                return _naming("Close to your own", _closest(*self.like[kind], pick)[:1])
            case "together" if snapshot.count[row] > 1:
                best = top(self.together[pick], 2)
                return _naming(
                    "Starred by the same people as", stars.id[self.known[best[self.together[pick, best] > 0]]]
                )
            case "people" if rising and alike[ages < 31].sum() > 1:
                return "Rising this month among people with your taste", ()
            case "people" | "together" if alike.any():
                return f"Starred by {'people' if alike.sum() > 1 else 'somebody'} with your taste", ()
            case "rising" if this_month:
                return "Rising this month" if rising else "Starred this month", ()
            case "popular" if snapshot.count[row] >= 5 or snapshot.fact("github_stars")[row] >= 1000:
                return "Widely starred", ()
            case "owner":
                return _naming("Same owner as", stars.id[stars.owner == snapshot.repos.owner[row]][-1:])
            case "name":
                ids, names = np.r_[self.own.id, stars.id], np.r_[self.own.name, stars.name]
                return _naming("Same name as", ids[names == snapshot.repos.name[row]][-1:])
            case "fork":
                ids = np.r_[self.own.id, stars.id]
                rows = snapshot.by_id.first(ids)
                related = (rows >= 0) & (snapshot.family[rows] == snapshot.family[row])
                related |= np.r_[self.own.parent, stars.parent] == snapshot.repos.id[row]
                return _naming("In the same fork family as", ids[related][-1:])
            case "language" if snapshot.repos.language[row]:
                return _naming("In the same language as", stars.id[stars.language == snapshot.repos.language[row]][-1:])
        return None


def _closest(repos: EncodedRepos, closeness: np.ndarray, pick: int) -> np.ndarray:
    best = top(closeness[:, pick], 2)
    return repos.id[best[closeness[best, pick] > RELATED]]


def _naming(lead: str, ids: np.ndarray) -> tuple[str, tuple[int, ...]] | None:
    return (lead, tuple(ids.tolist())) if len(ids) else None
