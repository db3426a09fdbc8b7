"""The verdicts in words. Each sentence follows the table's verdict columns, which were decided on exact figures."""

from collections.abc import Iterable, Mapping

import pandas as pd

from netgain.core.frames import named_groups
from netgain.core.mcid import NO_TARGET, Mcid
from netgain.errors import listing
from netgain.labels import capital
from netgain.report.answers import Answer, Gain
from netgain.report.mcid import standard
from netgain.report.parts import Listing, number, percent, relabel

DEFAULTS = {"treat_all": "treating everyone", "treat_none": "treating no one"}
_VERDICTS = {"useful": "useful", "harmful": "harmful", "uncertain": "not shown to be useful"}
_ENOUGH = {"worthwhile": "enough", "too_small": "too small", "uncertain": "not settled"}
_MOST_DRAWN = 4
TOO_FEW = "Too few patients or events stand behind this answer to share it."


def per_1000(value: float) -> str:
    return number(1000 * value, 2)


def at(thresholds: Iterable[float]) -> str:
    return listing(map(percent, thresholds), 6)


def _interval(row: pd.Series, interval: float) -> str:
    if pd.isna(row["lower"]):
        return ""
    return f" ({percent(interval)} interval {per_1000(row['lower'])} to {per_1000(row['upper'])})"


def usefulness_answer(rows: pd.DataFrame, model: str, interval: float, unit: str, *, fitted: bool) -> Answer:
    """Is it useful? `rows` are one model's in verdict.csv, `model` is its name in a sentence, `unit` the rows' word."""
    if rows["verdict"].isna().all():
        return Answer(TOO_FEW)
    if fitted and rows["lower"].isna().all():
        return Answer(
            f"Whether {model} is useful was not assessed.",
            "It was fitted to these rows, so a verdict needs resamples: set `bootstrap` above 0.",
        )
    clauses = [f"{_VERDICTS[verdict]} at {at(own['threshold'])}" for verdict, own in named_groups(rows, "verdict")]
    clauses[0] = clauses[0].replace(" at ", " at a threshold of ", 1)
    first = rows.iloc[0]
    corrected = ", corrected for optimism," if fitted else ""
    numbers = [
        f"At {percent(first['threshold'])} its net benefit on observed outcomes{corrected} is "
        f"{per_1000(first['net_benefit'])} per 1,000 {unit}. Against the better default, "
        f"{DEFAULTS[first['default']]}, it gains {per_1000(first['gain'])}{_interval(first, interval)}."
    ]
    if (rows["verdict"] == "harmful").any():
        numbers.append("Harmful means that acting on it does worse than treating everyone, or no one.")
    for flags, words in (("everyone", "everyone"), ("no_one", "no one")):
        if len(thresholds := rows["threshold"][rows["flags"] == flags]):
            numbers.append(f"At {at(thresholds)} it flags {words}, which is the same as treating {words}.")
    gains = [
        Gain(
            f"At {percent(row['threshold'])}, over {DEFAULTS[row['default']]}", row["gain"], row["lower"], row["upper"]
        )
        for _, row in rows[:_MOST_DRAWN].iterrows()
    ]
    sentence = f"{capital(model)} is {'; it is '.join(clauses)}."
    return Answer(sentence, " ".join(numbers), gains, f"{percent(interval)} confidence interval")


def added_value_answer(
    rows: pd.DataFrame, subject: str, mcid: Mcid, interval: float, unit: str, *, fitted: bool
) -> Answer:
    """Is there a gain, how many tests does it take, and is that enough? `rows` are one pair's in added_value.csv.

    `subject` starts the sentence: "Adding CRP".
    """
    first = rows.iloc[0]
    if pd.isna(first["verdict"]):
        return Answer(TOO_FEW)
    if fitted and pd.isna(first["lower"]):
        return Answer(
            f"{subject} was not assessed.",
            "A gain needs resamples to correct its optimism and give it an interval: set `bootstrap` above 0.",
        )
    corrected = ", corrected for optimism," if fitted else ""
    gain = f"{per_1000(first['corrected'])} per 1,000 {unit}{_interval(first, interval)}"
    numbers = [f"The gain in net benefit{corrected} is {gain}."]
    if first["harm"]:
        numbers.append(f"The harm of testing, {per_1000(first['harm'])} per 1,000, is taken off before it is judged.")
    if first["mcid_rule"] == NO_TARGET:
        numbers.append(
            "Without it hardly a case is found there, so the convention sets no target; `tests_per_case` would set one."
        )
    else:
        whose = standard(mcid, capped=first["mcid_rule"] == "half_of_perfect")
        numbers.append(f"To matter it must reach {per_1000(first['mcid'])}, by {whose}.")
    if first["mcid_rule"] == "beyond_perfect":
        numbers.append(
            f"Even a perfect test would add only {per_1000(first['perfect_gain'])}, which falls short of that."
        )
    for _, own in rows[1:].groupby(["direction", "verdict"], sort=False):
        numbers.append(f"At {at(own['threshold'])} it {added_value_words(own.iloc[0])}.")
    tests = ""
    if first["direction"] == "gain" and pd.notna(first["tests_per_case"]):
        two_digits = float(f"{first['tests_per_case']:.2g}")
        tests = f", with one net case for every {number(two_digits)} tests"
    finding = _direction(first["direction"], harm=bool(first["harm"]))
    enough = _enough(first["direction"], first["verdict"])
    if enough.endswith("to matter") and mcid == Mcid():
        enough += " by the default standard"
    sentence = f"{subject} {finding} at a threshold of {percent(first['threshold'])}{tests}{enough}."
    gains = [
        Gain(f"At {percent(row['threshold'])}", row["corrected"], row["lower"], row["upper"], row["mcid"] + row["harm"])
        for _, row in rows.assign(mcid=targets(rows))[:_MOST_DRAWN].iterrows()
    ]
    return Answer(sentence, " ".join(numbers), gains, f"{percent(interval)} confidence interval")


def targets(rows: pd.DataFrame) -> pd.Series:
    """The gain that would matter in each row of added_value.csv; NaN where none is set."""
    return rows["mcid"].mask(rows["mcid_rule"] == NO_TARGET)


def usefulness_words(row: pd.Series) -> str:
    """A row of verdict.csv, to follow "it is"."""
    return _VERDICTS[row["verdict"]]


def added_value_words(row: pd.Series) -> str:
    """A row of added_value.csv, to follow "it"."""
    return _direction(row["direction"], harm=bool(row["harm"])) + _enough(row["direction"], row["verdict"])


def _direction(direction: str, *, harm: bool) -> str:
    if harm:
        return {"gain": "gains more than testing harms", "loss": "gains less than testing harms"}.get(
            direction, "is not shown to gain more than testing harms"
        )
    return {"gain": "improves decisions", "loss": "makes decisions worse"}.get(
        direction, "is not shown to improve decisions"
    )


def _enough(direction: str, verdict: str) -> str:
    if direction == "loss":
        return ""
    if verdict == "worthwhile":
        return ", which is enough to matter"
    if verdict == "too_small":
        return ", but too little to matter" if direction == "gain" else ", and any gain is too small to matter"
    return (
        "; whether that is enough is not settled" if direction == "gain" else "; a gain that matters is not ruled out"
    )


def in_thousands(rows: pd.DataFrame, *measures: str) -> pd.DataFrame:
    """For a listing: the measures per 1,000, and the threshold as a percentage."""
    scaled = {name: 1000 * rows[name].to_numpy(dtype=float) for name in measures}
    return rows.assign(threshold=rows["threshold"].map(percent), **scaled)


def verdict_listing(
    name: str, rows: pd.DataFrame, caption: str, first: Mapping[str, str], *, key: bool = False
) -> Listing:
    """verdict.csv for a reader, after the columns `first`."""
    shown = in_thousands(rows, "net_benefit", "gain", "lower", "upper")
    shown["default"] = rows["default"].map(DEFAULTS.get, na_action="ignore")
    shown["verdict"] = rows["verdict"].map(_VERDICTS.get, na_action="ignore")
    headers = {"threshold": "Threshold", "net_benefit": "Net benefit", "default": "Better default", "gain": "Gain"}
    return Listing(
        name, relabel(shown, **first, **headers, lower="Lower", upper="Upper", verdict="Verdict"), caption, key
    )


def added_value_listing(
    name: str, rows: pd.DataFrame, caption: str, first: Mapping[str, str], *, key: bool = False
) -> Listing:
    """added_value.csv for a reader, after the columns `first`."""
    shown = in_thousands(rows.assign(mcid=targets(rows)), "corrected", "lower", "upper", "harm", "mcid")
    shown["verdict"] = rows["verdict"].map(_ENOUGH.get, na_action="ignore")
    headers = {"threshold": "Threshold", "corrected": "Gain", "lower": "Lower", "upper": "Upper"}
    headers |= {"harm": "Harm"} if rows["harm"].any() else {}
    headers |= {"tests_per_case": "Tests per case", "mcid": "Would matter", "verdict": "Verdict"}
    return Listing(name, relabel(shown, **first, **headers), caption, key)
