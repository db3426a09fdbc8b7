"""Where a scenario's cells start to reach the MCID, and what share of them do."""

import pandas as pd

from netgain.analyses.sweeps.axes import AXES, SETTINGS

SUMMARY_COLUMNS = [
    *("scenario", "variant", *SETTINGS, "threshold", "architectures", "share_reaching_mcid", "verdicts_uncertain"),
    *("verdicts_lost", "verdicts_gained", "median_fraction_of_known"),
]
_KINDS = {"min_loci": "n_loci", "min_odds_ratio": "odds_ratio"}
_TARGET = ("mcid", "perfect_gain")
_ERRORS = 2  # a verdict is uncertain within this many Monte Carlo errors of the MCID


def _ratio_margin(cells: pd.DataFrame) -> pd.Series:
    return _ERRORS * cells["ratio_mcse"].fillna(0)


def frontiers(cells: pd.DataFrame, reliable_share: float | None) -> pd.DataFrame:
    """The fewest loci and the lowest odds ratio on the axes that reach the MCID, the other axes fixed.

    The whole axis is scanned, since realised gains need not be monotone. `value_low` and `value_high` move every
    cell by two Monte Carlo errors. `reliable_share` is None where all weights are known, and `known` then is the
    only criterion.
    """
    margin = _ratio_margin(cells)
    estimated = cells["replicates"].notna()
    surplus = {"known": (cells["ratio_known"] - 1, margin.mask(estimated, 0))}
    if reliable_share is not None:
        surplus["median"] = (cells["ratio"] - 1, margin)
        surplus["reliable"] = (
            (cells["share_reaching"] - reliable_share).where(estimated, cells["ratio"] - 1),
            _ERRORS * cells["share_reaching_mcse"].fillna(0),
        )
    tables = []
    for kind, searched in _KINDS.items():
        keys = ["variant", *(axis for axis in AXES if axis != searched), "threshold"]
        line = cells.groupby(keys, sort=False).ngroup()
        lines = cells.loc[~line.duplicated(), [*keys, *_TARGET]].reset_index(drop=True)
        for criterion, (excess, error) in surplus.items():
            reached = {"value": excess >= 0, "value_low": excess + error >= 0, "value_high": excess - error >= 0}
            first = pd.DataFrame({name: cells[searched].where(rows) for name, rows in reached.items()})
            tables.append(lines.assign(kind=kind, criterion=criterion).join(first.groupby(line).min()))
    return pd.concat(tables, ignore_index=True)[
        ["variant", *AXES, "threshold", "kind", "criterion", *reached, *_TARGET]
    ]


def summary(cells: pd.DataFrame) -> pd.DataFrame:
    """For each setting, the share of its architectures (loci, odds ratio, frequency) that reach the MCID.

    Rows of the scheme `profile` also count the verdicts that it loses and gains against `global`, if both ran.
    """
    pair = cells.groupby(["variant", *(axis for axis in AXES if axis != "scheme"), "threshold"], sort=False).ngroup()
    reaches = cells["reaches_mcid"].astype(float)
    under_global = reaches.where(cells["scheme"] == "global").groupby(pair).transform("max")
    change = (reaches - under_global).where(cells["scheme"] == "profile")
    groups = cells.assign(
        reaches=reaches,
        verdicts_uncertain=((cells["ratio"] - 1).abs() < _ratio_margin(cells)).where(reaches.notna()).astype(float),
        verdicts_lost=(-change).clip(lower=0),
        verdicts_gained=change.clip(lower=0),
    ).groupby(["variant", *SETTINGS, "threshold"], sort=False)
    shares = groups.agg(
        architectures=("reaches", "size"),
        share_reaching_mcid=("reaches", "mean"),
        median_fraction_of_known=("fraction_of_known", "median"),
    )
    # Later digits are far below its Monte Carlo error, and come from sums in single precision that vary by processor.
    shares["median_fraction_of_known"] = shares["median_fraction_of_known"].round(3)
    counts = groups[["verdicts_uncertain", "verdicts_lost", "verdicts_gained"]].sum(min_count=1)
    return shares.join(counts).reset_index()
