"""Markers that are like a column of a pilot study: their kind, how they go with the predictors, and their effects."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.analyses.layer.dependence import Learned
from netgain.analyses.layer.effects import Effect
from netgain.analyses.layer.measured import measured_values
from netgain.analyses.layer.options import (
    ScenarioPlan,
    TermEntry,
    Terms,
)
from netgain.core.arrays import Floats, Ints
from netgain.core.streams import stream
from netgain.core.typed import typed
from netgain.errors import InputError, listing
from netgain.outcomes.ordinal import Ordinal
from netgain.prediction.model import Model
from netgain.regression.design import Design
from netgain.regression.fit import Regression
from netgain.regression.formula import Formula, Term, parse_formula
from netgain.sample.sample import Sample
from netgain.tables.table import Reader

_LEAST_EVENTS = 10
_DECLARED = ("missing", "real", "yes_words", "no_words", "levels")


@dataclass(frozen=True)
class Pilot:
    """The rows of one pilot study that have every clinical predictor.

    Attributes
    ----------
    x : (rows, columns)
        The clinical model's columns, as they are made for the cohort.
    markers
        A column for each term, missing where it was not measured.
    """

    x: Floats
    outcome: Ints
    patient: Ints
    markers: pd.DataFrame

    @classmethod
    def of(cls, cohort: Cohort, design: Design, columns: Mapping[str, str]) -> Self:
        """`columns` gives each term's column, or an expression of one such as `log(crp)`."""
        predictors = cohort.predictors
        known = predictors.notna().all(axis=1).to_numpy()
        markers = {name: measured_values(cohort, text, f"layer.terms.{name}.like") for name, text in columns.items()}
        x = design.matrix(predictors[known])
        return cls(x, cohort.outcome[known], cohort.patient[known], pd.DataFrame(markers)[known])

    def described(self, name: str, term: TermEntry) -> TermEntry:
        """The `term` of that name, with the kind and frequency that a user would have given it."""
        values = self.markers[name].dropna()
        if values.nunique() < 2:
            raise InputError(f"layer.terms.{name}.like names a column that is empty or the same in every row.")
        if values.isin([0, 1]).all():
            return replace(term, prevalence=float(values.mean()))
        if values.isin([0, 1, 2]).all():
            return replace(term, frequency=float(values.mean() / 2))
        return replace(term, normal=True)

    def with_all_of(self, names: Sequence[str]) -> Self:
        """Only those terms, in the rows that have them all."""
        kept = self.markers[list(names)].notna().all(axis=1).to_numpy()
        events = self.outcome[kept].sum()
        if min(events, kept.sum() - events) < _LEAST_EVENTS:
            raise InputError(
                f"layer.terms.{names[0]}.like: the pilot's rows with {listing(names)} have under {_LEAST_EVENTS} "
                "events or non-events, too few to learn from. Give the marker's distribution and effect yourself."
            )
        return type(self)(self.x[kept], self.outcome[kept], self.patient[kept], self.markers.loc[kept, list(names)])

    @property
    def sizes(self) -> tuple[int, int, int, int]:
        """Rows, patients, events and non-events."""
        events = int(self.outcome.sum())
        return len(self.outcome), len(np.unique(self.patient)), events, len(self.outcome) - events


def read_pilots(plan: ScenarioPlan, cohort: Cohort | None, design: Design | None, read: Reader) -> list[Pilot]:
    """One for each file that the scenario's terms are like, and one for the cohort itself."""
    by_file: dict[str | None, dict[str, str]] = defaultdict(dict)
    for name, term in plan.terms.items():
        if term.like:
            by_file[term.like.data][name] = term.like.column
    pilots = []
    for path, columns in by_file.items():
        assert cohort and design
        own = _read_as_cohort(path, list(columns.values()), plan.cohort, read) if path and plan.cohort else cohort
        pilots.append(Pilot.of(own, design, columns))
    return pilots


def _read_as_cohort(path: str, columns: Sequence[str], settings: Mapping[str, Any], read: Reader) -> Cohort:
    """Under the cohort's own keys and guards. The ids may be absent, and their codes are never stored."""
    variables = [variable for text in columns for variable in parse_formula(text).variables]
    ids = {role: settings[role] for role in ("patient", "admission") if settings[role]}
    opened = read(path, variables, optional=list(ids.values()))
    own: dict[str, Any] = {"data": path, "keep": dict.fromkeys(variables, "value"), "incomplete": "drop"}
    own |= {"date": None, "reconcile": None, "flags": {}, "join": {}, "expect": {}}
    own |= {role: None for role, column in ids.items() if column not in opened}
    unread = set(settings["keep"]) - set(variables)
    for key in (key for key in _DECLARED if isinstance(settings[key], Mapping)):
        own[key] = {name: cells for name, cells in settings[key].items() if name not in unread}
    return prepare_cohort(typed(CohortSettings, {**settings, **own}), read, bytes(32)).cohort


def learn(
    pilots: Sequence[Pilot], terms: Terms, design: Floats, plan: ScenarioPlan
) -> tuple[Learned, dict[str, Effect], dict[str, Pilot]]:
    """What the pilots say of a panel's `terms`, for the profiles whose columns are `design`.

    Terms from one pilot are fitted together. Also returns their effects, and the rows behind each.
    """
    learned = Learned()
    effects: dict[str, Effect] = {}
    behind: dict[str, Pilot] = {}
    for whole in pilots:
        if not (names := [name for name in terms if name in whole.markers]):
            continue
        pilot = whole.with_all_of(names)
        varies = np.ptp(pilot.x, axis=0) > 0
        normal = [name for name in names if terms[name].normal]
        markers = pilot.markers.assign(**{name: pilot.markers[name] / pilot.markers[name].std() for name in normal})
        try:
            effects.update(_effects(replace(pilot, x=pilot.x[:, varies], markers=markers), plan))
            _add_normal(learned, markers[normal], pilot.x[:, varies], design[:, varies])
            for name in (name for name in names if name not in normal):
                trials = 1 if terms[name].prevalence else 2
                if (slopes := _log_odds_ratios(markers[name].to_numpy(), trials, pilot.x[:, varies])).any():
                    learned.trend[name] = design[:, varies] @ slopes
        except InputError as error:
            raise InputError(f"layer.terms.{names[0]}.like: {error}") from None
        behind |= dict.fromkeys(names, pilot)
    return learned, effects, behind


def _effects(pilot: Pilot, plan: ScenarioPlan) -> Iterator[tuple[str, Effect]]:
    """From the logistic model of the predictors and the markers, with draws from its normal approximation."""
    names = list(map(str, pilot.markers))
    clinical = pd.DataFrame(pilot.x, pilot.markers.index, [f"clinical column {i + 1}" for i in range(pilot.x.shape[1])])
    data = pd.concat([clinical, pilot.markers], axis=1).reset_index(drop=True)
    sample = Sample.of_complete(data, Ordinal("outcome", pilot.outcome), pd.factorize(pilot.patient)[0])
    model = Model.of(sample, Formula(None, tuple(Term(str(name)) for name in data)))
    own = slice(-len(names), None)
    if model.fit.infinite[own].any():
        raise InputError("in the pilot a marker separates events from non-events, so its effect has no estimate.")
    root = np.linalg.cholesky(model.root[own] @ model.root[own].T)
    normals = np.array([stream(plan.seed, "layer", "mu", name).standard_normal(plan.n_draws) for name in names])
    reach = ndtri((1 + plan.interval) / 2) * np.linalg.norm(root, axis=1)
    for name, estimate, half, errors in zip(names, model.slopes[own], reach, root @ normals, strict=True):
        yield name, Effect(estimate - half, estimate, estimate + half, estimate + errors, estimate + errors)


def _add_normal(learned: Learned, markers: pd.DataFrame, x: Floats, design: Floats) -> None:
    """Linear models of continuous `markers` of SD 1. The share explained is R squared, adjusted for its columns."""
    if markers.columns.empty:
        return
    centred = (markers - markers.mean()).to_numpy()
    slopes, _, rank, _ = np.linalg.lstsq(x - x.mean(axis=0), centred)
    residuals = centred - (x - x.mean(axis=0)) @ slopes
    covariance = residuals.T @ residuals / (len(x) - rank - 1)
    sd = np.sqrt(np.diag(covariance))
    independent = np.linalg.solve(np.linalg.cholesky(residuals.T @ residuals / len(x)), residuals.T)
    for i, name in enumerate(markers):
        learned.trend[str(name)] = (design - x.mean(axis=0)) @ slopes[:, i]
        learned.explained[str(name)] = max(1 - covariance[i, i], 0)
        learned.residuals[str(name)] = independent[i]
        for j, other in enumerate(markers):
            learned.residual_correlation[str(name), str(other)] = covariance[i, j] / (sd[i] * sd[j])


def _log_odds_ratios(counts: Floats, trials: int, x: Floats) -> Floats:
    """Of a yes/no marker, or of each allele, on the predictors.

    Chance alone would make any marker seem to follow them, so the slopes are shrunk by (chi2 - df) / chi2.
    """
    if not x.shape[1]:
        return np.zeros(0)
    level = np.concatenate([counts > trial for trial in range(trials)]).astype(np.int64)
    columns = np.tile(x, (trials, 1))
    fit = Regression(columns, level, names=[f"clinical column {i + 1}" for i in range(x.shape[1])], firth=True).fit()
    logit = fit.coefficients[0] + columns @ fit.coefficients[1:]
    rate = level.mean()
    null = len(level) * (rate * np.log(rate) + (1 - rate) * np.log1p(-rate))
    chi2 = 2 * (level @ logit - np.logaddexp(0, logit).sum() - null)
    return fit.coefficients[1:] * (1 - x.shape[1] / chi2 if chi2 > x.shape[1] else 0)
