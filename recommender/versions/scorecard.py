"""An evaluation's figures as text."""

from typing import Any

import pandas as pd

from recommender.engine.training.report import Report
from recommender.versions.gate import comparable

REACHABLE = ("recall@10", "recall@50", "recall@100", "mrr", "ndcg")
ALL = ("of_all@10", "of_all@50", "of_all@100", "off_trend_of_all@100", "of_all_mrr", "of_all_ndcg")


def summary(report: Report) -> str:
    ratio, low, high = report["ratio"]
    comparison = f"The shelf's recall@100 is {ratio:.2f} ({low:.2f} to {high:.2f}) times that of {report['opponent']}."
    return "\n".join(
        [
            f"{report['split'].capitalize()}: {report['people']:,} people gave {report['all_stars']:,} stars, "
            f"{report['stars']:,} of them reachable (on repos that somebody had starred before).",
            comparison if comparable(report) else "The baseline found none of them, so there is no ratio to it.",
            _table("Reachable stars, in %, with 95% intervals over people", _intervals(report, REACHABLE)),
        ]
    )


def full(report: Report) -> str:
    spread = {
        name: {key: row[key] for key in ("coverage", "novelty", "variety@10")}
        for name, row in report["methods"].items()
    }
    tenths = {
        tenth: dict(zip(("predicted", "observed", "picks"), row, strict=True))
        for tenth, row in enumerate(report.get("calibration", []), 1)
    }
    tables: dict[str, Any] = {
        "All stars, in %": _intervals(report, ALL),
        "Coverage of the starred repos, novelty in bits, and distinct repos per slot in the top tens": spread,
        "Simulated specialists: the share of their first page that has their topic": {
            name: {"on_subject": value} for name, value in report.get("on_subject", {}).items()
        },
        "Calibration of the top 100, by tenths": tenths,
        "Recall@100 by the length of the history": report["by_history"],
        "Recall@100 by the stars that the repo had": report["by_popularity"],
        f"Sources, which together hold {report['candidate_recall']:.1%} of the reachable stars": report["sources"],
    }
    lines = [summary(report), *(_table(title, rows) for title, rows in tables.items() if rows)]
    if "no_fingerprints" not in report["methods"]:
        lines.append("\nNo fingerprint was known at the cut, so the shelf above is also the fingerprint-off ablation.")
    if "github_stars" not in report["methods"]:
        lines.append("No GitHub star count was known at the cut, so that baseline is left out.")
    return "\n".join(lines)


def _intervals(report: Report, keys: tuple[str, ...]) -> dict[str, dict[str, str]]:
    methods: dict[str, Any] = report["methods"]
    return {
        name: {key: "{:.2f} ({:.1f}-{:.1f})".format(*(100 * value for value in value_of[key])) for key in keys}
        for name, value_of in methods.items()
    }


def _table(title: str, rows: dict[Any, dict[str, Any]]) -> str:
    return f"\n{title}\n{pd.DataFrame.from_dict(rows, orient='index').to_string(float_format='{:.4f}'.format)}"
