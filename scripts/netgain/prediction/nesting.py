"""The test of what one fitted model adds to another."""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import null_space

from netgain.core.arrays import Floats
from netgain.prediction.indices import likelihood_ratio, lr_p_value
from netgain.prediction.model import Model
from netgain.prediction.wald import wald_test


@dataclass(frozen=True)
class AddedTermsTest:
    """`kind` is `likelihood_ratio`, or `wald` where patients repeat: a likelihood takes every row as independent.

    Over imputations it is `pooled_wald`. Then `p` is D1's, and without repeats `chi2` is the mean likelihood ratio.
    """

    nested: bool
    chi2: float
    df: int
    kind: str
    p: float = np.nan


def added_terms_test(base: Model, model: Model) -> AddedTermsTest:
    """Both were fitted to one sample. Only a nested pair has a Wald test."""
    df = model.df - base.df
    repeated = model.sample.cells.repeated
    x = model.x
    embedding = _embedding(base.x, x)
    # The slopes with which the model would turn its own offset into the base's.
    offsets = [0.0 if own.offset is None else own.offset for own in (base, model)]
    origin = _slopes_for(np.zeros(len(x)) + offsets[0] - offsets[1], x)
    nested = embedding is not None and origin is not None
    ratio = likelihood_ratio(model) - likelihood_ratio(base)
    if base.design.offsets or model.design.offsets:  # a poor offset can fit worse than the intercept alone
        ratio = base.fit.deviance - model.fit.deviance
    ratio = np.nan if repeated else ratio
    if not (repeated or model.pooled):
        return AddedTermsTest(nested, ratio, df, "likelihood_ratio", lr_p_value(ratio, df))
    kind = "pooled_wald" if model.pooled else "wald"
    if embedding is None or origin is None or not df:
        return AddedTermsTest(nested, ratio, df, kind)
    # The base is the model with its standardised slopes held to the span of the embedding.
    contrasts = null_space(embedding.T).T * x.std(axis=0)
    test = wald_test(model, contrasts, origin)
    return AddedTermsTest(True, test.chi2 if repeated else ratio, df, kind, test.p)


def _slopes_for(values: Floats, x: Floats) -> Floats | None:
    """The slopes that make `values` from the columns `x` and an intercept, if there are any."""
    if np.ptp(values) == 0:
        return np.zeros(x.shape[1])
    embedding = _embedding(values[:, None], x)
    return None if embedding is None else embedding[:, 0] * values.std() / x.std(axis=0)


def _embedding(base: Floats, model: Floats) -> Floats | None:
    """The matrix that makes the standardised columns of `base` from those of `model`, if there is one."""
    if not base.shape[1]:
        return np.empty((model.shape[1], 0))
    if base.shape[1] > model.shape[1]:
        return None
    inner, outer = ((x - x.mean(axis=0)) / x.std(axis=0) for x in (base, model))
    embedding = np.linalg.lstsq(outer, inner, rcond=1e-14)[0]
    return embedding if np.abs(inner - outer @ embedding).max() < 1e-7 else None
