"""What the columns of the layer's tables are.

Nothing here is a count, but the clinical score's flagged share times the number of rows is one, and its expected cases
and net benefit nearly are. Such shares are released in steps of `min_cell` rows.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.analyses.layer.columns import KEYS
from netgain.analyses.layer.found import MEASURED
from netgain.core.mcid import Mcid
from netgain.release.declaration import Declaration
from netgain.release.rounding import rounded_counts

Prepare = Callable[[pd.DataFrame, int], pd.DataFrame]

_KEYS = " ".join([*KEYS, "score", "comparator", "level", "threshold", "term", "gene"])


def _in_steps(share: pd.Series, rows: pd.Series, min_cell: int) -> pd.Series:
    """`share` of `rows` with both counts rounded. It stays as it is where no rows are behind it."""
    total = np.maximum(rounded_counts(rows, min_cell), min_cell)
    return share.where(rows.isna(), rounded_counts(share * rows, min_cell) / total)


def from_rounded_counts(**units: float) -> Prepare:
    """Make each named column follow from a rounded count. Its unit is what it would be for all the rows."""

    def prepare(frame: pd.DataFrame, min_cell: int) -> pd.DataFrame:
        shares = {name: frame[name].astype(float) / unit for name, unit in units.items()}
        return frame.assign(**{name: units[name] * _in_steps(shares[name], frame["_rows"], min_cell) for name in units})

    return prepare


_clinical_shares = from_rounded_counts(flagged=1, cases_per_1000=1000, net_benefit=1, perfect_gain=1)


def _curve(frame: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """From one threshold to the next the MCID would show single patients, so it too moves in steps."""
    frame = _clinical_shares(frame, min_cell)
    stepped = from_rounded_counts(mcid=Mcid().fraction)(frame, min_cell)["mcid"]
    mcid = stepped.where(frame["mcid_rule"].isin(["fraction", "half_of_perfect"]), frame["mcid"])
    return frame.assign(mcid=mcid, gain_over_mcid=frame["gain"] / mcid.where(mcid > 0), gain_over_mcid_mcse=np.nan)


def _populations(frame: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    events = frame["event_rate"] * frame["_rows"]
    return frame.assign(
        share=_in_steps(frame["share"], frame["_rows"] / frame["share"], min_cell),
        event_rate=_in_steps(frame["event_rate"], frame["_rows"], min_cell),
        event_share=_in_steps(frame["event_share"], events / frame["event_share"], min_cell),
    )


def _power(frame: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    return frame.assign(events=frame["n"] * _in_steps(frame["events"] / frame["n"], frame["_rows"], min_cell))


def _found(frame: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """The measured figures as their own analysis shares them, and no finding where it shares none."""
    frame = frame.assign(**{name: frame[f"_shared_{name}"] for name in MEASURED.values()})
    return frame.assign(_events=frame["_events"].where(frame["found"].notna(), 0))


def _terms(frame: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    """A pilot's frequency is a count."""
    return frame.assign(frequency=_in_steps(frame["frequency"], frame["_rows"], min_cell), pilot_rows=frame["_rows"])


def _table(labels: str = "", findings: str = "", prepare: Prepare | None = None) -> Declaration:
    """Whatever is not named is computed from the clinical risks."""
    return Declaration(labels=f"{_KEYS} {labels}", counts="_rows", findings=findings, estimates="*", prepare=prepare)


TABLES = {
    "terms": replace(_table("kind held_at_zero adjusted", prepare=_terms), counts="_rows pilot_rows"),
    "populations": replace(_table(findings="recalibrated", prepare=_populations), descriptives="share"),
    "gain": _table("worlds", "enough mcid_rule", _clinical_shares),
    "curve": _table("worlds", "mcid_rule", _curve),
    "information": _table(findings="best_choice"),
    "attribution": _table(),
    "accuracy": _table(),
    "flows": _table("direction band band_lower band_upper"),
    "studies": replace(_table("studies"), events="median_events"),
    "power": _table("n", "n_for_gain n_to_settle", _power),
    "found": replace(
        _table("analysis weights", "covered agreement direction verdict", _found),
        withheld=" ".join(f"_shared_{name}" for name in MEASURED.values()),
    ),
    "interaction": _table("studies"),
}
