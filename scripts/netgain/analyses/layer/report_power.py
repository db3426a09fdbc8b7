"""How large a study must be, in the report."""

from typing import Any

import pandas as pd

from netgain.analyses.layer.options import PowerSettings
from netgain.analyses.layer.plan import FIXED_TRUTHS
from netgain.analyses.layer.report_answers import rounded
from netgain.analyses.layer.rows import TRUTHS, where
from netgain.labels import rows
from netgain.report.answers import Answer
from netgain.report.parts import Listing, chance, number, percent

QUESTION = "How large must a study be?"
_AIMS = {
    "n_for_gain": ("power_gain", "show a gain"),
    "n_to_settle": ("power_settled", "settle whether the gain is enough"),
}


def answer(power: pd.DataFrame, truth: str, settings: PowerSettings) -> Answer:
    """From the headline variant's rows, under its own `truth` and at the medians, at the first threshold."""
    power = where(power, threshold=power["threshold"].iloc[0]).dropna(subset="power_gain")
    if power.empty:
        return Answer("Every study size tried has too few events to tell; give larger ones in `layer.power.sizes`.")
    own = where(power, truth=truth)
    target = percent(settings.target)
    at = f"at a risk threshold of {percent(own['threshold'].iloc[0])}"
    sentence = _needed(own, "n_for_gain", target, at)
    aims = _AIMS if own["power_settled"].notna().all() else {"n_for_gain": _AIMS["n_for_gain"]}
    numbers = [_needed(own, "n_to_settle", target, "there")] if "n_to_settle" in aims else []
    if truth == "median":
        numbers.append("That takes the effects as known.")
    else:
        basis = f"takes the {TRUTHS[truth]}" if truth in FIXED_TRUTHS else "allows for the uncertainty in the effects"
        medians = where(power, truth="median")
        sizes = [f"{_size(medians, column)} to {aim}" for column, (_, aim) in aims.items()]
        numbers.append(f"That {basis}. At their medians it takes {', and '.join(sizes)}.")
    numbers.append(
        f"The study fits the markers' weights itself, and judges by a {percent(settings.interval)} interval that is "
        "corrected for optimism."
    )
    return Answer(sentence, " ".join(numbers))


def _size(curve: pd.DataFrame, column: str) -> str:
    size: Any = curve[column].iloc[0]
    if pd.isna(size):
        return f"more than {number(curve['n'].max())}"
    return f"{'no more than' if size <= curve['n'].min() else 'about'} {number(size)}"


def _needed(curve: pd.DataFrame, column: str, target: str, at: str) -> str:
    power, aim = _AIMS[column]
    largest = curve.iloc[-1]
    if pd.isna(size := largest[column]):
        return (
            f"No study of up to {number(largest['n'])} {rows('admissions')} has {target} power to {aim} {at}; the "
            f"largest has {chance(largest[power])}."
        )
    events = rounded(size * largest["events"] / largest["n"])
    return (
        f"It takes {_size(curve, column)} {rows('admissions')}, with {events} events, for {target} power to {aim} {at}."
    )


def listing(power: pd.DataFrame, truth: str) -> Listing:
    own = where(power, truth=truth).dropna(subset="power_gain")
    chances = {
        "power_gain": "Shows a gain",
        "power_worthwhile": "Shows that it is enough",
        "power_too_small": "Shows that it is too small",
    }
    table = pd.DataFrame(
        {"Threshold": own["threshold"].map(percent), "Size": own["n"], "Events": own["events"].round()}
    )
    table = table.assign(**{header: own[column].map(chance, na_action="ignore") for column, header in chances.items()})
    return Listing("power", table, f"The chance of each finding in a study of that size, under the {TRUTHS[truth]}.")


def methods(settings: PowerSettings) -> str:
    return (
        "Power was that of a study of independent observations, with every outcome known, which refits the clinical "
        f"model with and without the markers and sets the optimism-corrected gain's {percent(settings.interval)} "
        "interval against 0 and the MCID. It was found by drawing the coefficients of such studies and of their "
        "bootstrap resamples from their joint large-sample distribution."
    )
