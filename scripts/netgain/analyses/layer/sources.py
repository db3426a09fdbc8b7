"""From an entry of `layer.populations` to profiles and shares: the cohort, its ensemble, a table, or a subgroup."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from netgain.analyses.baseline.study import baseline_design
from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.copula.distribution import Ensemble
from netgain.analyses.layer.dependence import Covariates
from netgain.analyses.layer.groups import GroupSizes, sizes_by_profile
from netgain.analyses.layer.options import (
    ModifierEntry,
    PopulationEntry,
    ScenarioPlan,
)
from netgain.analyses.layer.plan import CLINICAL_LOGIT, predictors_named
from netgain.analyses.layer.studies import Enrolment
from netgain.core.arrays import Bools, Floats
from netgain.core.population import Population
from netgain.core.recentring import offset_for
from netgain.errors import InputError
from netgain.prediction.equation import Equation
from netgain.regression.fit import Regression
from netgain.tables.cells import as_yes_no
from netgain.tables.table import Reader

_MAX_LOGIT = 50
_SEPARATED = 1e-9  # a fitted chance under this is one that the fit drives to 0


@dataclass(frozen=True)
class Clinical:
    """What the earlier sections give; None or empty where a scenario does not use it."""

    cohort: Cohort | None
    equations: Mapping[str, Equation]
    ensemble: Ensemble | None


@dataclass(frozen=True)
class PopulationSource:
    """A population, and how it relates to the cohort.

    Attributes
    ----------
    whole, share
        The cohort that it is a subgroup of, and its share (members,) of that; else itself and 1.
    offset
        The log odds ratio of its risks against the equation's, whether or not the scores are told of it.
    design
        The patients of a simulated study.
    recalibrated
        Whether the equation's risks had to be brought into line with the cohort's outcomes.
    groups
        The patients behind it.
    covariates, kept
        The profiles of `whole`, and which of them are the population's.
    """

    population: Population
    whole: Population
    share: Floats
    offset: float
    design: Enrolment | None
    recalibrated: bool
    groups: GroupSizes
    covariates: Covariates
    kept: Bools


def read_profiles(path: str, traits: Sequence[str], measured: Sequence[str], read: Reader) -> pd.DataFrame:
    """The `weight` and `logit` of a table of profiles, its yes/no columns `traits`, and its numbers `measured`."""
    table = read(path, list(dict.fromkeys(["weight", "logit", *traits, *measured])))
    weight = table.numbers("weight")
    logit = table.numbers("logit")
    table.require("weight", weight >= 0, "is missing or negative. Give a share or a count")
    table.require("logit", np.abs(logit) <= _MAX_LOGIT, f"is missing or beyond ±{_MAX_LOGIT}. Give the log odds")
    if not weight.any():
        raise InputError(f"{table.place}, column 'weight': every value is 0. Give each profile's share or count.")
    columns = {"weight": weight, "logit": logit}
    for name in dict.fromkeys([*traits, *measured]):
        yes_no = name in traits or table.share(name, as_yes_no) == 1
        table.require(name, table.present(name), f"is missing. Give {'yes or no' if yes_no else 'a number'}")
        columns[name] = table.yes_no(name) if yes_no else table.numbers(name)
    return pd.DataFrame(columns)


def build_source(name: str, plan: ScenarioPlan, clinical: Clinical, read: Reader) -> PopulationSource:
    """The population `name`, with the traits that the scenario's modifiers split by."""
    settings = plan.populations[name]
    subgroup = settings.subgroup
    twins = settings.rows == "with_twins"
    cohort = None if settings.table else clinical.cohort
    recalibrated = False
    if cohort is None:
        assert settings.table
        by = list(dict.fromkeys(modifier.by for modifier in plan.modifiers.values()))
        measured = [column for column in predictors_named(plan.terms) if column != CLINICAL_LOGIT]
        profiles = read_profiles(settings.table, by, measured, read)
        weights = profiles.pop("weight").to_numpy()
        logit = profiles[CLINICAL_LOGIT].to_numpy()
        columns = profiles.to_numpy()
    else:
        ensemble = clinical.ensemble if settings.profiles == "ensemble" else None
        equation = clinical.equations["refit_with_twins" if twins and settings.model == "refit" else settings.model]
        profiles = ensemble.profiles if ensemble else cohort.profiles
        logit = equation.logit(profiles)
        recalibrated = equation.recalibration is not None
        columns = np.column_stack([np.zeros((len(profiles), 0)), *clinical.equations["refit"].columns(profiles)])
        weights = ensemble.members if ensemble else cohort.per_profile(_rows(cohort, twins).sum(axis=1))
    weights = np.atleast_2d(weights / weights.sum(axis=-1, keepdims=True))
    traits = _traits(profiles, plan.modifiers)

    part = weights
    offset = 0.0
    flag = None
    if cohort and subgroup and subgroup.flag:
        flag = _Flag.of(cohort, subgroup.flag, f"layer.populations.{name}.subgroup.flag")
        rows = _rows(cohort, twins)
        rate = flag.event_rate(rows)
        part = flag.shares(rows.sum(axis=1), smooth=subgroup.smooth)[None]
        offset = offset_for(rate, logit[part[0] > 0], part[part > 0])
    elif subgroup and subgroup.cases and subgroup.non_cases:
        cases, others = (count / size for count, size in (subgroup.cases, subgroup.non_cases))
        part = weights * (expit(logit) * cases + expit(-logit) * others)
        offset = float(np.log(cases / others))

    offset = round(offset, 12)  # an equation fitted with the flag among its terms needs none
    told = offset * settings.recalibrate
    share = part.sum(axis=1) if subgroup else np.ones(len(weights))
    design = None
    if cohort:
        design = _design(cohort, _rows(cohort, twins).sum(axis=1), flag, float(share.mean()), settings)
    elif settings.admissions:
        design = Enrolment.independent(max(1, round(settings.admissions * share.mean())))
    groups = GroupSizes.unknown(logit + told, traits)
    if cohort and settings.profiles == "cohort":
        counted = _rows(cohort, twins) * (flag.admissions[:, None] if flag else 1)
        groups = replace(groups, sizes=sizes_by_profile(cohort, counted) * (flag.profiles if flag else 1))
    population = Population.of(logit + told, part, traits, offset - told)
    whole = Population.of(logit, weights)
    covariates = Covariates(profiles, logit, weights.mean(axis=0), columns)
    return PopulationSource(
        population, whole, share, offset, design, recalibrated, groups, covariates, part.sum(axis=0) > 0
    )


def _rows(cohort: Cohort, twins: bool) -> np.ndarray:
    """(admissions, 2) non-events and events."""
    return cohort.rows if twins else np.column_stack([1 - cohort.outcome, cohort.outcome])


def _traits(profiles: pd.DataFrame, modifiers: Mapping[str, ModifierEntry]) -> dict[str, Bools]:
    for name, modifier in modifiers.items():
        if not profiles[modifier.by].isin([0, 1]).all():
            raise InputError(f"layer.modifiers.{name}.by is {modifier.by!r}, which is not yes/no. Choose another.")
    return {modifier.by: (profiles[modifier.by] == 1).to_numpy() for modifier in modifiers.values()}


@dataclass(frozen=True)
class _Flag:
    """A subgroup of the cohort. One of the two masks picks it, and the other is all true."""

    cohort: Cohort
    key: str
    admissions: Bools
    profiles: Bools

    @classmethod
    def of(cls, cohort: Cohort, flag: str, key: str) -> "_Flag":
        if flag in cohort.flags:
            flagged = cohort.flags[flag].to_numpy(dtype=bool, na_value=False)
            return cls(cohort, key, flagged, np.ones(len(cohort.profiles), dtype=bool))
        if flag not in cohort.yes_no_predictors:
            raise InputError(f"{key} is {flag!r}, which is not yes/no. Define the subgroup in cohort.flags.")
        return cls(cohort, key, np.ones(len(cohort.outcome), dtype=bool), (cohort.profiles[flag] == 1).to_numpy())

    def per_profile(self, values: np.ndarray) -> Floats:
        return self.cohort.per_profile(values * self.admissions) * self.profiles

    def event_rate(self, rows: np.ndarray) -> float:
        non_events, events = (self.per_profile(counts).sum() for counts in rows.T)
        if not (events and non_events):
            raise InputError(f"{self.key} picks no admissions, or only those of one outcome. Widen the subgroup.")
        if not (timed := self.cohort.timed):
            return events / (events + non_events)
        weights = timed.case_weights(1.0 * (self.admissions & self.profiles[self.cohort.profile]))
        if np.isnan(weights).any():
            raise InputError(
                f"{self.key} picks nobody who is known to be event-free at the horizon. Widen the subgroup."
            )
        return float(np.average(timed.event, weights=weights))

    def shares(self, sizes: np.ndarray, *, smooth: bool) -> Floats:
        """Each profile's flagged admissions as a share of the cohort: as counted, or from a main-effects fit."""
        everyone = self.cohort.per_profile(sizes)
        flagged = self.per_profile(sizes)
        if smooth and (flagged < everyone).any():
            design = baseline_design(self.cohort, None)
            x = design.matrix(self.cohort.profiles)
            counts = np.concatenate([everyone - flagged, flagged])
            seen = counts > 0
            level = np.repeat([0, 1], len(x))
            fit = Regression(np.vstack([x, x])[seen], level[seen], counts[seen], names=design.names).fit()
            chance = expit(fit.coefficients[0] + x @ fit.coefficients[1:])
            flagged = everyone * chance * (chance > _SEPARATED)
        return flagged / everyone.sum()


def _design(
    cohort: Cohort, sizes: np.ndarray, flag: _Flag | None, share: float, settings: PopulationEntry
) -> Enrolment:
    """A study of the population's size, or of `admissions` in the whole cohort, with its patients' admissions."""
    admissions = (settings.admissions or sizes.sum()) * share
    if not settings.cluster:
        return Enrolment.independent(max(1, round(admissions)))
    if flag:
        sizes = sizes * flag.admissions * flag.profiles[cohort.profile]
    per_patient = np.bincount(cohort.patient, sizes).astype(np.int64)
    size, patients = np.unique(per_patient[per_patient > 0], return_counts=True)
    shares = patients / patients.sum()
    return Enrolment(max(1, round(admissions / (size @ shares))), size, shares)
