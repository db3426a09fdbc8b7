"""The tables of the clinical model's decision curves, with the gain that would matter."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from netgain.analyses.baseline.study import Baseline
from netgain.analyses.dca.scenarios import Curve
from netgain.core.arrays import Floats
from netgain.core.frames import Tables, stacked
from netgain.core.mcid import Mcid
from netgain.core.net_benefit import Decisions, decide
from netgain.core.quantiles import central_interval
from netgain.prediction.equation import Line
from netgain.prediction.support import sample_sizes


@dataclass(frozen=True)
class Curves:
    """Tabulates decisions at the named `thresholds` and on the `grid`. The fields are the keys of `dca`."""

    thresholds: Sequence[float]
    grid: Sequence[float]
    mcid_fraction: float
    tests_per_case: float | None
    interval: float

    @property
    def cuts(self) -> Floats:
        return np.union1d(self.thresholds, self.grid)

    @property
    def mcid(self) -> Mcid:
        return Mcid(self.mcid_fraction, self.tests_per_case)

    def of_distribution(self, name: str, shares: Floats, members: Floats, risk: Floats) -> Curve:
        """A modelled distribution of profiles, with a band over its ensemble `members` (members, profiles)."""
        point, band = (decide(weight, risk, risk, self.cuts) for weight in (shares, members))
        return Curve(name, point, band)

    def tables(self, curves: Sequence[Curve]) -> Tables:
        """`summary` has the named thresholds, in the user's order, and `curves` has those and the grid."""
        table = stacked([self._table(curve) for curve in curves])
        table = table.assign(_named=table["threshold"].isin(self.thresholds))
        named = table[table["_named"]]
        places = pd.Index(self.thresholds).get_indexer(pd.Index(named["threshold"]))
        return {"summary": named.iloc[np.lexsort([places, pd.factorize(named["scenario"])[0]])], "curves": table}

    def _table(self, curve: Curve) -> pd.DataFrame:
        point = curve.point
        usable = ~np.isnan(curve.draws.tp).any(axis=1)
        columns: dict[str, object] = {"scenario": curve.name, "threshold": point.thresholds, **self._measures(point)}
        for measure, values in self._measures(curve.draws).items():
            columns[f"{measure}_lower"], columns[f"{measure}_upper"] = central_interval(values[usable], self.interval)
        rule = self.mcid.rule(self.mcid.of(point), point.perfect_gain)
        columns |= {"resamples": usable.sum(), "perfect_gain": point.perfect_gain, "mcid_rule": rule}
        return pd.DataFrame({**columns, **curve.columns})

    def _measures(self, decisions: Decisions) -> dict[str, Floats]:
        return {
            "net_benefit": decisions.net_benefit,
            "treat_all": decisions.treat_all,
            "standardised": decisions.net_benefit / np.maximum(decisions.prevalence, np.finfo(float).tiny),
            "tp_per_1000": 1000 * decisions.tp,
            "fp_per_1000": 1000 * decisions.fp,
            "flagged": decisions.flagged,
            "mcid": self.mcid.of(decisions),
        }


def recalibration_table(baseline: Baseline) -> pd.DataFrame:
    """Whether the risks in use agree with the cohort, and the line that was applied where they serve as the truth."""
    line = baseline.recalibration or Line(np.nan, np.nan)
    found = {measure: baseline.calibration(measure) for measure in ("calibration_slope", "oe_ratio")}
    action = "agrees" if baseline.agrees_with_cohort else "recalibrated" if baseline.recalibration else "kept"
    sizes = sample_sizes(baseline.cells)
    return pd.DataFrame([{"model": baseline.in_use, **found, "action": action, **vars(line), **sizes}])
