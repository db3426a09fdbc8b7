"""Internal-external cross-validation: each site of the cohort is judged by risks that owe nothing to its outcomes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netgain.analyses.baseline.study import baseline_design, read_baseline_equation
from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.samples import cohort_rows
from netgain.analyses.meta.settings_typed import FromCohort
from netgain.analyses.meta.sites import Sites, site_column
from netgain.analyses.models.analysis import Analysis, Candidates
from netgain.core.arrays import Floats, Ints
from netgain.core.named_arrays import is_numeric
from netgain.errors import InputError, listing, warn
from netgain.evaluation.resamples import leave_out
from netgain.prediction.equation import Equation
from netgain.prediction.given import equation_of, read_equation
from netgain.prediction.model import Model
from netgain.prediction.predictor import Predictor, Refitter
from netgain.regression.fit import Refits
from netgain.regression.formula import Formula, parse_formula
from netgain.sample.cells import Cells
from netgain.sample.reading import Wanted
from netgain.sample.rows import Coding
from netgain.sample.sample import DEVELOPMENT, Sample
from netgain.tables.table import Reader

_OUTCOME = "the outcome"  # which no predictor can be called


@dataclass(frozen=True)
class HeldOut:
    """The rows that have a site, with a column of risks for each model and the site as their one subgroup."""

    cells: Cells
    sites: Sites
    notes: dict[str, int | bool]


def cross_validate(cohort: Cohort, source: FromCohort, read: Reader) -> HeldOut:
    """Each row's risk by the formulas refitted without its site, or by a given equation or column as it is.

    A refit also lacks the other rows of the site's patients. Rows without a site are never judged.

    References
    ----------
    Steyerberg EW, Harrell FE. J Clin Epidemiol 2016;69:245-247.
    """
    given = {name: parse_formula(text) for name, text in source.formulas.items()}
    formulas = {name: _without_sites(formula, cohort, source) for name, formula in given.items()}
    equations = {source.model: _equation(cohort, source, read)} if source.equation else {}
    risk_columns = [source.risk_column] if source.risk_column else []
    candidates = Candidates(formulas, equations, risk_columns, source.firth)
    imputing = candidates.imputing(source.imputing, factors=cohort.coded)
    wanted = Wanted([_OUTCOME, *candidates.variables, *(imputing.auxiliary if imputing else ())], risks=risk_columns)
    rows = cohort_rows(cohort, wanted)
    analysis = Analysis.of({DEVELOPMENT: rows}, Coding(_OUTCOME, imputing=imputing), candidates)
    sample = analysis.development
    for warning in analysis.warnings:
        warn(f"{source.key}: {warning}")
    sites = Sites.of(cohort, sample, source)

    risks = {}
    unbounded = np.zeros(len(sites), dtype=bool)
    for name, predictor in analysis.predictors.items():
        risks[name], infinite = _held_out_risks(predictor, sample, sites.of_row, source)
        unbounded[infinite] = True
    judged = np.flatnonzero(sites.of_row >= 0)
    subgroups = pd.DataFrame({"site": pd.Categorical.from_codes(sites.of_row[judged], pd.RangeIndex(len(sites)))})
    patient = pd.factorize(cohort.patient[sample.complete][judged])[0]
    cells = Cells.of(pd.DataFrame(risks).take(judged), sample.outcome.take(judged), patient, subgroups)
    notes = {
        "rows_dropped": len(cohort.incomplete) + sample.dropped,
        "admissions_without_site": len(sample) - len(judged),
        "repeated_patients": sample.cells.repeated,
        "imputed": sample.imputing is not None,
        "censored": sample.outcome.weighted,
        "site_terms_removed": formulas != given,
        "refits_not_finite": int(unbounded.sum()),
    }
    return HeldOut(cells, sites, notes)


def _without_sites(formula: Formula, cohort: Cohort, source: FromCohort) -> Formula:
    """Without the terms of a factor that marks the sites, since a new site has no coefficient of its own."""
    own = [term for term in formula.terms if term.variable == source.column]
    values = site_column(cohort, source)
    is_trend = is_numeric(values) and values.nunique() > 2 and all(term.kind != "factor" for term in own)
    if not own or is_trend:
        return formula
    terms = tuple(term for term in formula.terms if term not in own)
    interactions = tuple(group for group in formula.interactions if source.column not in group)
    return replace(formula, terms=terms, interactions=interactions)


def _equation(cohort: Cohort, source: FromCohort, read: Reader) -> Equation:
    """That of `baseline.use`, whose terms are the baseline's; or one that the analysis gives."""
    assert source.equation
    if not isinstance(source.equation, str):
        return equation_of(source.equation)
    if source.of_baseline:
        design = baseline_design(cohort, source.baseline_formula)
        return read_baseline_equation(source.equation, read, cohort, design, published=source.model == "published")[0]
    equation = read_equation(source.equation, source.model, read)
    known = [*cohort.profiles, *cohort.flags, *cohort.kept]
    if absent := [repr(name) for name in equation.variables if name not in known]:
        raise InputError(
            f"{source.key}.equation needs {listing(absent)}. Add that to cohort.predictors or cohort.keep."
        )
    return equation


def _held_out_risks(predictor: Predictor, sample: Sample, site: Ints, source: FromCohort) -> tuple[Floats, Ints]:
    """Each row's risk, and the sites without which some coefficient has no finite, unique estimate."""
    cells = sample.cells
    risk = predictor.risks(cells).risk[0][cells.cell]
    refitter = predictor.refitter(cells)
    if refitter is None:
        return risk, np.empty(0, dtype=np.int64)
    members = pd.Series(site).groupby(site).indices
    risks_of = _scorer(predictor, refitter, cells)
    finite: list[bool] = []
    for batch in leave_out(cells, site, sample.patient):
        refits = refitter.refit(batch.training)
        if not refits.usable.all():
            raise InputError(
                f"{source.key}.by is {source.by!r}, but without one of its values, and every row of the patients who "
                "have it, too few events or non-events remain to refit the model. Choose another column."
            )
        for index in range(len(refits)):
            rows = members[len(finite) + index]
            risk[rows] = risks_of(refits.take(slice(index, index + 1)), cells.cell[rows])
        finite += refits.finite.tolist()
    return risk, np.flatnonzero(np.logical_not(finite))


def _scorer(predictor: Predictor, refitter: Refitter, cells: Cells) -> Callable[[Refits, Ints], Floats]:
    """From one refit to its risks in some cells. Unless there are gaps to impute, only those cells are computed."""
    if not isinstance(predictor, Model) or cells.lacks(predictor.design.variables):
        return lambda refit, own: refitter.of_refits(refit).risk[0, own]
    x = predictor.x
    offset = predictor.offset
    return lambda refit, own: cells.outcome.risks(refit, x[own], None if offset is None else offset[own]).risk[0]
