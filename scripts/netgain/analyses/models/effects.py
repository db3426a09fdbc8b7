"""Risk and odds ratio along each variable, with the others held at a typical value."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, ndtri, stdtrit

from netgain.core.arrays import Floats, rows_beyond
from netgain.core.quantiles import central_interval
from netgain.errors import InputError
from netgain.evaluation.resamples import Resamples
from netgain.outcomes.ordinal import Ordinal
from netgain.prediction.model import Model
from netgain.regression.design import Encoding
from netgain.regression.fit import Refits
from netgain.tables.cells import as_text

_MEASURES = [f"{measure}{end}" for measure in ("risk", "odds_ratio") for end in ("", "_lower", "_upper")]
EFFECT_COLUMNS = ["variable", "point", "value", *_MEASURES, "reference", "kind"]
_POINTS = 200
_FEW_VALUES = 10


def effects_table(
    model: Model, interval: float, ranges: Mapping[str, Sequence[float]] | None = None, resamples: Resamples = ()
) -> pd.DataFrame:
    """Odds ratios are against the variable's `reference`. `ranges` replaces the span of a numeric variable's curve.

    A Cox model has the event's hazard ratios instead. The limits of its risks are percentiles of its refits to the
    `resamples`, since its baseline hazard has no standard error.
    """
    design = model.design
    data = {name: model.sample.data[name].dropna() for name in design.variables}
    reference = typical_row(model)
    refitter = model.refitter(model.sample.cells) if model.is_cox and model.df else None
    refits = [refitter.refit(batch.training) for batch in resamples] if refitter else []
    names = [name.replace("odds", "hazard") if model.is_cox else name for name in _MEASURES]
    origin = _columns(model, reference)
    tables = []
    for name, encoding in design.encodings.items():
        values = _points(encoding, data[name], (ranges or {}).get(name))
        points = reference.iloc[[0] * len(values)].assign(**{name: values})
        rows = _columns(model, points)
        offset = design.offset(points)
        with np.errstate(over="ignore"):
            odds_ratio = np.exp(with_limits(model, rows - origin, interval) + offset - design.offset(reference))
        odds_ratio[:, (rows != origin)[:, model.fit.infinite].any(axis=1)] = np.nan
        odds_ratio[np.isinf(odds_ratio)] = np.nan
        if model.is_cox:
            risk = _refitted_risks(model, points, refits, interval)
        else:
            risk = expit(with_limits(model, rows, interval) + offset)
        measures = dict(zip(names, [*risk, *odds_ratio], strict=True))
        about = {"variable": name, "point": np.arange(1, len(values) + 1), "value": np.array(values, dtype=object)}
        kind = "factor" if encoding.levels else "number"
        table = pd.DataFrame({**about, **measures, "reference": reference[name][0], "kind": kind})
        # Each point is set against the reference, so it rests on the groups of both.
        sizes = model.support.of_rows(points).clip(upper=model.support.of_rows(reference).iloc[0], axis=1)
        is_measured = not encoding.levels and name not in (ranges or {}) and len(values) > 2
        beyond = rows_beyond(data[name], values) if is_measured else np.nan
        tables.append(table.join(sizes).assign(_beyond=beyond, _even=len(values) == _POINTS))
    if not tables:
        return pd.DataFrame(columns=EFFECT_COLUMNS)
    return pd.concat(tables, ignore_index=True)


def typical_row(model: Model) -> pd.DataFrame:
    """One row, with each of the model's variables at its reference."""
    encodings = {term.variable: Encoding(term) for term in model.design.offsets} | model.design.encodings
    return pd.DataFrame(
        {name: [typical_value(own, model.sample.data[name].dropna())] for name, own in encodings.items()}
    )


def _refitted_risks(model: Model, points: pd.DataFrame, refits: Sequence[Refits], interval: float) -> Floats:
    drawn = [
        model.risks_in(batch.take(np.flatnonzero(batch.usable)), points).risk for batch in refits if batch.usable.any()
    ]
    limits = central_interval(np.concatenate([np.empty((0, len(points))), *drawn]), interval)
    return np.vstack([model.predict(points), limits])


def _columns(model: Model, rows: pd.DataFrame) -> Floats:
    outcome = model.sample.outcome
    cut = np.arange(1, model.cuts + 1) == (outcome.cut if isinstance(outcome, Ordinal) else 1)
    return np.column_stack([np.tile(cut, (len(rows), 1)), model.design.matrix(rows)])


def with_limits(model: Model, contrasts: Floats, interval: float) -> Floats:
    """(3, contrasts): each contrast of the coefficients, and its lower and upper limit."""
    se = np.linalg.norm(contrasts @ model.root, axis=1)
    upper = (1 + interval) / 2
    quantile = stdtrit(model.pooled.df(contrasts), upper) if model.pooled else ndtri(upper)
    return contrasts @ model.fit.coefficients + np.outer([0, -1, 1], quantile * se)


def typical_value(encoding: Encoding, values: pd.Series) -> Any:
    """The commonest level, the lower of two values, the middle of three, or else the median."""
    if encoding.levels:
        counts = {as_text(value): count for value, count in values.value_counts().items()}
        return max(encoding.levels, key=counts.__getitem__)
    distinct = np.unique(values)
    return distinct[(len(distinct) - 1) // 2] if len(distinct) <= 3 else values.median()


def _points(encoding: Encoding, values: pd.Series, span: Sequence[float] | None) -> Any:
    if encoding.levels:
        return list(encoding.levels)
    if span is not None:
        points = np.linspace(span[0], span[1], _POINTS)
        try:
            encoding.columns(pd.Series(points))
        except InputError:
            term = encoding.term
            raise InputError(
                f"The range of {values.name!r} starts at {span[0]} and ends at {span[1]}, and part of it has no "
                f"{term.transform or term.further[0]}. Narrow it."
            ) from None
        return points
    if len(distinct := np.unique(values)) <= _FEW_VALUES:
        return distinct
    outer = 10 / max(len(values), 200)
    low, high = np.quantile(values, [outer, 1 - outer])
    return np.linspace(low, high, _POINTS)
