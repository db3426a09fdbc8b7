"""A model as it is used at the bedside, read from one copy of its tables. So it shows no more than they do."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from netgain.core.arrays import Floats
from netgain.core.frames import row_with_most
from netgain.prediction.equation import Equation
from netgain.prediction.given import equation_from_rows

TEXT = ("sample", "group", "model", "cause", "variable", "level", "reference_level", "transform", "event")


@dataclass(frozen=True)
class Input:
    """A variable that the model reads. A `factor` or `yes_no` has `levels`; a `number` or `whole` one has a range."""

    variable: str
    kind: str
    typical: float | str
    levels: tuple[str, ...] = ()
    low: float = np.nan
    high: float = np.nan


@dataclass(frozen=True)
class Instrument:
    """`equation` gives the log odds of the event or, with `of_hazard`, the log of its cumulative hazard."""

    equation: Equation
    inputs: list[Input]
    of_hazard: bool
    event: str

    def score_of(self, risk: Floats) -> Floats:
        """What the equation must sum to for this risk."""
        return np.log(-np.log1p(-risk)) if self.of_hazard else logit(risk)


def instruments(
    equations: pd.DataFrame, inputs: pd.DataFrame, *, of_hazard: bool, shift: float = 0.0
) -> dict[str, Instrument]:
    """Each model that has terms, finite estimates, and nothing blank. `shift` is added to every intercept."""
    found = {}
    for name, own in inputs.groupby("model", sort=False):
        rows = equations[equations["model"] == name]
        ranges = own["low"][own["kind"] != "factor"]
        is_blank = rows["coefficient"].isna().any() or ranges.isna().any() or np.isnan(shift)
        if len(rows) and not is_blank and own["finite"].eq(True).all():
            equation = equation_from_rows(rows, "equation.csv")
            equation = replace(equation, intercept=equation.intercept + shift)
            asked = [_input(str(variable), levels) for variable, levels in own.groupby("variable", sort=False)]
            found[str(name)] = Instrument(equation, asked, of_hazard, own["event"].iloc[0])
    return found


def _input(variable: str, rows: pd.DataFrame) -> Input:
    first = rows.iloc[0]
    if first["kind"] == "factor":
        return Input(variable, "factor", row_with_most(rows, rows["typical"])["level"], tuple(rows["level"]))
    if first["kind"] == "yes_no":
        return Input(variable, "yes_no", f"{first['typical']:.0f}", ("0", "1"))
    return Input(variable, first["kind"], first["typical"], low=first["low"], high=first["high"])


def prevalence_shift(samples: pd.DataFrame, curves: Mapping[str, float] | None) -> float:
    """What moves the log odds from a case-control sample's share of events to `decision.prevalence`, if it is set."""
    if not (curves and curves["prevalence"]):
        return 0.0
    about = samples.iloc[0]
    return float(logit(curves["prevalence"]) - logit(about["events"] / about["n"]))


def level_words(own: Input, level: str) -> str:
    return {"0": "no (0)", "1": "yes (1)"}[level] if own.kind == "yes_no" else level
