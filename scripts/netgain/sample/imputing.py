"""How a sample with gaps is imputed: the plan, and the cells that carry it out."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from math import ceil
from typing import Self

import numpy as np
import pandas as pd

from netgain.core.arrays import Bools, Floats, Ints
from netgain.core.named_arrays import Data, NamedArrays, complete_rows
from netgain.errors import InputError, listing
from netgain.imputation.completions import Completions, rounds_needed
from netgain.imputation.gaps import Gaps
from netgain.outcomes.outcome import Outcome
from netgain.outcomes.risks import Risks
from netgain.regression.design import Design, Encoding
from netgain.regression.formula import Formula, Term
from netgain.sample.cells import Cells, Patients
from netgain.sample.impute_settings import ImputeSettings
from netgain.sample.levels import Levels

_FEWEST_BY_DEFAULT = 20


@dataclass(frozen=True)
class Imputing(ImputeSettings):
    """The plan: the settings, with what the models read.

    Attributes
    ----------
    terms
        Those of every formula and equation. Their variables are the ones that may have gaps.
    risk_columns
        Given risks, which inform the imputations. A row without a risk is never used.
    factors
        Columns of numbers that are categories, though no term or list of levels says so.
    """

    terms: Sequence[Term]
    risk_columns: Sequence[str] = ()
    factors: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        impute: ImputeSettings,
        terms: Sequence[Term],
        risk_columns: Sequence[str] = (),
        factors: Sequence[str] = (),
    ) -> Self:
        """The plan for these terms. A column that a model reads is not auxiliary, and one that is unread is ignored."""
        read = {*risk_columns, *(term.variable for term in terms)}
        auxiliary = [name for name in impute.auxiliary if name not in read]
        per_patient = [name for name in impute.per_patient if name in {*read, *auxiliary}]
        own = replace(impute, auxiliary=auxiliary, per_patient=per_patient)
        return cls(terms, risk_columns, factors, **vars(own))

    @property
    def predictors(self) -> list[str]:
        return list(dict.fromkeys(term.variable for term in self.terms))

    def required(self, names: Iterable[str]) -> list[str]:
        """Of these columns, the ones that a row cannot be used without: its outcome and its risks."""
        optional = {*self.predictors, *self.auxiliary} - {*self.risk_columns}
        return [name for name in names if name not in optional]

    def incomplete(self, data: Data) -> Bools:
        return ~complete_rows(data, self.predictors)

    def copied(self, data: NamedArrays, patient: Ints | None) -> NamedArrays:
        """With each `per_patient` value in all of that patient's rows."""
        if patient is None or not self.per_patient:
            return data
        filled = {name: _copied(data.frame[name], patient) for name in self.per_patient}
        return NamedArrays.of(data.frame.assign(**filled))

    def cells(
        self, data: pd.DataFrame, outcome: Outcome, patient: Ints | None, subgroups: pd.DataFrame | None, levels: Levels
    ) -> Cells:
        """Equal complete rows are merged. A row with a gap stays a cell of its own, to be imputed by itself."""
        cells = Cells.of(data, outcome, patient, subgroups, merge=False)
        patient_of_cell = None
        if patient is not None and data[list(self.per_patient)].isna().to_numpy().any():
            patient_of_cell = pd.factorize(patient[np.argsort(cells.cell)])[0]
        else:
            apart = "\0apart"
            numbered = data.assign(**{apart: np.where(data.isna().any(axis=1), cells.cell, -1)})
            cells = Cells.of(numbered, outcome, patient, subgroups)
            cells = cells.with_data(cells.columns.without([apart]))
        gaps = Gaps.of(
            self._informants(cells),
            list(self._encodings(data, levels)),
            counts=cells.counts,
            factors={*levels, *self.factors},
            patient=patient_of_cell,
            per_patient=() if patient_of_cell is None else self.per_patient,
        )
        percent = ceil(100 * int(self.incomplete(data).sum()) / len(data))
        completions = Completions(
            data=cells.data,
            gaps=gaps,
            outcome=cells.outcome.imputation_columns(cells.counts),
            read=frozenset([*self.predictors, *self.risk_columns]),
            resample=partial(_resample, cells.patients),
            imputations=self.imputations or max(_FEWEST_BY_DEFAULT, percent),
            iterations=rounds_needed(gaps, self.iterations),
            seed=self.seed,
        )
        return replace(cells, completions=completions)

    def _informants(self, cells: Cells) -> pd.DataFrame:
        """The data, with risks as log odds, and the user's subgroups."""
        risks = [name for name in self.risk_columns if name not in self.predictors]
        logits = {name: Risks.from_risk(cells.data[name].to_numpy(dtype=float)).logit[0] for name in risks}
        others = [name for name in list(cells.subgroups)[:-1] if name not in cells.data]
        return cells.data.assign(**logits).join(cells.subgroups.frame[others])

    def _encodings(self, data: pd.DataFrame, levels: Levels) -> Iterator[Encoding]:
        for term in dict.fromkeys(self.terms):
            # A term that this sample cannot bear, such as a spline on few values, is for its model to report.
            with suppress(InputError):
                yield Design.build(Formula(None, (term,)), data, levels).encodings[term.variable]


def with_completeness(subgroups: pd.DataFrame | None, incomplete: Bools, index: pd.Index) -> pd.DataFrame:
    """The subgroups, and as their last column `complete`: whether the row has every predictor."""
    subgroups = pd.DataFrame(index=index) if subgroups is None else subgroups
    name = "complete"
    while name in subgroups:
        name += "_row"
    return subgroups.assign(**{name: pd.Categorical.from_codes(incomplete.astype(int), pd.Index(["yes", "no"]))})


def _resample(patients: Patients, rng: np.random.Generator) -> Floats:
    drawn = rng.multinomial(patients.total, patients.counts / patients.total)
    return patients.cell_counts(drawn[None].astype(float))[0]


def _copied(values: pd.Series, patient: Ints) -> pd.Series:
    by_patient = values.groupby(patient)
    differs = by_patient.transform("nunique").to_numpy() > 1
    if differs.any():
        raise InputError(
            f"impute.per_patient names {values.name!r}, but it differs between the rows of "
            f"{len(np.unique(patient[differs])):,} patients, such as rows "
            f"{listing(sorted(values.index[patient == patient[differs][0]]))}. Mend them, or take it off that list."
        )
    return by_patient.transform("first")
