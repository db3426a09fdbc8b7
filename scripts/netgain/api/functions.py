"""The API's three functions."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from netgain.analyses.models.analysis import Analysis, Candidates, Pairs
from netgain.analyses.models.judging import Judge
from netgain.api.arguments import require_count, require_known, require_probabilities, threshold_grid, warn
from netgain.api.frames import frame_coding, frame_rows
from netgain.api.gaps import imputing_of
from netgain.api.results import Comparison, FittedModel, public
from netgain.api.survival import endpoint_of
from netgain.core.mcid import Mcid
from netgain.core.net_benefit import rounded_risks
from netgain.errors import InputError, listing
from netgain.evaluation.censored import with_net_benefit_km
from netgain.evaluation.decision_curves import DEFAULTS, DecisionCurves
from netgain.evaluation.verdicts import Standard
from netgain.imputation.tables import gap_warnings
from netgain.prediction.given import equation_of
from netgain.prediction.model import Model
from netgain.prediction.predictor import RiskColumn
from netgain.regression.formula import parse_formula
from netgain.sample.codebook import Codebook, Declared
from netgain.sample.gap_tables import flattened, gap_tables
from netgain.sample.levels import Levels
from netgain.sample.reading import Wanted
from netgain.sample.sample import DEVELOPMENT, Sample

_MOST_MARKED = 20
_NO_OUTCOME = "Every formula needs the same outcome first, as in 'death ~ age + sex'. Without formulas, give outcome."


def fit(
    data: pd.DataFrame,
    formula: str,
    *,
    patient: str | None = None,
    survival: Mapping[str, Any] | None = None,
    outcome_levels: Sequence[object] | None = None,
    event_level: object = None,
    levels: Levels | None = None,
    missing: Declared = None,
    real: Declared = None,
    yes_words: Declared = None,
    no_words: Declared = None,
    firth: bool = False,
    incomplete: str = "impute",
    impute: Mapping[str, Any] | None = None,
    seed: int = 1,
) -> FittedModel:
    """Fit a logistic model, or a proportional-odds one if the outcome has more than two levels (Harrell 2015).

    Parameters
    ----------
    data
        Rows that lack the outcome are dropped, and counted in `indices["n_dropped"]`.
    formula
        Such as `"death ~ rcs(age, 4) * sex + log(creatinine)"`. It is parsed, never evaluated.
    patient
        The column of ids, if a patient can have several rows. Errors, tests and resamples then respect patients.
    survival
        For a time to an event, which gets a Cox model: `{"time": "days", "horizon": 720, "event": "relapse",
        "competing": "died"}`, with the config's keys. Risks are then those of the event by the horizon.
    outcome_levels
        Lowest first. Needed for a text outcome, unless it is an ordered categorical.
    event_level
        A risk is that of this level or a higher one. By default the middle cut.
    levels
        Each factor's levels, reference first. By default a categorical's own order, or else code-point order.
    missing, real, yes_words, no_words
        Cells that mean missing; values that look like a code for unknown and are not; more words for yes and for
        no. Each is a list for every column, or by column, as in `missing={"age": [999]}`.
    firth
        Use Firth's penalised likelihood, which has a finite estimate under separation.
    incomplete
        Whether to `"impute"` the rows that lack a predictor and pool the fits, or `"drop"` them.
    impute, seed
        Any of `imputations`, `iterations`, `auxiliary` and `per_patient`, as in the config; and their random seed.

    Examples
    --------
    >>> data = pd.DataFrame({"y": [0, 0, 0, 1, 0, 1], "x": [0, 0, 0, 0, 1, 1]})
    >>> fit(data, "y ~ x").risks.round(6).tolist()
    [0.25, 0.25, 0.25, 0.25, 0.5, 0.5]
    """
    parsed = parse_formula(formula)
    if parsed.outcome is None:
        raise InputError(_NO_OUTCOME)
    imputing = imputing_of(Candidates({"fit": parsed}), incomplete, impute, seed, parsed.outcome, patient)
    variables = [*parsed.variables, *(imputing.auxiliary if imputing else ())]
    require_known(levels or (), variables)
    coding = replace(
        frame_coding(data, parsed.outcome, outcome_levels, event_level, levels, survival=survival), imputing=imputing
    )
    codebook = Codebook(missing, real, yes_words, no_words)
    endpoint = endpoint_of(survival, Candidates({"fit": parsed}, firth=firth), coding)
    wanted = Wanted([parsed.outcome, *variables], patient=patient, codebook=codebook, endpoint=endpoint)
    wanted = wanted.for_models((*parsed.terms, *parsed.offsets), coding)
    rows = frame_rows(data, wanted)
    sample = Sample.of(rows, coding)
    model = Model.of(sample, parsed, firth=firth)
    gaps = gap_tables(rows, coding, sample, fitted=True)
    warn([*sample.warnings, *model.warnings(), *gap_warnings(gaps), *flattened(sample, [model.design])])
    return FittedModel(model, gaps, wanted)


def compare(
    data: pd.DataFrame,
    formulas: Mapping[str, str] | None = None,
    *,
    equations: Mapping[str, Mapping[str, float]] | None = None,
    risk_columns: str | Sequence[str] = (),
    outcome: str | None = None,
    patient: str | None = None,
    survival: Mapping[str, Any] | None = None,
    validate_on: Mapping[str, pd.DataFrame] | None = None,
    subgroups: str | Sequence[str] = (),
    comparisons: Pairs | None = None,
    thresholds: ArrayLike = (0.05, 0.10),
    mcid_fraction: float = 0.2,
    tests_per_case: float | None = None,
    harm: Mapping[str, float] | None = None,
    bootstrap: int = 200,
    stratify: bool = False,
    interval: float = 0.95,
    seed: int = 1,
    outcome_levels: Sequence[object] | None = None,
    event_level: object = None,
    levels: Levels | None = None,
    missing: Declared = None,
    real: Declared = None,
    yes_words: Declared = None,
    no_words: Declared = None,
    firth: bool = False,
    incomplete: str = "impute",
    impute: Mapping[str, Any] | None = None,
) -> Comparison:
    """Judge models on the same rows: is each useful and calibrated, and what does one add to another?

    Parameters
    ----------
    formulas, equations, risk_columns
        The models, in any mix: named formulas to fit; named equations to take as given, each as
        `{"intercept": -5.3, "age": 0.03, "stage=II": 0.5}`; and columns of risks from 0 to 1.
    outcome
        The outcome's column, if no formula names it.
    validate_on
        Other samples by name. The fits keep their coefficients there.
    subgroups
        Columns in whose levels the models are scored too.
    comparisons
        Pairs (base, model). By default the first formula meets each other one, with the smaller as the base.
    thresholds
        The risks at which a clinician would act. Each gets a verdict.
    mcid_fraction, tests_per_case
        The gain that would matter: that share more cases found, or else one net case for so many tests.
    harm
        For a model's name, the harm of its tests in true positives per patient.
    bootstrap, stratify, interval, seed
        Of the resamples of patients, which give each fit's optimism and intervals.
    data, patient, survival, outcome_levels, event_level, levels, missing, real, yes_words, no_words
        As for `fit`.
    firth, incomplete, impute
        As for `fit`.

    Examples
    --------
    >>> data = pd.DataFrame({"y": [0, 0, 0, 1, 0, 1], "x": [0, 0, 0, 0, 1, 1]})
    >>> compare(data, {"null": "y ~ 1", "marker": "y ~ x"}).comparisons["new_information"].tolist()
    [1.0]
    """
    if not isinstance(formulas or {}, Mapping) or any(isinstance(p, str) or len(p) != 2 for p in comparisons or ()):
        raise InputError('formulas is like {"base": "y ~ x", "full": "y ~ x + z"}, comparisons [("base", "full")].')
    candidates = Candidates(
        formulas={name: parse_formula(text) for name, text in (formulas or {}).items()},
        equations={name: equation_of(terms) for name, terms in (equations or {}).items()},
        risk_columns=_names(risk_columns),
        firth=firth,
    )
    names = _model_names(candidates)
    require_known([*(name for pair in comparisons or () for name in pair), *(harm or ())], names)
    require_count(bootstrap)
    standard = _standard(thresholds, interval, Mcid(mcid_fraction, tests_per_case), harm or {})
    outcomes = {outcome, *(formula.outcome for formula in candidates.formulas.values())} - {None}
    if len(outcomes) != 1:
        raise InputError(_NO_OUTCOME)
    if DEVELOPMENT in (validate_on or ()):
        raise InputError(f"validate_on cannot use the name {DEVELOPMENT!r}, which is that of the main data.")
    outcome = str(outcomes.pop())
    imputing = imputing_of(candidates, incomplete, impute, seed, outcome, patient)
    values = [outcome, *candidates.variables, *(imputing.auxiliary if imputing else ())]
    require_known(levels or (), [*values[1:], *_names(subgroups)])
    coding = replace(
        frame_coding(data, outcome, outcome_levels, event_level, levels, survival=survival), imputing=imputing
    )
    wanted = Wanted(
        values=values,
        risks=candidates.risk_columns,
        patient=patient,
        subgroups=_names(subgroups),
        codebook=Codebook(missing, real, yes_words, no_words),
        endpoint=endpoint_of(survival, candidates, coding, _names(subgroups)),
    ).for_models(candidates.terms, coding)
    rows = {DEVELOPMENT: frame_rows(data, wanted)}
    for name, frame in (validate_on or {}).items():
        rows[name] = frame_rows(frame, wanted, like=rows[DEVELOPMENT].values)
    analysis = Analysis.of(rows, coding, candidates)
    warn(analysis.warnings)
    grid = np.union1d(threshold_grid(None), rounded_risks(standard.thresholds))
    return Comparison(Judge(analysis, analysis.pairs(comparisons), standard, bootstrap, stratify, seed, grid), wanted)


def decision_curve(
    data: pd.DataFrame,
    outcome: str,
    risks: str | Sequence[str],
    *,
    thresholds: ArrayLike | None = None,
    patient: str | None = None,
    survival: Mapping[str, Any] | None = None,
    outcome_levels: Sequence[object] | None = None,
    event_level: object = None,
    missing: Declared = None,
    real: Declared = None,
    yes_words: Declared = None,
    no_words: Declared = None,
    prevalence: float | None = None,
    bootstrap: int = 1000,
    interval: float = 0.95,
    seed: int = 1,
) -> pd.DataFrame:
    """Opt-in and opt-out net benefit of flagging risk >= threshold (Vickers and Elkin 2006), as in decision.csv.

    Parameters
    ----------
    data, outcome
        The rows, and the outcome's column. Rows that lack it or any risk are dropped, with a warning.
    risks
        Columns of predicted risks from 0 to 1, used as given. The strategies `all` and `none` are added.
    thresholds
        By default 0 to 1 in steps of 0.001. With `survival`, up to 20 also get `net_benefit_km`.
    patient, survival, outcome_levels, event_level, missing, real, yes_words, no_words
        As for `fit`.
    prevalence
        For case-control data, the population's share of events.
    bootstrap, interval, seed
        Of the bands, which hold the risks fixed. With `bootstrap` 0 they are NaN.

    Examples
    --------
    >>> data = pd.DataFrame({"y": [0, 0, 1, 1], "score": [0.1, 0.3, 0.3, 0.8]})
    >>> decision_curve(data, "y", "score", thresholds=[0.2], bootstrap=0)["net_benefit"].tolist()[0]
    0.4375
    """
    names = _names(risks)
    grid = threshold_grid(thresholds)
    if taken := [repr(name) for name in names if name in (*DEFAULTS, outcome)]:
        raise InputError(f"risks names {listing(taken)}, which is the outcome or another curve's name. Rename it.")
    require_probabilities(interval=interval, prevalence=prevalence)
    require_count(bootstrap)
    coding = frame_coding(data, outcome, outcome_levels, event_level, None, prevalence, survival=survival)
    codebook = Codebook(missing, real, yes_words, no_words)
    endpoint = endpoint_of(survival, Candidates(risk_columns=names), coding)
    wanted = Wanted([outcome, *names], risks=names, patient=patient, codebook=codebook, endpoint=endpoint)
    sample = Sample.of(frame_rows(data, wanted.for_models((), coding)), coding)
    warn(sample.warnings)
    if sample.dropped:
        warn([f"{sample.dropped:,} rows lack the outcome or a risk, and were dropped."])
    by_cell = {name: RiskColumn(name).risks(sample.cells).risk[0] for name in names}
    curves = DecisionCurves(sample, by_cell, {}, grid, bootstrap, interval, seed, stratify=prevalence is not None)
    table = with_net_benefit_km(curves.table(), sample, by_cell, grid.tolist() if len(grid) <= _MOST_MARKED else [])
    return public(table).drop(columns=["optimism", "corrected"])


def _names(names: str | Sequence[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _model_names(candidates: Candidates) -> list[str]:
    names = [*candidates.formulas, *candidates.equations, *candidates.risk_columns]
    if not names:
        raise InputError("There is no model. Give formulas, equations or risk_columns.")
    if taken := [repr(name) for name in dict.fromkeys(names) if names.count(name) > 1]:
        raise InputError(f"Two models are called {listing(taken)}. Give each its own name.")
    return names


def _standard(thresholds: ArrayLike, interval: float, mcid: Mcid, harm: Mapping[str, float]) -> Standard:
    marks = tuple(dict.fromkeys(np.asarray(thresholds, dtype=float).ravel().tolist()))
    for mark in marks:
        require_probabilities(thresholds=mark)
    require_probabilities(interval=interval)
    if not 0 < mcid.fraction <= 1 or (mcid.tests_per_case is not None and not mcid.tests_per_case >= 1):
        raise InputError("mcid_fraction is a share above 0 and up to 1, and tests_per_case a number from 1 up.")
    if min(harm.values(), default=0) < 0:
        raise InputError("harm is negative. It is in true positives per patient: for 200 tests a case, write 0.005.")
    return Standard(marks, interval, mcid, harm)
