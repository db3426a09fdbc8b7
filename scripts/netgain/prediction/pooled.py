"""A formula fitted to every completed set of a sample with gaps, and pooled."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from scipy.special import fdtrc, stdtr

from netgain.core.arrays import Floats
from netgain.errors import InputError
from netgain.imputation.pooling import Pooled, pooled_chi2
from netgain.outcomes.risks import Risks
from netgain.prediction.model import Model
from netgain.prediction.predictor import Refitter
from netgain.prediction.sandwich import ScoresAcrossSets
from netgain.regression.design import Design
from netgain.regression.fit import Fit, Refits
from netgain.regression.formula import Formula
from netgain.sample.cells import Cells
from netgain.sample.sample import Sample
from netgain.survival.fits import CoxFit, CoxRefits, mean_hazard


@dataclass(frozen=True)
class Pooling:
    """One regression's estimates, pooled with each kind of covariance."""

    by_model: Pooled
    by_sandwich: Pooled


@dataclass(frozen=True, kw_only=True)
class PooledModel(Model):
    """`fit` has the mean coefficients and deviance, and their total covariance. Risks are means over imputations.

    `poolings` has that of these coefficients, and then that of a competing cause if there is one.
    """

    poolings: Sequence[Pooling]

    @classmethod
    def across_sets(cls, sample: Sample, design: Design, *, firth: bool) -> Self:
        cells = sample.cells
        by_cause: dict[str | None, FitsAcrossSets] = {}
        previous = None
        for model in _fitted_to_each(sample, design, firth):
            if model is not previous:  # one fit serves every set if its own variables have no gaps
                gradients = [own.gradients() for own in model.causes]
                roots = list(map(Model.sandwich_from, model.causes, gradients))
            for own, own_gradients, root in zip(model.causes, gradients, roots, strict=True):
                by_cause.setdefault(own.cause, FitsAcrossSets(cells)).add(own.fit, own_gradients, root)
            previous = model
        poolings = [Pooling(across.by_model(), across.by_sandwich()) for across in by_cause.values()]
        fit, *competing = (_merged(across.fits, across.by_model()) for across in by_cause.values())
        if competing and isinstance(fit, CoxFit) and isinstance(competing[0], CoxFit):
            fit = replace(fit, competing=competing[0])
        merged = replace(model, fit=fit)
        logit = cells.risks(design.variables, lambda data: Risks.from_logit(merged.logit_of(data))).logit[0]
        return cls(sample, design, fit, firth, logit, poolings=poolings)

    @property
    def causes(self) -> list[Model]:
        competing = super().causes[1:]
        return [self, *(replace(self, fit=own.fit, poolings=self.poolings[1:]) for own in competing)]

    @property
    def pooled(self) -> Pooled:
        own = self.poolings[0]
        return own.by_sandwich if self.sample.cells.repeated else own.by_model

    @cached_property
    def sandwich_root(self) -> Floats:
        return self.poolings[0].by_sandwich.root

    @property
    def x(self) -> Floats:
        """The columns in the first completed set."""
        return self.design.matrix(next(self.sample.cells.completed()).data)

    def each_set(self) -> Iterator[Model]:
        models = _fitted_to_each(self.sample, self.design, self.firth)
        return (own for model in models for own in model.causes if own.cause == self.cause)

    def coefficients(self) -> pd.DataFrame:
        """`z` is referred to t on `df`."""
        table = super().coefficients()
        df = np.where(table["se"].notna(), self.pooled.df(), np.nan)
        fmi = np.where(table["se"].notna(), self.pooled.fmi, np.nan)
        return table.assign(p=2 * stdtr(df, -table["z"].abs()), df=df, fmi=fmi)

    def refitter(self, cells: Cells) -> Refitter | None:
        if cells is not self.sample.cells or not cells.lacks(self.design.variables):
            return super().refitter(cells)
        return ImputingRefitter(
            cells=cells,
            variables=self.design.variables,
            own=self.fit.as_batch(),
            refit_to=self._refit_to,
            risks_in=self.risks_in,
        )

    def _refit_to(self, data: pd.DataFrame, counts: Floats) -> Refits:
        return self.fitter(self.design.matrix(data), self.design.offset(data)).refit(counts, self.fit)


class FitsAcrossSets:
    """Gathers one regression's fit to each completed set of `cells`, and pools them."""

    def __init__(self, cells: Cells) -> None:
        self.fits: list[Fit] = []
        self._cells = cells
        self._sandwiches: list[Floats] = []
        self._scores = ScoresAcrossSets(cells)

    def add(self, fit: Fit, gradients: Floats, sandwich_root: Floats) -> None:
        self.fits.append(fit)
        self._sandwiches.append(sandwich_root)
        if self._cells.repeated:
            self._scores.add(gradients, fit.root)

    def by_model(self) -> Pooled:
        return self._pooled([fit.root for fit in self.fits])

    def by_sandwich(self) -> Pooled:
        pooled = self._pooled(self._sandwiches)
        return pooled.widened(self._scores.missed_root()) if self._cells.repeated else pooled

    def _pooled(self, roots: Sequence[Floats]) -> Pooled:
        return Pooled.of([fit.coefficients for fit in self.fits], roots, self._cells.patients.total)


@dataclass(frozen=True)
class ImputingRefitter:
    """Refits to each resample as imputed with the outcome, and scores on the sets imputed without it.

    Attributes
    ----------
    refit_to
        From completed cells and one resample's counts (1, cells) to its fit.
    risks_in
        From fits and any completed rows to their risks.
    """

    cells: Cells
    variables: Sequence[str]
    own: Refits
    refit_to: Callable[[pd.DataFrame, Floats], Refits]
    risks_in: Callable[[Refits, pd.DataFrame], Risks]
    calibrated = False

    def refit(self, counts: Floats) -> Refits:
        assert self.cells.completions is not None
        resamples = zip(counts, self.cells.completions.resampled(counts), strict=True)
        return _joined([self._mean_fit(frames, own[None]) for own, frames in resamples])

    def of_refits(self, refits: Refits) -> Risks:
        return self.cells.risks(self.variables, lambda data: self.risks_in(refits, data))

    def _mean_fit(self, frames: Sequence[pd.DataFrame], counts: Floats) -> Refits:
        try:
            fits = [self.refit_to(frame, counts) for frame in frames]
        except InputError:  # these imputations left the columns collinear
            return replace(self.own, coefficients=np.full_like(self.own.coefficients, np.nan))
        return _mean(fits)


def pooled_tests(model: Model, tests_of: Callable[[Model], pd.DataFrame]) -> pd.DataFrame:
    """A table of tests with `chi2`, `df` and `p`. With gaps, each is pooled from the sets' statistics by D2."""
    models = model.each_set()
    table = tests_of(next(models))
    if table.empty or not model.sample.cells.lacks(model.design.variables):
        return table
    df = table["df"].to_numpy(dtype=float)
    chi2 = np.array([own["chi2"].where(own["df"] == df) for own in (table, *map(tests_of, models))], dtype=float)
    f, df2 = pooled_chi2(chi2, df)
    return table.assign(chi2=f * df, p=fdtrc(df, df2, f))


def refitted_to(sample: Sample, model: Model) -> Model:
    """The model's formula fitted to other rows, with their own knots and levels."""
    design = model.design
    terms = tuple(encoding.term for encoding in design.encodings.values())
    return Model.of(sample, Formula(None, terms, design.interactions, design.offsets), firth=model.firth)


@dataclass(frozen=True, kw_only=True)
class _Completed(Sample):
    """A sample whose cells hold one of its completed sets."""

    filled: Cells

    @cached_property
    def cells(self) -> Cells:
        return self.filled


def _fitted_to_each(sample: Sample, design: Design, firth: bool) -> Iterator[Model]:
    same = {own.name: getattr(sample, own.name) for own in fields(Sample) if own.name != "imputing"}
    lacks = sample.cells.lacks(design.variables)
    model = None
    for cells in sample.cells.completed():
        if model is None or lacks:
            model = Model.in_design(_Completed(**same, filled=cells), design, firth=firth)
        yield model


def _merged(fits: Sequence[Fit], pooled: Pooled) -> Fit:
    """Separation in any set marks the pooled fit."""
    first = fits[0]
    if isinstance(first, CoxFit):
        first = replace(first, hazard=mean_hazard([fit.hazard for fit in fits if isinstance(fit, CoxFit)]))
    return replace(
        first,
        coefficients=pooled.estimate,
        root=pooled.root,
        deviance=float(np.mean([fit.deviance for fit in fits])),
        infinite=np.any([fit.infinite for fit in fits], axis=0),
        separated=list(dict.fromkeys(name for fit in fits for name in fit.separated)),
        max_gradient=max(fit.max_gradient for fit in fits),
        settled=all(fit.settled for fit in fits),
    )


def _competing(parts: Sequence[Refits]) -> list[Refits]:
    return [part.competing for part in parts if isinstance(part, CoxRefits) and part.competing is not None]


def _mean(fits: Sequence[Refits]) -> Refits:
    """Of single fits to the same rows. The shapes of their hazards hardly differ, so the first one's stand."""
    first = fits[0]
    if isinstance(first, CoxRefits) and first.competing is not None:
        first = replace(first, competing=_mean(_competing(fits)))
    coefficients = np.mean([fit.coefficients for fit in fits], axis=0)
    return replace(first, coefficients=coefficients, infinite=np.any([fit.infinite for fit in fits], axis=0))


def _joined(parts: Sequence[Refits]) -> Refits:
    first = parts[0]
    if isinstance(first, CoxRefits) and first.competing is not None:
        steps = tuple(own for part in parts if isinstance(part, CoxRefits) for own in part.steps)
        first = replace(first, competing=_joined(_competing(parts)), steps=steps)
    coefficients = np.concatenate([part.coefficients for part in parts])
    return replace(first, coefficients=coefficients, infinite=np.concatenate([part.infinite for part in parts]))
