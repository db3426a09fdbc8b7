"""A formula fitted to a sample."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import expit, ndtr

from netgain.core.arrays import Floats
from netgain.errors import InputError, Problems, listing
from netgain.imputation.pooling import Pooled
from netgain.outcomes.ordinal import Ordinal
from netgain.outcomes.outcome import Fitter, Outcome
from netgain.outcomes.risks import Risks
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.prediction.equation import Equation
from netgain.prediction.hazard_equation import HazardEquation
from netgain.prediction.predictor import DesignRefitter, Refitter
from netgain.prediction.sandwich import sandwich_root
from netgain.prediction.support import Support
from netgain.regression.design import Design
from netgain.regression.fit import Fit, Refits
from netgain.regression.formula import Formula
from netgain.sample.cells import Cells
from netgain.sample.sample import Sample
from netgain.survival.fits import CoxFit
from netgain.survival.follow_up import STATUS_NAMES

_MAX_CELLS = 50_000_000
_ENDLESS_ERROR = 50


@dataclass(frozen=True)
class Model:
    """The estimate, and what follows from it. With repeated patients every error and test uses the sandwich.

    `cell_logit` is the log odds of the event in each of the sample's cells.
    """

    sample: Sample
    design: Design
    fit: Fit
    firth: bool
    cell_logit: Floats

    @classmethod
    def of(cls, sample: Sample, formula: Formula, *, firth: bool = False) -> "Model":
        """Maximum likelihood, or with `firth` Firth's penalised likelihood. Knots and levels come from the sample."""
        return cls.in_design(sample, Design.build(formula, sample.columns, sample.levels), firth=firth)

    @classmethod
    def in_design(cls, sample: Sample, design: Design, *, firth: bool = False) -> "Model":
        """With knots and levels that are already settled."""
        if firth and len(sample.outcome.intercepts) != 1:
            raise InputError("Firth's penalty needs an outcome with two levels. Leave it out.")
        cells = sample.cells
        size = len(design.names) + len(sample.outcome.intercepts)
        if len(sample) < size:
            raise InputError("There are fewer complete rows than coefficients. Use fewer terms.")
        if len(cells) * size > _MAX_CELLS:
            raise InputError(
                f"Distinct rows times coefficients is {len(cells) * size:,}; the limit is {_MAX_CELLS:,}. Use fewer."
            )
        if cells.completions:
            from netgain.prediction.pooled import PooledModel  # a subclass of this one

            return PooledModel.across_sets(sample, design, firth=firth)
        x = cells.apply(design.matrix)
        offset = cells.apply(design.offset)
        fit = cells.outcome.fitter(x, cells.counts, names=design.names, firth=firth, offset=offset).fit()
        return Model(sample, design, fit, firth, _logit(x, offset, fit, sample.outcome))

    @property
    def x(self) -> Floats:
        """The model's columns for the sample's cells. Rebuilt on demand: many large models would fill memory."""
        return self.design.matrix(self.sample.cells.columns)

    @property
    def offset(self) -> Floats | None:
        """What goes with `x`, if the formula has an offset."""
        return self.design.offset(next(self.sample.cells.completed()).data) if self.design.offsets else None

    @property
    def pooled(self) -> Pooled | None:
        """The estimates in each imputed set, if there are any."""
        return None

    def each_set(self) -> Iterator["Model"]:
        """The fit to each imputed set, or else this one alone."""
        yield self

    @property
    def is_cox(self) -> bool:
        return isinstance(self.fit, CoxFit)

    @property
    def cause(self) -> str | None:
        """Which cause of a Cox model the coefficients belong to: `event` or `competing`."""
        return STATUS_NAMES[self.fit.cause] if isinstance(self.fit, CoxFit) else None

    @property
    def causes(self) -> list["Model"]:
        """This model, and then the same with its competing cause's coefficients and tests, if it has one."""
        competing = self.fit.competing if isinstance(self.fit, CoxFit) else None
        return [self, replace(self, fit=competing)] if competing else [self]

    def modelled(self, outcome: Outcome) -> Outcome:
        """`outcome` with the event that these coefficients are about."""
        if isinstance(self.fit, CoxFit) and isinstance(outcome, TimeToEvent):
            return outcome.with_event(self.fit.cause)
        return outcome

    @property
    def events(self) -> float:
        """Those that the fit saw."""
        return self.fit.events if isinstance(self.fit, CoxFit) else float(self.sample.outcome.event.sum())

    @property
    def df(self) -> int:
        return len(self.design.columns)

    @property
    def cuts(self) -> int:
        """The number of coefficients before the slopes."""
        return len(self.sample.outcome.intercepts)

    @property
    def slopes(self) -> Floats:
        return self.fit.coefficients[self.cuts :]

    @property
    def equation(self) -> Equation:
        if isinstance(self.fit, CoxFit):
            return HazardEquation.fitted(self.design, self.fit)
        return Equation.of(self.design, _intercept(self.fit, self.sample.outcome), self.slopes)

    @property
    def logit(self) -> Floats:
        """Of each row of the sample."""
        return self.cell_logit[self.sample.cells.cell]

    @property
    def risk(self) -> Floats:
        return expit(self.logit)

    @property
    def status(self) -> str:
        return "separated" if self.fit.separated else "ok"

    @cached_property
    def sandwich_root(self) -> Floats:
        """A square root of the covariance clustered by patient, with the factor (n - 1)/(n - k) for k coefficients."""
        return self.sandwich_from(self.gradients())

    def gradients(self) -> Floats:
        """(cells, coefficients): that of one row's log likelihood."""
        return self.fitter(self.x, self.offset).gradients(self.fit)

    def sandwich_from(self, gradients: Floats) -> Floats:
        """`sandwich_root`, for a caller that has the `gradients` already."""
        cells = self.sample.cells
        rows = len(self.sample)
        factor = (rows - 1) / max(rows - len(self.fit.root), 1)
        if self.is_cox:  # as in R's survival package, with no factor at all: not even g / (g - 1)
            factor = 1 - 1 / cells.patients.total
        return sandwich_root(cells, self.x, expit(self.cell_logit), gradients, self.fit.root, factor)

    @property
    def root(self) -> Floats:
        """A square root of the covariance that errors and tests use."""
        return self.sandwich_root if self.sample.cells.repeated else self.fit.root

    @property
    def standard_errors(self) -> Floats:
        """NaN for a coefficient that has no finite estimate."""
        return np.where(self.fit.infinite, np.nan, self.errors_from(self.root))

    def errors_from(self, root: Floats) -> Floats:
        """The standard errors in a root of the covariance. A Cox model's intercept has none."""
        errors = np.linalg.norm(root, axis=1)
        errors[: int(self.is_cox)] = np.nan
        return errors

    def fitter(self, x: Floats, offset: Floats | None) -> Fitter:
        cells = self.sample.cells
        return cells.outcome.fitter(x, cells.counts, names=self.design.names, firth=self.firth, offset=offset)

    def predict(self, data: pd.DataFrame) -> Floats:
        """The risk of the event for each row of complete `data`."""
        return expit(self.logit_of(data))

    def logit_of(self, data: pd.DataFrame) -> Floats:
        return _logit(self.design.matrix(data), self.design.offset(data), self.fit, self.sample.outcome)

    def risks(self, cells: Cells) -> Risks:
        def risks_of(data: pd.DataFrame) -> Risks:
            risks = self.risks_in(self.fit.as_batch(), data)
            if not self.fit.separated or cells is self.sample.cells:
                return risks
            return replace(risks, finite=self._has_finite_logit(data)[None])

        return cells.risks(self.design.variables, risks_of)

    def _has_finite_logit(self, data: pd.DataFrame) -> Floats:
        """1 or 0. Separation leaves a row's log odds, less those of a row in doubt, with an error in the thousands."""
        in_doubt = self.x[np.abs(self.cell_logit).argmin()]
        errors = np.linalg.norm((self.design.matrix(data) - in_doubt) @ self.fit.root[self.cuts :], axis=1)
        return (errors < _ENDLESS_ERROR).astype(float)

    def risks_in(self, fits: Refits, data: pd.DataFrame) -> Risks:
        """Each fit's risk for every row of complete `data`."""
        return self.sample.outcome.risks(fits, self.design.matrix(data), self.design.offset(data))

    def refitter(self, cells: Cells) -> Refitter | None:
        if cells is not self.sample.cells:
            return None
        x = self.x
        calibrated = self.cuts == 1 and not (self.firth or cells.outcome.weighted or self.design.offsets)
        return DesignRefitter(x, self.fit, self.fitter(x, self.offset), cells.outcome, calibrated, self.offset)

    def coefficients(self) -> pd.DataFrame:
        estimate = self.fit.coefficients
        se = self.standard_errors
        z = estimate / se
        terms = [*self.sample.outcome.intercepts, *self.design.names]
        return pd.DataFrame({"term": terms, "estimate": estimate, "se": se, "z": z, "p": 2 * ndtr(-np.abs(z))})

    @cached_property
    def support(self) -> Support:
        cells = self.sample.cells
        return Support.of(self.equation, replace(cells, outcome=self.modelled(cells.outcome)))

    def column_sizes(self) -> pd.DataFrame:
        """The patients, events and non-events behind each coefficient, the intercepts first."""
        return self.support.of_products([*[()] * self.cuts, *self.equation.products])

    def knots(self) -> pd.DataFrame:
        """On the scale of `transform`, where there is one."""
        rows = [
            (variable, number, value, encoding.term.transform)
            for variable, encoding in self.design.encodings.items()
            for number, value in enumerate(encoding.knots, 1)
        ]
        return pd.DataFrame(rows, columns=["variable", "knot", "value", "transform"])

    def warnings(self) -> list[str]:
        notes = [
            f"{variable!r} has {len(encoding.knots)} knots and not {encoding.term.knots}, because of tied values."
            for variable, encoding in self.design.encodings.items()
            if isinstance(encoding.term.knots, int) and encoding.term.knots != len(encoding.knots)
        ]
        notes += self.design.warnings
        notes += [own.warnings()[-1] for own in self.causes[1:] if own.fit.separated]
        if self.fit.separated:
            what = "competing cause" if self.cause == "competing" else "outcome"
            unsettled = "" if self.fit.settled else " Its likelihood was still rising, so its LR is a lower bound."
            notes.append(
                f"the {what} is separated by {listing(map(repr, self.fit.separated))}, with no finite estimate. "
                f"Merge rare levels or use fewer terms.{unsettled}"
            )
        return notes


def _intercept(fit: Fit, outcome: Outcome) -> float:
    """That of the event's cut."""
    assert isinstance(outcome, Ordinal)
    return float(fit.coefficients[outcome.cut - 1])


def _logit(x: Floats, offset: Floats, fit: Fit, outcome: Outcome) -> Floats:
    """Summed column by column: a matrix product may round two equal rows differently, and they must tie."""
    if isinstance(fit, CoxFit):
        return outcome.risks(fit.as_batch(), x, offset).logit[0]
    logit = np.full(len(x), _intercept(fit, outcome))
    for column, slope in zip(x.T, fit.coefficients[len(outcome.intercepts) :], strict=True):
        logit += slope * column
    return logit + offset


def fit_models(sample: Sample, formulas: Mapping[str, Formula], *, firth: bool = False) -> dict[str, Model]:
    """Every formula on the same rows. An error names each model that cannot be fitted."""
    models = {}
    problems = Problems()
    for name, formula in formulas.items():
        try:
            models[name] = Model.of(sample, formula, firth=firth)
        except InputError as error:
            problems.lines.append(f"Model {name}: {error}")
    problems.raise_any()
    return models


def model_warnings(models: Mapping[str, Model]) -> list[str]:
    return [f"Model {name}: {note}" for name, model in models.items() for note in model.warnings()]
