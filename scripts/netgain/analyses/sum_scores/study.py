"""One named sum score of the config, from its settings to its tables."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from netgain.analyses.models.study import fit_tables, sample_table, warning_table
from netgain.analyses.sum_scores.equal_weights import SumScore, equal_weights
from netgain.analyses.sum_scores.lasso import STEPS, largest_penalty, shrink_deviations, stratified_folds
from netgain.analyses.sum_scores.settings import SumScoreSettings
from netgain.core.arrays import Ints
from netgain.core.frames import Tables
from netgain.core.streams import stream
from netgain.errors import InputError, listing
from netgain.limits import MAX_LEVELS
from netgain.prediction.model import Model, model_warnings
from netgain.prediction.support import sample_sizes
from netgain.regression.formula import parse_formula
from netgain.sample.reading import Wanted, read_rows
from netgain.sample.rows import Coding
from netgain.sample.sample import DEVELOPMENT, Sample
from netgain.tables.table import Reader

_CV_COLUMNS = ["step", "lambda", "nonzero", "cv_deviance", "cv_se", "is_min", "is_1se"]


def read_sum_score(settings: SumScoreSettings, read: Reader) -> tuple[SumScore, Ints | None]:
    """The weighted components on the complete rows, and those rows' folds if a column gives them."""
    adjust = parse_formula(settings.adjust or "1")
    numbers = [*filter(None, [settings.score]), *settings.components]
    fold_column = settings.lasso.fold_column if settings.lasso.run else None
    coding = Coding(settings.outcome, settings.outcome_levels, settings.event_level, settings.levels)
    wanted = Wanted(
        values=[settings.outcome, *numbers, *adjust.variables],
        numbers=numbers,
        patient=settings.patient,
        subgroups=[fold_column] if fold_column else [],
        codebook=settings.codebook,
    ).for_models((*adjust.terms, *adjust.offsets), coding)
    rows = read_rows(settings.data, wanted, read)
    sample = Sample.of(replace(rows, subgroups=None), coding)
    weights = {name: settings.weights.get(name, 1) for name in settings.components}
    scored = SumScore.of(sample, weights, settings.score, adjust)
    if not fold_column or rows.subgroups is None:
        return scored, None
    return scored, _given_folds(rows.subgroups[fold_column][sample.complete], sample)


def _given_folds(column: pd.Series, sample: Sample) -> Ints:
    if len(blank := column.index[column.isna()]):
        raise InputError(
            f"{column.name!r} is missing in row{'s' * (len(blank) > 1)} {listing(blank)}. Give every row a fold."
        )
    fold, names = pd.factorize(column, sort=True)
    if not 2 <= len(names) <= MAX_LEVELS:
        raise InputError(f"The number of folds in {column.name!r} is {len(names):,}. Give from 2 to {MAX_LEVELS}.")
    if sample.patient is not None and pd.Series(fold).groupby(sample.patient).nunique().max() > 1:
        raise InputError(f"{column.name!r} puts rows of one patient in different folds. Give each patient one fold.")
    return fold


def sum_score_tables(settings: SumScoreSettings, read: Reader) -> Tables:
    scored, fold = read_sum_score(settings, read)
    sample = scored.sample
    models = scored.models()
    tests = equal_weights(scored, models)
    warnings = [*sample.warnings, *model_warnings(models)]
    warnings += [
        f"{name!r} is the same in every row used, so it is not tested."
        for name in scored.weights
        if name not in scored.varying
    ]
    path = pd.DataFrame(columns=["step", "term", "deviation"])
    cv = pd.DataFrame(columns=_CV_COLUMNS)
    weights = _weights(scored, models)
    if settings.lasso.run and (reason := _why_no_lasso(scored, models["sum_score"])):
        warnings.append(f"The LASSO was skipped: {reason}.")
    elif settings.lasso.run:
        if fold is None:
            fold = stratified_folds(sample, settings.lasso.folds, stream(settings.seed, "sum_scores", "folds"))
        found = shrink_deviations(models["sum_score"], scored.sample.data[scored.varying].to_numpy(), fold)
        terms = ["intercept", *scored.varying]
        cv = found.cv
        steps = np.repeat(cv["step"].to_numpy(), len(terms))
        path = pd.DataFrame({"step": steps, "term": terms * STEPS, "deviation": found.path.ravel()})
        for rule in ("min", "1se"):
            for chosen in found.path[cv[f"is_{rule}"]]:
                weights[f"lasso_{rule}"] = weights["common"] + pd.Series(chosen[1:], scored.varying)
        if not cv["is_min"].any():
            warnings.append(
                "No LASSO penalty was chosen: without one of the folds, the score's model has no finite estimate. "
                "Merge rare levels in adjust, or use more folds."
            )
    return {
        **fit_tables(sample, models),
        "samples": sample_table({DEVELOPMENT: sample}),
        "equal_weights": _supported(tests, "test", scored, models["all"]),
        "weights": _supported(weights.reset_index(names="component"), "component", scored, models["all"]),
        "lasso_path": _supported(path, "term", scored, models["all"]),
        "lasso_cv": cv.assign(**sample_sizes(sample.cells)),
        "warnings": warning_table(warnings, models),
    }


def _supported(table: pd.DataFrame, column: str, scored: SumScore, apart: Model) -> pd.DataFrame:
    """With the sizes behind each row: those of the component that `column` names, or else the sample's."""
    own = apart.column_sizes()[apart.cuts :][: len(scored.varying)].set_axis(scored.varying)
    own.loc["all"] = pd.Series(apart.support.of_likelihood())  # the test of all the components together
    sizes = own.reindex(table[column]).set_axis(table.index).fillna(sample_sizes(scored.sample.cells))
    return table.join(sizes).assign(_smallest=min(apart.support.least().values()))


def _weights(scored: SumScore, models: Mapping[str, Model]) -> pd.DataFrame:
    """Log odds per point of the score: common to all components, and for each apart."""
    table = pd.DataFrame({"weight": scored.weights}).assign(common=models["sum_score"].slopes[0])
    apart = models["all"].coefficients()[models["all"].cuts :][: len(scored.varying)].set_axis(scored.varying)
    return table.assign(separate=apart["estimate"], separate_se=apart["se"], lasso_min=np.nan, lasso_1se=np.nan)


def _why_no_lasso(scored: SumScore, model: Model) -> str:
    if model.cuts > 1:
        return "it needs an outcome with two levels"
    if model.fit.separated:
        return "the score's own model is separated"
    z = scored.sample.data[scored.varying].to_numpy()
    if largest_penalty(model, z) < 1e-9 * z.std(axis=0).max():
        return "the score leaves no deviation to shrink"
    return ""
