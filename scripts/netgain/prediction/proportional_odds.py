"""Does each term have the same odds ratio at every cut of an ordinal outcome? Brant's (1990) test."""

from contextlib import suppress

import numpy as np
import pandas as pd
from scipy.linalg import block_diag
from scipy.special import chdtrc, expit

from netgain.core.arrays import Floats, square_root
from netgain.errors import InputError
from netgain.outcomes.ordinal import Ordinal
from netgain.prediction.model import Model
from netgain.prediction.sandwich import positive_root
from netgain.prediction.wald import hypotheses, squared_distance
from netgain.regression.fit import Fit, Regression

COLUMNS = ("term", "chi2", "df", "p", "cuts")
_MOST_CUTS = 4


def proportional_odds_table(model: Model) -> pd.DataFrame:
    """A logistic model is fitted at each cut, and their slopes are tested for being equal, by term and in total.

    At most four evenly spread cuts are used, and none whose fit is separated; `cuts` counts them. With fewer than
    two, the test is empty. A yes/no outcome has no rows.
    """
    cells = model.sample.cells
    outcome = cells.outcome
    if not isinstance(outcome, Ordinal) or outcome.cuts < 2 or not model.df:
        return pd.DataFrame(columns=COLUMNS)
    x = model.x
    fits: list[Fit] = []
    gradients = []
    for cut in np.unique(np.linspace(1, outcome.cuts, _MOST_CUTS).round()):
        regression = Regression(
            x, (outcome.level >= cut).astype(np.int64), cells.counts, names=model.design.names, offset=model.offset
        )
        with suppress(InputError):
            fit = regression.fit()
            if fit.infinite.any():
                continue
            fits.append(fit)
            if cells.repeated:
                gradients.append(regression.gradients(fit) @ fit.root)
    terms = [(term, columns) for term, (columns, _) in hypotheses(model.design, {})]
    if len(fits) < 2:
        return pd.DataFrame([(term, np.nan, np.nan, np.nan, len(fits)) for term, _ in terms], columns=COLUMNS)
    if cells.repeated:
        inner = square_root(cells.patients.errors(np.hstack(gradients)))
    else:
        inner = _root_of_gradients(fits, x, cells.counts, model.design.offset(cells.data))
    root = block_diag(*(fit.root for fit in fits)) @ inner
    estimates = np.concatenate([fit.coefficients for fit in fits])
    rows = []
    for term, columns in terms:
        # Each of the term's slopes at one cut, less the same slope at the next.
        contrasts = np.kron(np.diff(np.eye(len(fits)), axis=0), np.eye(model.df + 1)[1:][columns])
        chi2 = squared_distance(contrasts @ estimates, contrasts @ root)
        rows.append((term, chi2, len(contrasts), chdtrc(len(contrasts), chi2), len(fits)))
    return pd.DataFrame(rows, columns=COLUMNS)


def _root_of_gradients(fits: list[Fit], x: Floats, counts: Floats, offset: Floats) -> Floats:
    """A root of the joint covariance of the fits' gradients, each in the units of its own `root`.

    A row's outcomes at a lower and a higher cut, with risks p and q, have the covariance q (1 - p).
    """
    columns = np.column_stack([np.ones(len(x)), x])
    risks = [expit(columns @ fit.coefficients + offset) for fit in fits]

    def block(i: int, j: int) -> Floats:
        # Fits at different cuts may cross, so the lower and higher risk are taken row by row.
        covariance = np.minimum(risks[i], risks[j]) * (1 - np.maximum(risks[i], risks[j]))
        return ((columns @ fits[i].root).T * (counts * covariance)) @ (columns @ fits[j].root)

    return positive_root(np.block([[block(i, j) for j in range(len(fits))] for i in range(len(fits))]))
