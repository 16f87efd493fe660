"""Whether a new version may take the served one's place."""

from recommender.engine.training.report import Report
from recommender.models import ModelVersion


def comparable(report: Report) -> bool:
    """Whether its baseline found any of the hidden stars. Otherwise the ratio to it means nothing."""
    return bool(report) and report["methods"][report["opponent"]]["recall@100"][0] > 0


def objection(report: Report, served: ModelVersion | None) -> str:
    """Empty if there is none.

    The served version has learned from stars that the new one is scored on, so the two can't meet on one split.
    Each one's ratio to the same baseline, on its own split, is compared instead.
    """
    real = served if served and not served.sample else None
    if real and real.pinned:
        return f"The operator has gone back to version {real.pk}."
    to_beat = real.metrics if real and comparable(real.metrics) else None
    if not comparable(report):
        return "It had too few stars to be scored on, and the served version had enough." if to_beat else ""
    ratio, low, high = report["ratio"]
    measured = f"Its recall@100 was {ratio:.2f} ({low:.2f} to {high:.2f}) times that of {report['opponent']}."
    if high < 1:
        return f"{measured} That is clearly worse."
    if to_beat and to_beat["opponent"] == report["opponent"] and high < to_beat["ratio"][1]:
        return f"{measured} That is clearly worse than the served version's {to_beat['ratio'][0]:.2f}."
    return ""
