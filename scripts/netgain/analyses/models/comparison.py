"""What one model adds to another: in likelihood, and in the risks of single patients."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from netgain.analyses.models.analysis import Pairs
from netgain.analyses.models.quantile_regression import quantile_regression
from netgain.core.arrays import Floats, rows_beyond
from netgain.core.net_benefit import rounded_risks
from netgain.errors import InputError
from netgain.prediction.indices import likelihood_ratio
from netgain.prediction.model import Model
from netgain.prediction.nesting import added_terms_test
from netgain.prediction.support import SIZES
from netgain.regression.splines import place_knots, spline_basis

_COLUMNS = ["base", "model", "nested", "lr_chi2", "df", "p", "aic_difference"]
_RATIOS = ["adequacy", "new_information", "variance_ratio", "new_information_variance"]
_DIFFERENCE_COLUMNS = ["base", "model", "quantile", "point", "base_risk", "difference", "check_loss"]
_BINS = 200
_POINTS = 200
_KNOTS = 7
_QUANTILES = (0.1, 0.9)


def comparison_table(models: Mapping[str, Model], pairs: Pairs) -> pd.DataFrame:
    """The test of each pair, and the share of the model's information that the base lacks (Harrell 2015, ch. 9).

    `lr_chi2` is the statistic of the `test`: a likelihood ratio, or with repeated patients a Wald test on the sandwich.
    """
    rows = []
    causes = []
    for names, base, model in _by_cause(models, pairs):
        causes.append(model.cause)
        test = added_terms_test(base, model)
        aic = model.fit.deviance - base.fit.deviance + 2 * test.df
        adequacy = _share(likelihood_ratio(base), likelihood_ratio(model))
        spread = _share(*(float(np.var(own.risk - own.risk[0])) for own in (base, model)))
        spread = np.nan if model.cause == "competing" else spread
        ratios = (adequacy, 1 - adequacy, spread, 1 - spread)
        sizes = model.support.least(set(model.equation.products) - set(base.equation.products))
        rows.append((*names, test.nested, test.chi2, test.df, test.p, aic, *ratios, test.kind, *sizes.values()))
    table = pd.DataFrame(rows, columns=[*_COLUMNS, *_RATIOS, "test", *SIZES])
    if any(causes):
        table.insert(2, "cause", causes)
    return table


def _by_cause(models: Mapping[str, Model], pairs: Pairs) -> Iterator[tuple[Sequence[str], Model, Model]]:
    for names in pairs:
        for base, model in zip(*(models[name].causes for name in names), strict=True):
            yield names, base, model


def _share(part: float, whole: float) -> float:
    return part / whole if whole > 1e-20 else np.nan


def risk_histogram(model: Model) -> pd.DataFrame:
    """Rows in each bin of 0.005, closed on the right."""
    edges = np.arange(_BINS + 1) / _BINS
    counts = np.bincount(np.searchsorted(edges[1:-1], rounded_risks(model.risk)), minlength=_BINS)
    return pd.DataFrame({"bin_lower": edges[:-1], "bin_upper": edges[1:], "count": counts})


def risk_difference(models: Mapping[str, Model], pairs: Pairs) -> pd.DataFrame:
    """The 0.1 and 0.9 quantiles of the model's risk less the base's, as splines in the base's risk."""
    rows = []
    for base, model in pairs:
        risk = rounded_risks(models[base].risk)
        difference = rounded_risks(models[model].risk) - risk
        grid = np.linspace(risk.min(), risk.max(), _POINTS)
        columns = _curve_columns(risk, np.r_[risk, grid])
        for quantile in _QUANTILES:
            slopes, loss = quantile_regression(columns[:-_POINTS], difference, quantile)
            points = enumerate(zip(grid, columns[-_POINTS:] @ slopes, rows_beyond(risk, grid), strict=True), 1)
            rows += [(base, model, quantile, point, x, y, loss, beyond) for point, (x, y, beyond) in points]
    return pd.DataFrame(rows, columns=[*_DIFFERENCE_COLUMNS, "_beyond"])


def _curve_columns(risk: Floats, at: Floats) -> Floats:
    try:
        columns = spline_basis(at, place_knots(risk, _KNOTS))
    except InputError:
        columns = at[:, None]
    return np.column_stack([np.ones(len(at)), columns])
