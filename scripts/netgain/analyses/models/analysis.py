"""One named analysis: its samples, and its models of all three kinds."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats
from netgain.core.frames import Tables
from netgain.errors import InputError
from netgain.imputation.tables import gap_warnings
from netgain.prediction.equation import Equation, Part
from netgain.prediction.given import check_levels
from netgain.prediction.hazard_equation import given_for
from netgain.prediction.model import Model, fit_models, model_warnings
from netgain.prediction.predictor import Predictor, RiskColumn
from netgain.regression.formula import Formula, Term
from netgain.sample.gap_tables import flattened, gap_tables
from netgain.sample.impute_settings import ImputeSettings
from netgain.sample.imputing import Imputing
from netgain.sample.rows import Coding, Rows
from netgain.sample.sample import DEVELOPMENT, Sample

Pairs = Sequence[Sequence[str]]
_FEW_EVENTS = 100


@dataclass(frozen=True)
class Candidates:
    """The models to judge: formulas to fit, equations to take as given, and columns of risks."""

    formulas: Mapping[str, Formula] = field(default_factory=dict)
    equations: Mapping[str, Equation] = field(default_factory=dict)
    risk_columns: Sequence[str] = ()
    firth: bool = False

    @property
    def terms(self) -> list[Term]:
        """The formulas' terms, and a factor for each other variable whose levels an equation names."""
        fitted = [term for formula in self.formulas.values() for term in (*formula.terms, *formula.offsets)]
        parts = [part for equation in self.equations.values() for part in equation.parts]
        named = {part.term.variable for part in parts if part.level is not None} - {term.variable for term in fitted}
        return [*fitted, *(Term(variable, "factor") for variable in sorted(named))]

    @property
    def variables(self) -> list[str]:
        """Every column that some model reads."""
        sources: list[Formula | Equation] = [*self.formulas.values(), *self.equations.values()]
        return list(dict.fromkeys([*(name for source in sources for name in source.variables), *self.risk_columns]))

    def imputing(self, impute: ImputeSettings | None, factors: Sequence[str] = ()) -> Imputing | None:
        """The plan for these models under the keys of `impute`; None if incomplete rows are dropped."""
        if impute is None:
            return None
        terms = [term for formula in self.formulas.values() for term in (*formula.terms, *formula.offsets)]
        for part in (part for equation in self.equations.values() for part in equation.parts):
            terms.append(part.term if part.level is None else Term(part.term.variable, "factor"))
        return Imputing.of(impute, terms, self.risk_columns, factors)


@dataclass(frozen=True)
class Analysis:
    """`samples` has the development sample first. `models` are the formulas, fitted to it.

    `gaps` has the tables of what is missing, for each sample. `origin` is that of the development `Rows`.
    """

    samples: dict[str, Sample]
    models: dict[str, Model]
    equations: Mapping[str, Equation]
    risk_columns: Sequence[str]
    warnings: list[str]
    gaps: Mapping[str, Tables]
    origin: pd.DataFrame | None = None

    @classmethod
    def of(cls, rows: Mapping[str, Rows], coding: Coding, candidates: Candidates) -> Self:
        """Fit the formulas to `rows["development"]`, and see that every model can be applied to every sample."""
        development = Sample.of(rows[DEVELOPMENT], coding)
        models = fit_models(development, candidates.formulas, firth=candidates.firth)
        samples = {DEVELOPMENT: development}
        for name in (name for name in rows if name != DEVELOPMENT):
            try:
                samples[name] = Sample.of(rows[name], coding, like=development)
                cells = samples[name].cells
                for model in models.values():
                    model.risks(cells)
            except InputError as error:
                raise InputError(f"validate_on.{name}: {error}") from None
        warnings = [_about(name, note) for name, sample in samples.items() for note in sample.warnings]
        warnings += model_warnings(models)
        for name, equation in candidates.equations.items():
            frames = (sample.everyone for sample in samples.values())
            warnings += check_levels(equation, frames, coding.levels, f"The equation {name}")
        gaps = {
            name: gap_tables(rows[name], coding, sample, fitted=name == DEVELOPMENT and bool(models))
            for name, sample in samples.items()
        }
        warnings += [_about(name, note) for name, tables in gaps.items() for note in gap_warnings(tables)]
        warnings += flattened(development, [model.design for model in models.values()])
        equations = {name: given_for(development.outcome, own) for name, own in candidates.equations.items()}
        analysis = cls(samples, models, equations, candidates.risk_columns, warnings, gaps, rows[DEVELOPMENT].origin)
        warnings += analysis._doubts()
        return analysis

    @property
    def development(self) -> Sample:
        return self.samples[DEVELOPMENT]

    @property
    def predictors(self) -> dict[str, Predictor]:
        return {**self.models, **self.equations, **{name: RiskColumn(name) for name in self.risk_columns}}

    def row_risks(self) -> dict[str, Floats]:
        """Each model's risk for every development row. A formula's are at the sample's own share of events."""
        cells = self.development.cells
        return {
            name: self.models[name].risk if name in self.models else predictor.risks(cells).risk[0][cells.cell]
            for name, predictor in self.predictors.items()
        }

    def equation(self, name: str) -> Equation:
        """Any of the models as an equation. That of a column of risks is its log odds."""
        if name in self.risk_columns:
            return Equation(0.0, ((Part(Term(name, transform="logit")),),), np.ones(1))
        return self.models[name].equation if name in self.models else self.equations[name]

    def pairs(self, given: Pairs | None) -> Pairs:
        """[base, model] pairs.

        By default the first formula meets each other one, with the smaller as the base. With fewer than two
        formulas, the first model of any kind is the base of each other one.
        """
        if given is not None:
            return given
        if len(self.models) < 2:
            first, *others = self.predictors
            return [[first, other] for other in others]
        first, *others = self.models
        return [sorted([first, other], key=lambda name: self.models[name].df) for other in others]

    def _doubts(self) -> Iterator[str]:
        for name, sample in self.samples.items():
            for model, equation in self.equations.items():
                try:
                    equation.risks(sample.cells)
                except InputError as error:
                    raise InputError(_about(name, f"The equation {model}: {error}")) from None
            for column in self.risk_columns:
                if sample.cells.data[column].isin([0, 1]).any():
                    yield _about(name, f"{column!r} has risks of 0 or 1; calibration takes them as 1e-8 from there.")
            validates = name != DEVELOPMENT or self.equations or self.risk_columns
            events = sample.outcome.event.sum()
            if validates and min(events, len(sample) - events) < _FEW_EVENTS:
                kind = "events" if events < _FEW_EVENTS else "non-events"
                yield _about(name, f"There are under {_FEW_EVENTS} {kind}, too few for a precise validation.")


def _about(sample: str, text: str) -> str:
    return text if sample == DEVELOPMENT else f"Sample {sample}: {text}"
