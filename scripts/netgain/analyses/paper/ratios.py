"""One odds or hazard ratio for each step of each variable, which a spline's coefficients do not give by themselves."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from netgain.analyses.models.effects import typical_row, with_limits
from netgain.core.arrays import Floats
from netgain.prediction.causes import for_each_cause
from netgain.prediction.model import Model
from netgain.prediction.support import SIZES
from netgain.regression.design import Encoding

_PER_UNIT = ["per_unit", "per_unit_lower", "per_unit_upper"]


def ratio_columns(ratio: str) -> list[str]:
    return ["variable", "level", "reference_level", "value", "reference", ratio, "lower", "upper", *_PER_UNIT]


def ratios(model: Model, interval: float) -> pd.DataFrame:
    """Every level against the first, or a number's upper quartile against its lower one; and per unit, if linear.

    Where the model cannot tell the quartiles apart, as with a cut point beyond both, the median of the rows that it
    can tell from them stands in. Variables that interact with the one in question are at their typical values.
    A Cox model has a block for each cause.
    """
    return for_each_cause(model, lambda own: _ratios(own, interval))


def _ratios(model: Model, interval: float) -> pd.DataFrame:
    name_of_ratio = "hazard_ratio" if model.is_cox else "odds_ratio"
    data = model.sample.data
    typical = typical_row(model)
    offsets = {term.variable for term in model.design.offsets}
    rows = []
    for name, encoding in model.design.encodings.items():
        is_linear = encoding.names == [name] and name not in offsets
        for low, high in _steps(encoding, data[name].dropna()):
            ends = typical.iloc[[0, 0]].assign(**{name: [low, high]})
            first, second = model.design.matrix(ends)
            contrast = np.r_[np.zeros(model.cuts), second - first]
            logs = with_limits(model, contrast[None], interval)[:, 0] + np.diff(model.design.offset(ends))
            logs[:] = np.nan if model.fit.infinite[contrast != 0].any() else logs
            row = {"level": high, "reference_level": low} if encoding.levels else {"value": high, "reference": low}
            row |= dict(zip([name_of_ratio, "lower", "upper"], _finite_exp(logs), strict=True))
            if is_linear:
                row |= dict(zip(_PER_UNIT, _finite_exp(logs / (high - low)), strict=True))
            rows.append({"variable": name, **row, **_sizes(model, encoding, ends)})
    return pd.DataFrame(rows, columns=[*ratio_columns(name_of_ratio), *SIZES])


def _finite_exp(logs: Floats) -> Floats:
    with np.errstate(over="ignore"):
        values = np.exp(logs)
    return np.where(np.isinf(values), np.nan, values)


def _steps(encoding: Encoding, values: pd.Series) -> Iterator[tuple[Any, Any]]:
    if encoding.levels:
        yield from ((encoding.levels[0], level) for level in encoding.levels[1:])
        return
    low, high = values.quantile([0.25, 0.75]) if values.nunique() > 2 else (values.min(), values.max())
    at_low, at_high = encoding.columns(pd.Series([low, high]))
    if (at_low == at_high).all():
        others = values[(encoding.columns(values) != at_low).any(axis=1)]
        low, high = sorted([low, others.quantile(0.5, interpolation="lower")])
    yield low, high


def _sizes(model: Model, encoding: Encoding, ends: pd.DataFrame) -> dict[str, float]:
    """For the release policy: the fewest rows, events and others at either end of the step, or beyond it."""
    sizes = model.support.of_rows(ends).to_numpy()
    if not encoding.levels:
        values = model.sample.data[encoding.term.variable]
        low, high = ends[encoding.term.variable]
        sides = np.array([values <= low, values >= high])
        event = model.modelled(model.sample.outcome).event
        sizes = np.vstack([sizes, np.column_stack([sides.sum(axis=1), sides @ event, sides @ (1 - event)])])
    return dict(zip(SIZES, sizes.min(axis=0), strict=True))


def step_words(table: pd.DataFrame, inputs: pd.DataFrame) -> list[str]:
    """What each row of `ratios` compares. The table `inputs` says which variables are yes/no."""
    yes_no = set(inputs["variable"][inputs["kind"] == "yes_no"])

    def words(variable: str, level: str, reference_level: str, value: float, reference: float) -> str:
        if pd.notna(level):
            return f"{level} against {reference_level}"
        if variable in yes_no:
            return "yes against no"
        return "–" if pd.isna(value) else f"{value:.4g} against {reference:.4g}".replace("-", "−")

    return [words(*row) for row in table[["variable", "level", "reference_level", "value", "reference"]].to_numpy()]
