"""From the settings of a named analysis to its fitted `Analysis`, and to the tables about its fits."""

from collections.abc import Collection, Mapping, Sequence

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.samples import cohort_rows
from netgain.analyses.models import penalty
from netgain.analyses.models.analysis import Analysis, Candidates
from netgain.analyses.models.comparison import comparison_table, risk_difference, risk_histogram
from netgain.analyses.models.describe import describe
from netgain.analyses.models.effects import EFFECT_COLUMNS, effects_table
from netgain.analyses.models.settings_typed import CompareSettings, FitSettings
from netgain.analyses.paper.tables import paper_tables
from netgain.core.frames import Tables, by_model
from netgain.core.named_arrays import is_numeric
from netgain.core.streams import stream
from netgain.errors import InputError, listing
from netgain.evaluation.resamples import Resamples, bootstrap
from netgain.imputation.tables import by_sample
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.prediction import proportional_odds
from netgain.prediction.causes import for_each_cause
from netgain.prediction.given import equation_of, read_equation
from netgain.prediction.indices import fit_table
from netgain.prediction.model import Model, model_warnings
from netgain.prediction.pooled import pooled_tests
from netgain.prediction.support import SIZES, sample_sizes
from netgain.prediction.wald import WALD_COLUMNS, hypotheses, wald_table
from netgain.regression.formula import parse_formula
from netgain.sample.reading import Wanted, read_rows
from netgain.sample.rows import Coding, row_numbers
from netgain.sample.sample import DEVELOPMENT, Sample
from netgain.tables.table import Reader


def fit_analysis(settings: FitSettings, read: Reader, cohort: Cohort | None = None) -> Analysis:
    """Read the equations and the samples, and fit the formulas. Without `data`, the rows are the `cohort`'s."""
    equations = {
        name: read_equation(given, name, read) if isinstance(given, str) else equation_of(given)
        for name, given in settings.equations.items()
    }
    formulas = {name: parse_formula(text) for name, text in settings.formulas.items()}
    candidates = Candidates(formulas, equations, settings.risk_columns, settings.firth)
    imputing = candidates.imputing(settings.imputing, factors=cohort.coded if cohort else ())
    coding = Coding(
        settings.outcome, settings.outcome_levels, settings.event_level, settings.levels, settings.prevalence, imputing
    )
    wanted = Wanted(
        values=[settings.outcome, *candidates.variables, *(imputing.auxiliary if imputing else ())],
        risks=settings.risk_columns,
        patient=settings.patient,
        subgroups=settings.subgroups,
        codebook=settings.codebook,
        endpoint=settings.survival,
    ).for_models(candidates.terms, coding)
    if settings.data:
        rows = {DEVELOPMENT: read_rows(settings.data, wanted, read)}
    else:
        assert cohort is not None
        rows = {DEVELOPMENT: cohort_rows(cohort, wanted)}
    for name, path in settings.validate_on.items():
        rows[name] = read_rows(path, wanted, read, headers=settings.columns, like=rows[DEVELOPMENT])
    return Analysis.of(rows, coding, candidates)


def fit_tables(sample: Sample, models: Mapping[str, Model]) -> Tables:
    """The tables that every fitted analysis has."""
    factors = frozenset(name for m in models.values() for name, e in m.design.encodings.items() if e.levels)
    coefficients = {
        name: for_each_cause(model, lambda own: own.coefficients().join(own.column_sizes()))
        for name, model in models.items()
    }
    supports = [own.support for model in models.values() for own in model.causes]
    sizes = [support.of_likelihood() | {"_smallest": min(support.least().values())} for support in supports]
    return {
        **describe(sample, factors),
        "fit": fit_table(models).join(pd.DataFrame(sizes, columns=[*SIZES, "_smallest"])),
        "coefficients": by_model(coefficients, ["term", "estimate", "se", "z", "p"]),
    }


def model_tables(analysis: Analysis) -> Tables:
    """Those of `fit_tables`, the knots, and `risks`, which has a row for each of the development sample's."""
    sample = analysis.development
    models = analysis.models
    origin = row_numbers(sample.everyone.index) if analysis.origin is None else analysis.origin
    risks = {name: origin[name].to_numpy()[sample.complete] for name in origin.columns}
    risks["event"] = sample.outcome.event
    if isinstance(sample.outcome, TimeToEvent):
        risks["weight"] = sample.outcome.case_weights(np.ones(len(sample)))
    risks |= analysis.row_risks()
    knots = {name: model.knots() for name, model in models.items()}
    histograms = {name: risk_histogram(model) for name, model in models.items()}
    return {
        **fit_tables(sample, models),
        **by_sample(analysis.gaps),
        "samples": sample_table(analysis.samples),
        "knots": by_model(knots, ["variable", "knot", "value", "transform"]),
        "risk_histogram": by_model(histograms, ["bin_lower", "bin_upper", "count"]).assign(
            **sample_sizes(sample.cells)
        ),
        "risks": pd.DataFrame(risks).sort_values("row", ignore_index=True),
        "warnings": warning_table(analysis.warnings, models),
    }


def warning_table(warnings: Sequence[str], models: Mapping[str, Model]) -> pd.DataFrame:
    """That a model is separated tells the outcomes of its smallest group, so that warning carries the group's sizes."""
    sizes = {
        model_warnings({name: own})[-1]: own.support.least()
        for name, model in models.items()
        for own in model.causes
        if own.fit.separated
    }
    return pd.DataFrame([{"warning": text, **sizes.get(text, {})} for text in warnings], columns=["warning", *SIZES])


def sample_table(samples: Mapping[str, Sample]) -> pd.DataFrame:
    """The rows read, dropped and used in each sample. `patients` is empty where no column names them."""
    rows = [
        {
            "sample": name,
            "rows_read": len(sample.everyone),
            "n_dropped": sample.dropped,
            "n": len(sample),
            "patients": np.nan if sample.patient is None else sample.cells.patients.total,
            "events": sample.outcome.event.sum(),
            "event": sample.outcome.label,
            "repeated": sample.cells.repeated,
            **sample_sizes(sample.cells),
        }
        for name, sample in samples.items()
    ]
    return pd.DataFrame(rows)


def comparison_tables(analysis: Analysis, settings: CompareSettings) -> Tables:
    """Tests, effects and penalties, which concern the formulas only, and the tables for a paper."""
    models = analysis.models
    sample = analysis.development
    pairs = [pair for pair in analysis.pairs(settings.comparisons) if all(name in models for name in pair)]
    ranges = settings.ranges
    if factors := [repr(name) for name in ranges if name in sample.levels or not is_numeric(sample.data[name])]:
        raise InputError(f"effects gives a range for {listing(factors)}, which is a factor. Remove the range.")
    traces = {}
    if grid := settings.penalty:
        traces = {name: penalty.penalty_trace(models[name], grid.simple, grid.nonlinear) for name in grid.models}
    groups = settings.anova_groups or {}
    wald = {
        name: for_each_cause(model, lambda own: _supported(wald_table(own, groups), own, groups))
        for name, model in models.items()
    }
    effects = {
        name: effects_table(model, settings.interval, ranges, _resamples(sample, settings))
        for name, model in models.items()
    }
    parallel = {
        name: _supported(pooled_tests(model, proportional_odds.proportional_odds_table), model, {})
        for name, model in models.items()
    }
    supported_traces = {name: own.assign(**models[name].support.of_likelihood()) for name, own in traces.items()}
    sizes = sample_sizes(sample.cells)
    return {
        "anova": by_model(wald, WALD_COLUMNS),
        "comparisons": comparison_table(models, pairs),
        "risk_difference": risk_difference(models, pairs).assign(**sizes),
        "effects": by_model(effects, EFFECT_COLUMNS),
        "penalty": by_model(supported_traces, penalty.COLUMNS),
        "proportional_odds": by_model(parallel, proportional_odds.COLUMNS),
        **paper_tables(analysis.samples, models, analysis.equations, settings.interval),
    }


def _resamples(sample: Sample, settings: CompareSettings) -> Resamples:
    """The same as those of the validation."""
    if not (own := settings.refits):
        return ()
    return bootstrap(sample.cells, own.bootstrap, stream(own.seed, "models", DEVELOPMENT), stratify=own.stratify)


def _supported(tests: pd.DataFrame, model: Model, groups: Mapping[str, Collection[str]]) -> pd.DataFrame:
    """With the sizes behind each `term`. The total is about the whole sample, unless it is one term's test again."""
    products = model.equation.products
    sizes = {
        term: model.support.least([products[column] for column in columns])
        for term, (columns, _) in hypotheses(model.design, groups)
    }
    if len(model.design.encodings) > 1:
        sizes["TOTAL"] = model.support.of_likelihood()
    return tests.join(pd.DataFrame([sizes[term] for term in tests["term"]], tests.index, SIZES))
