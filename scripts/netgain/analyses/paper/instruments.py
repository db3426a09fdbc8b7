"""A model as it is used at the bedside, read from one copy of its tables. So it shows no more than they do."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import logit

from netgain.analyses.models.settings_typed import CurveDisplay
from netgain.analyses.paper.competing import table_steps
from netgain.core.arrays import Floats
from netgain.core.frames import named_groups, row_with_most
from netgain.prediction.equation import Equation
from netgain.prediction.given import equation_from_rows
from netgain.survival.absolute_risk import Steps

TEXT = ("sample", "group", "model", "cause", "variable", "level", "reference_level", "transform", "event")
TABLES = ("inputs", "equation", "further_equations", "cause_hazards")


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
    """`equation` gives the log odds of the event or, with `of_hazard`, the log of its cumulative hazard.

    Where a cause competes, `competing` is its equation, and `steps` says how the two hazards run together.
    """

    equation: Equation
    inputs: list[Input]
    of_hazard: bool
    event: str
    competing: Equation | None = None
    steps: Steps | None = None

    def score_of(self, risk: Floats) -> Floats:
        """What the equation must sum to for this risk."""
        return np.log(-np.log1p(-risk)) if self.of_hazard else logit(risk)


def instruments(read: Callable[[str], pd.DataFrame], *, of_hazard: bool, shift: float = 0.0) -> dict[str, Instrument]:
    """Each model that has terms, finite estimates, and nothing blank.

    Parameters
    ----------
    read
        Gives one copy of any of the `TABLES`, by name.
    of_hazard
        Whether the outcome is a time to an event.
    shift
        Added to the intercept of each model that was fitted here.
    """
    fitted = dict(named_groups(read("equation"), "model"))
    found = {}
    for name, own in named_groups(read("inputs"), "model"):
        rows = fitted[name] if name in fitted else _rows_of(name, read("further_equations"))
        moved = shift if name in fitted else 0.0
        numbers = [*rows["coefficient"], *own["low"][own["kind"] != "factor"], moved]
        if not (np.isfinite(numbers).all() and own["finite"].eq(True).all()):
            continue
        competes = rows["cause"] == "competing" if "cause" in rows else np.zeros(len(rows), dtype=bool)
        equation = equation_from_rows(rows[~competes], "equation.csv")
        asked = [_input(variable, levels) for variable, levels in named_groups(own, "variable")]
        moved_equation = replace(equation, intercept=equation.intercept + moved)
        instrument = Instrument(moved_equation, asked, of_hazard, own["event"].iloc[0])
        if not competes.any():
            found[name] = instrument
        elif np.isfinite((steps := table_steps(_rows_of(name, read("cause_hazards")))).size).all():
            competing = equation_from_rows(rows[competes], "further_equations.csv")
            found[name] = replace(instrument, competing=competing, steps=steps)
    return found


def _rows_of(model: str, table: pd.DataFrame) -> pd.DataFrame:
    return table[table["model"] == model]


def _input(variable: str, rows: pd.DataFrame) -> Input:
    first = rows.iloc[0]
    if first["kind"] == "factor":
        return Input(variable, "factor", row_with_most(rows, rows["typical"])["level"], tuple(rows["level"]))
    if first["kind"] == "yes_no":
        return Input(variable, "yes_no", f"{first['typical']:.0f}", ("0", "1"))
    return Input(variable, first["kind"], first["typical"], low=first["low"], high=first["high"])


def prevalence_shift(samples: pd.DataFrame, curves: CurveDisplay | None) -> float:
    """What moves the log odds from a case-control sample's share of events to `decision.prevalence`, if it is set."""
    if not (curves and curves.prevalence):
        return 0.0
    about = samples.iloc[0]
    return float(logit(curves.prevalence) - logit(about["events"] / about["n"]))


def level_words(own: Input, level: str) -> str:
    return {"0": "no (0)", "1": "yes (1)"}[level] if own.kind == "yes_no" else level
