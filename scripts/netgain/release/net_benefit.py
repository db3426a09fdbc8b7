"""Net benefit from rounded counts, for any table whose rows carry `evaluation.verdicts.decision_counts`.

The exact counts can be worked out from three digits of an apparent net benefit, so it is computed again from rounded
counts. The corrected value and the limits would reveal the exact one, so they move by the same amount, and the width
between the limits is rounded too.

The exception is a fitted model at a threshold that the user named. Its verdict rests on the corrected gain, which is
no count and so keeps its three digits. There the optimism takes up the rounding. That exception does not
extend to a subgroup with a blank level, whose gain would be the whole sample's less the other levels'.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.core.frames import as_floats
from netgain.core.net_benefit import Decisions
from netgain.release.declaration import Declaration
from netgain.release.recipes import beside_small_level
from netgain.release.rounding import rounded_counts

# To be declared, as labels, by every such table.
COUNTS = "_tp _fp _base_tp _base_fp _cases _weighted _optimism"
Columns = dict[str, Floats]


@dataclass(frozen=True)
class Rounding:
    """Each row's decisions, `exact` and from `rounded` counts. Rows without counts are NaN in both.

    `step` is half of `min_cell` rows as a share of the sample: the unit of a released interval's width.
    """

    exact: Decisions
    rounded: Decisions
    step: Floats

    @classmethod
    def of(cls, table: pd.DataFrame, min_cell: int, prefix: str = "") -> Self:
        """Of the model, or with the `prefix` "_base" of the one that it is compared with."""
        events = as_floats(table["_events"])
        rows = events + as_floats(table["_non_events"])
        tp, fp, prevalence = (as_floats(table[name]) / rows for name in (f"{prefix}_tp", f"{prefix}_fp", "_cases"))
        # With weights, as in a case-control sample, the shares are not counts, but sensitivity and specificity
        # still rest on the events and the non-events.
        weighted = table["_weighted"].eq(True).to_numpy()
        cases = np.where(weighted, events, prevalence * rows)
        total = rounded_counts(rows, min_cell)
        shown_cases = rounded_counts(cases, min_cell)
        shown_prevalence = np.where(weighted, prevalence, _share(shown_cases, total))
        sensitivity = _rounded_share(_share(tp, prevalence), cases, shown_cases, min_cell)
        false_rate = _rounded_share(_share(fp, 1 - prevalence), rows - cases, total - shown_cases, min_cell)
        thresholds = as_floats(table["threshold"])
        shown = (shown_prevalence * sensitivity, (1 - shown_prevalence) * false_rate, shown_prevalence)
        step = min_cell / 2 / np.maximum(total, min_cell)
        return cls(Decisions(thresholds, tp, fp, prevalence), Decisions(thresholds, *shown), step)

    def shift(self, measure: str) -> Floats:
        """What rounding adds to an attribute of `Decisions`; 0 where there are no counts or no value."""
        with np.errstate(all="ignore"):
            return np.nan_to_num(getattr(self.rounded, measure) - getattr(self.exact, measure), posinf=0, neginf=0)

    def corrected_shift(self, kept: np.ndarray) -> Floats:
        """The `shift` of a corrected net benefit. In the rows `kept`, the gain over the better default is unchanged."""
        with np.errstate(all="ignore"):
            of_default = np.where(self.exact.treat_all > 0, self.shift("treat_all"), 0)
        return np.where(kept, of_default, self.shift("net_benefit"))

    def mcid(self, table: pd.DataFrame) -> Floats:
        """The column `mcid`, by its own rule, from the rounded counts."""
        mcid = as_floats(table["mcid"])
        rule = table["mcid_rule"].to_numpy()
        of_cases = mcid * _share(self.rounded.tp, self.exact.tp)
        of_perfect = mcid * _share(self.rounded.perfect_gain, self.exact.perfect_gain)
        found = np.select(
            [np.isin(rule, ["fraction", "no_target"]), rule == "half_of_perfect"], [of_cases, of_perfect], mcid
        )
        return np.where(np.isnan(self.exact.tp), mcid, found)


def moved(
    table: pd.DataFrame, centre: str, shift: Floats, limits: tuple[str, ...] = (), step: Floats | None = None
) -> Columns:
    """The column `centre` plus `shift`, and its `limits` around that.

    The width of an interval would give the exact counts away, as the standard error of a share does. So each limit's
    distance becomes a whole number of `step`s, and at least one unless it is 0. Where `step` is NaN, it is unchanged.
    """
    value = as_floats(table[centre])
    columns = {centre: plain(value + shift)}
    for name in limits:
        distance = plain(as_floats(table[name]) - value)
        if step is not None:
            with np.errstate(all="ignore"):
                in_steps = np.sign(distance) * step * np.maximum(np.round(np.abs(distance) / step), 1)
            distance = np.where(np.isfinite(step), in_steps, distance)
        columns[name] = plain(value + shift + distance)
    return columns


def with_optimism(table: pd.DataFrame, apparent: str, corrected: str) -> pd.DataFrame:
    """`optimism` as the difference of the released figures, so that adding it back gives nothing away."""
    difference = plain(as_floats(table[apparent]) - as_floats(table[corrected]))
    return table.assign(optimism=np.where(table["optimism"].notna(), difference, np.nan))


def is_corrected(table: pd.DataFrame, optimism: str = "optimism") -> np.ndarray:
    """The rows of a fitted model at a named threshold. A table without `_named` has no other thresholds.

    Where the optimism is 0, as when the model flags everyone, the corrected value is a count again.
    """
    named = table["_named"].to_numpy(dtype=bool) if "_named" in table else True
    return (np.abs(as_floats(table[optimism])) > 0) & named


def _verdict(table: pd.DataFrame, min_cell: int) -> pd.DataFrame:
    own = Rounding.of(table, min_cell)
    kept = is_corrected(table, "_optimism") & ~beside_small_level(table, min_cell)
    shift = own.corrected_shift(kept)
    gain_shift = shift - np.where(table["default"] == "treat_all", own.shift("treat_all"), 0)
    gain = moved(table, "gain", gain_shift, ("lower", "upper"), np.where(kept, np.nan, own.step))
    return table.assign(**moved(table, "net_benefit", shift), **gain)


# The tables of `evaluation.verdicts.usefulness`.
VERDICT = Declaration(
    labels=f"sample subgroup level model threshold {COUNTS}",
    estimates="net_benefit gain lower upper",
    findings="default verdict flags",
    prepare=_verdict,
)


def plain(values: Floats) -> Floats:
    """Without the residue of adding a shift, which would show as digits where the rounded value is 0."""
    return np.round(values, 11)


def _share(part: Floats, whole: Floats) -> Floats:
    """part / whole, and 0 where the whole is 0."""
    return part / np.where(whole == 0, np.inf, whole)


def _rounded_share(share: Floats, size: Floats, shown_size: Floats, min_cell: int) -> Floats:
    """`share` of `size` rows, as a rounded count over `shown_size`. A share of 1 stays 1."""
    count = rounded_counts(np.round(share * size, 6), min_cell)
    return np.where(share > 1 - 1e-9, 1.0, np.minimum(_share(count, shown_size), 1))
