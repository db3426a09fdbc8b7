"""Missing values in the report: the exhibits, the methods, and the complete-case verdict beside an answer."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from netgain import labels
from netgain.report.parts import Listing, Picture, Results, number, percent, relabel
from netgain.report.verdicts import added_value_words, at, per_1000, usefulness_words

RUBIN = "Rubin DB. Multiple Imputation for Nonresponse in Surveys. Wiley, 1987."
WAHL = "Wahl S et al. BMC Med Res Methodol 2016;16:144."
AT_RANDOM = (
    "Imputation assumes that values are missing at random: that whether one is missing depends only on what was "
    "recorded. The data cannot test this."
)
_MATTERS = 0.05
_TEXT = ("sample", "column", "level", "by", "pattern")
_METHODS = {
    "matching": "Imputed by predictive mean matching",
    "logistic": "Imputed by logistic regression",
    "multinomial": "Imputed by multinomial regression",
    "copied": "Copied from the patient's other rows",
    "not_needed": "Not needed",
    "dropped": "Rows left out",
}


@dataclass(frozen=True)
class Missing:
    """The tables about gaps in one copy of a section's results."""

    results: Results

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each sample that was imputed."""
        return self.results.table("imputation_summary", text=_TEXT).set_index("sample")

    def about(self, sample: str) -> pd.Series | None:
        return next((row for name, row in self.summary.iterrows() if name == sample), None)

    def exhibits(self) -> Iterator[Picture | Listing]:
        missing = self.results.table("missing", text=_TEXT)
        if missing.empty:
            return
        first = {"sample": "Sample"} if (missing["sample"] != "development").any() else {}
        rates = {name: missing[name].map(percent) for name in ("share", "event_rate_missing", "event_rate_observed")}
        headers = {"column": "Column", "missing": "Missing", "share": "Share", "method": "What was done"}
        headers |= {"event_rate_missing": "Events where missing", "event_rate_observed": "Events where observed"}
        shown = relabel(missing.assign(**rates).replace({"method": _METHODS}), **first, **headers)
        yield Listing("missing", shown, "What is missing. Where the two event rates differ, complete rows mislead.")
        patterns = relabel(self.results.table("missing_patterns", text=_TEXT), **first, pattern="Missing", rows="Rows")
        patterns["Missing"] = patterns["Missing"].replace("complete", "nothing")
        yield Listing("missing_patterns", patterns, "The commonest sets of columns that a row lacks.")
        if len(self.summary):
            caption = "Imputed beside observed values. They rightly differ if rows with gaps differ in other ways."
            yield self.results.picture("imputation", caption)

    def how_imputed(self) -> Iterator[str]:
        if len(self.summary):
            sets = " or ".join(map(str, sorted(set(self.summary["imputations"]))))
            yield (
                f"Missing predictors were assumed missing at random, and imputed {sets} times by chained equations "
                f"({self.summary['iterations'].iloc[0]} iterations), each chain on its own bootstrap resample: numbers "
                "by predictive mean matching, and categories by logistic or multinomial regression."
            )


def how_used(*, fitted: bool, resampled: bool) -> Iterator[tuple[str, str | None]]:
    """Each sentence of what was done with the imputed sets, with the work that it cites."""
    if fitted:
        yield "Fits to sets imputed with the outcome were pooled by Rubin's rules (Rubin 1987).", RUBIN
    yield (
        "A row's risk was its mean over sets imputed without the outcome, from the model's own predictors and any "
        "auxiliary columns and subgroups.",
        None,
    )
    if fitted and resampled:
        yield "Each bootstrap resample was imputed anew before the refit (Wahl et al. 2016).", WAHL


def where_complete(whole: pd.DataFrame, subgroups: pd.DataFrame) -> str:
    """The gain among the rows with no gap, since a marker adds little where it was not measured.

    Both tables are one pair's rows of added_value.csv. If gaps were imputed, the last subgroup is that of completeness.
    """
    rows = subgroups[subgroups["subgroup"] == subgroups["subgroup"].iloc[-1]] if len(subgroups) else subgroups
    rows = rows[(rows["level"] == "yes") & (rows["threshold"] == whole["threshold"].iloc[0])].dropna(subset="lower")
    if rows.empty:
        return ""
    row = rows.iloc[0]
    return (
        f"Where every predictor was recorded, the gain is {per_1000(row['corrected'])} per 1,000 "
        f"({per_1000(row['lower'])} to {per_1000(row['upper'])})."
    )


def beside_usefulness(about: pd.Series | None, rows: pd.DataFrame, complete: pd.DataFrame) -> str:
    """What was imputed, and the verdict on complete rows. `rows` and `complete` are one model's in the two tables."""
    return _beside(about, rows, complete, "gain", ["verdict"], lambda row: f"is {usefulness_words(row)}")


def beside_added_value(about: pd.Series | None, rows: pd.DataFrame, complete: pd.DataFrame) -> str:
    """As `beside_usefulness`, for one pair of models."""
    return _beside(about, rows, complete, "corrected", ["direction", "verdict"], added_value_words)


def _beside(
    about: pd.Series | None,
    rows: pd.DataFrame,
    complete: pd.DataFrame,
    gain: str,
    findings: list[str],
    words: Callable[[pd.Series], str],
) -> str:
    """Nothing, if under 5% of the rows have a gap and leaving them out changes no verdict."""
    if about is None or rows["verdict"].isna().all() or rows["lower"].isna().all():
        return ""
    complete = complete.dropna(subset="verdict")
    paired = complete.merge(rows[["threshold", *findings]], on="threshold", suffixes=("", "_imputed"))
    differs = paired[(paired[findings].to_numpy() != paired[[f"{f}_imputed" for f in findings]].to_numpy()).any(axis=1)]
    if differs.empty and not about["incomplete"] >= _MATTERS * about["rows"]:
        return ""
    count = "A few" if pd.isna(about["incomplete"]) else number(about["incomplete"])
    text = (
        f"{count} of {number(about['rows'])} {labels.rows()} lacked a predictor, which was imputed, so this holds for "
        "use with gaps like these."
    )
    if paired.empty:
        return f"{text} The complete {labels.rows()} alone are too few to give a verdict."
    row = (differs if len(differs) else paired).iloc[0]
    limits = "" if pd.isna(row["lower"]) else f", {per_1000(row['lower'])} to {per_1000(row['upper'])}"
    figure = "" if pd.isna(row[gain]) else f" (gain {per_1000(row[gain])} per 1,000{limits})"
    agreement = "gives another verdict" if len(differs) else "gives the same verdict"
    further = f" It differs at {at(list(differs['threshold'][1:]))} too." if len(differs) > 1 else ""
    return (
        f"{text} An analysis of the complete {labels.rows()} alone {agreement}: at {percent(row['threshold'])} it "
        f"{words(row)}{figure}.{further}"
    )
