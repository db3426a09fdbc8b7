"""What each model asks of a patient, and over what range. A nomogram or a calculator needs this and the equation."""

import math
from collections.abc import Mapping

import numpy as np
import pandas as pd

from netgain.analyses.models.effects import typical_value
from netgain.core.arrays import Floats
from netgain.core.named_arrays import is_numeric
from netgain.prediction.equation import Equation
from netgain.prediction.model import Model
from netgain.prediction.support import SIZES, Support
from netgain.regression.design import Encoding
from netgain.regression.formula import Term
from netgain.sample.sample import Sample
from netgain.tables.cells import as_text

COLUMNS = ["variable", "kind", "level", "typical", "low", "high", "finite", "event"]
_TAIL = 0.01


def inputs_table(model: Model) -> pd.DataFrame:
    """A row for each number and for each level of a factor, whose commonest level has `typical` 1.

    `finite` is whether the model has a finite estimate of everything, and `event` is what it gives the risk of.
    """
    encodings = {term.variable: Encoding(term) for term in model.design.offsets} | model.design.encodings
    finite = not any(own.fit.separated for own in model.causes)
    sizes = {size: min(own.support.least()[size] for own in model.causes) for size in SIZES}
    return _table(encodings, model.sample).assign(finite=finite, event=model.sample.outcome.label, **sizes)


def given_inputs_table(equation: Equation, sample: Sample, support: Support) -> pd.DataFrame:
    """The same for an equation that was not fitted here. Its levels and ranges are those of the `sample`."""
    encodings = {}
    for name in equation.variables:
        values = sample.data[name].dropna()
        found = [] if is_numeric(values) else sorted(map(as_text, values.unique()))
        encodings[name] = Encoding(Term(name), levels=tuple(found))
    return _table(encodings, sample).assign(finite=True, event=sample.outcome.label, **support.least())


def _table(encodings: Mapping[str, Encoding], sample: Sample) -> pd.DataFrame:
    rows = []
    for name, encoding in encodings.items():
        column = sample.data[name].dropna()
        typical = typical_value(encoding, column)
        if encoding.levels:
            about = {"variable": name, "kind": "factor"}
            rows += [about | {"level": level, "typical": int(level == typical)} for level in encoding.levels]
            continue
        values = np.sort(column.to_numpy(dtype=float))
        kind = "yes_no" if np.isin(values, [0, 1]).all() else "whole" if (values % 1 == 0).all() else "number"
        low, high = usual_range(values, 1)
        rows.append({"variable": name, "kind": kind, "typical": typical, "low": low, "high": high, "_sorted": values})
    return pd.DataFrame(rows, columns=[*COLUMNS, "_sorted"])


def usual_range(values: Floats, fewest: int) -> tuple[float, float]:
    """The 1st and 99th percentile of sorted `values`, moved in until `fewest` rows lie at or beyond each.

    For a variable that nearly everyone has at one value, only the `fewest` count.
    """
    for beyond in (max(fewest, math.ceil(_TAIL * len(values))), fewest):
        if 2 * beyond <= len(values) and values[beyond - 1] < values[-beyond]:
            return values[beyond - 1], values[-beyond]
    return math.nan, math.nan
