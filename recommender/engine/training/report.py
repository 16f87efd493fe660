"""An evaluation's figures, as they are stored with a version. Keys are part of that stored form."""

from typing import NotRequired, TypedDict

Interval = list[float]  # A value, then its 95% bounds from resampling people.

Figures = TypedDict(
    "Figures",
    {
        "recall@10": Interval,
        "recall@50": Interval,
        "recall@100": Interval,
        "mrr": Interval,
        "ndcg": Interval,
        "of_all@10": Interval,
        "of_all@50": Interval,
        "of_all@100": Interval,
        "of_all_mrr": Interval,
        "of_all_ndcg": Interval,
        "off_trend_of_all@100": Interval,
        "coverage": float,
        "novelty": float,
        "variety@10": float,
        "curve": list[float],  # Recall at each depth.
    },
)


class SourceRecall(TypedDict):
    candidates: float
    absolute: float  # The share of the reachable stars that it offered,
    incremental: float  # and that no other source did.


class Report(TypedDict):
    split: str
    people: int
    stars: int  # Reachable ones: somebody had starred the repo before.
    all_stars: int
    methods: dict[str, Figures]
    opponent: str  # The baseline to beat.
    ratio: Interval  # Of the shelf's recall@100 to the opponent's.
    by_history: dict[str, dict[str, float]]
    by_popularity: dict[str, dict[str, float]]
    candidate_recall: float
    sources: dict[str, SourceRecall]
    on_subject: NotRequired[dict[str, float]]  # By method.
    calibration: NotRequired[list[tuple[float, float, int]]]
    mean_probability: NotRequired[float]
    correction: NotRequired[tuple[float, float]]
