"""The gain that the layer predicted, against the gain that was found once the markers were measured."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netgain.analyses.layer.groups import SIZES
from netgain.analyses.layer.link import Link
from netgain.analyses.layer.rows import first_of, where

COLUMNS = [
    *("analysis", "panel", "scenario", "weights", "score", "threshold"),
    *("predicted", "predicted_lower", "predicted_upper", "found", "found_lower", "found_upper"),
    *("mcid", "covered", "agreement", "direction", "verdict"),
]
# The columns of added_value.csv, and their names here.
MEASURED = {"corrected": "found", "lower": "found_lower", "upper": "found_upper", "mcid": "mcid"}


def measured_rows(added_value: pd.DataFrame) -> pd.DataFrame:
    """The marker's rows for the whole cohort, by threshold."""
    rows = where(added_value, sample="development", base="clinical", model="with_marker", subgroup="all", level="all")
    return rows.set_index(rows["threshold"].round(9))[[*MEASURED, "direction", "verdict"]].rename(columns=MEASURED)


def found_table(
    link: Link, tables: Mapping[str, pd.DataFrame], measured: pd.DataFrame, interval: float
) -> pd.DataFrame:
    """One analysis, at the thresholds that it shares with the scenario whose `tables` these are.

    Pooled weights are set against the realised score. Refitted ones tend to the true effects, so they are set against
    the ceiling. The two disagree if their difference is beyond what the study's error and the uncertainty in the
    effects allow together.

    Parameters
    ----------
    measured
        From `measured_rows`.
    interval
        The level of the layer's ranges.
    """
    score = "realised" if link.score else "ceiling"
    gain = first_of(where(tables["gain"], **link.variant, score=score, level="all"))
    names = {"gain": "predicted", "gain_lower": "predicted_lower", "gain_upper": "predicted_upper"}
    table = gain.rename(columns=names).set_index(gain["threshold"].round(9))[["threshold", *names.values(), *SIZES]]
    table = table.join(measured, how="inner").reset_index(drop=True)
    surprise = table["found"] - table["predicted"]
    towards = table["predicted_upper"].where(surprise > 0, table["predicted_lower"]) - table["predicted"]
    to_level = ndtri((1 + link.interval) / 2) / ndtri((1 + interval) / 2)
    half_width = (table["found_upper"] - table["found_lower"]) / 2
    allowed = (half_width**2 + (to_level * towards) ** 2) ** 0.5 + 1e-12
    outcomes = {"untested": allowed.isna(), "below": surprise < -allowed, "above": surprise > allowed}
    return table.assign(
        analysis=link.analysis,
        panel=link.variant["panel"],
        scenario=link.scenario,
        weights="pooled" if link.score else "refit",
        score=score,
        covered=table["predicted"]
        .between(table["found_lower"], table["found_upper"])
        .astype("boolean")
        .mask(allowed.isna()),
        agreement=np.select(list(outcomes.values()), list(outcomes), "agrees"),
    )[[*COLUMNS, *SIZES]]
