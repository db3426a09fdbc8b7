"""Predicted against found, in the report."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from netgain.analyses.layer.link import Link
from netgain.analyses.layer.report_answers import per_1000
from netgain.labels import label, rows
from netgain.report.answers import Answer
from netgain.report.parts import Listing, percent, relabel

QUESTION = "Was the predicted gain found?"
METHODS = (
    "The predicted gain was compared with the optimism-corrected gain that was measured. They were said to differ if "
    "their difference exceeded the root sum of squares of their two margins of error, at the measurement's level."
)
_AGREEMENT = {
    "agrees": "is in line with",
    "below": "falls short of",
    "above": "exceeds",
    "untested": "has no interval by which to set it against",
}
_WEIGHTS = {"pooled": "with the pooled weights", "refit": "with refitted weights"}
_TOLD = 4


def answer(found: pd.DataFrame, links: Mapping[str, Link]) -> Answer:
    if found.empty:
        return Answer("The prediction and the measurement share no threshold, so they cannot be compared.")
    shown: list[Any] = list(found.dropna(subset=["agreement", "found", "predicted"]).itertuples())
    if not shown:
        return Answer("Too few patients or events stand behind the measured gain to share it.")
    first = shown[0]
    sentence = (
        f"At a risk threshold of {percent(first.threshold)} the measured gain, {per_1000(first.found)} net cases per "
        f"1,000 {rows('admissions')}, {_AGREEMENT[first.agreement]} the {per_1000(first.predicted)} that was predicted"
    )
    if first.agreement == "agrees" and first.direction == "unclear":
        sentence += ", but also with no gain at all"
    numbers = [_in_numbers(row, links[row.analysis]) for row in shown[:_TOLD]]
    return Answer(f"{sentence}.", " ".join(numbers))


def _in_numbers(row: Any, link: Link) -> str:
    markers = " + ".join(map(label, link.columns))
    found = per_1000(row.found)
    if pd.notna(row.found_lower):
        found += f" ({percent(link.interval)} interval {per_1000(row.found_lower)} to {per_1000(row.found_upper)})"
    predicted = f"the predicted {per_1000(row.predicted)}"
    if row.predicted_upper > row.predicted_lower:
        predicted += f" ({per_1000(row.predicted_lower)} to {per_1000(row.predicted_upper)})"
    return (
        f"For {markers} {_WEIGHTS[row.weights]}, at {percent(row.threshold)}, {found} "
        f"{_AGREEMENT[row.agreement]} {predicted}."
    )


def listing(found: pd.DataFrame) -> Listing:
    gains = {"predicted": "Predicted", "predicted_lower": "From", "predicted_upper": "To"}
    gains |= {"found": "Found", "found_lower": "Lower", "found_upper": "Upper", "mcid": "MCID"}
    shown = found.assign(threshold=found["threshold"].map(percent), **{name: 1000 * found[name] for name in gains})
    headers = {"analysis": "Analysis", "weights": "Weights", "threshold": "Threshold"} | gains
    return Listing(
        "found",
        relabel(shown, **headers, agreement="Against the prediction"),
        f"Gain in net benefit per 1,000 {rows('admissions')}: as predicted, with its range, and as measured, with its "
        "confidence interval.",
        key=True,
    )
