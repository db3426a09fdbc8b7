"""The clinical model: its refit and bootstrap, the equation in use, and the risks that serve as the truth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netgain.analyses.baseline.settings import BaselineSettings
from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.cohort.samples import cohort_sample, sample_with_twins
from netgain.core.streams import stream
from netgain.errors import InputError, listing, warn
from netgain.evaluation import censored
from netgain.evaluation.calibration import calibration_intercepts
from netgain.evaluation.estimate import Estimate
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import CalibrationSlope, Discrimination, MeanRisk
from netgain.evaluation.performance import CALIBRATED
from netgain.evaluation.resamples import Batch, bootstrap
from netgain.evaluation.scores import Scores
from netgain.evaluation.scoring import Measure
from netgain.prediction.equation import Equation, Line
from netgain.prediction.given import equation_in_design, read_coefficients
from netgain.prediction.hazard_equation import given_for
from netgain.prediction.model import Model
from netgain.prediction.predictor import Predictor
from netgain.regression.design import Design
from netgain.regression.fit import Refits
from netgain.regression.formula import Formula, Term, parse_formula
from netgain.sample.cells import Cells
from netgain.tables.table import Reader

REFIT = "refit"
PUBLISHED = "published"
GIVEN = "given"
_MEASURES = (Discrimination(), CalibrationSlope(), MeanRisk())
_NAMES = ("auc", "calibration_slope", "mean_risk", "prevalence", "oe_ratio")


@dataclass(frozen=True)
class Baseline:
    """Everything that later steps need of the clinical model.

    Attributes
    ----------
    predictors
        `refit`, and `published` and `given` (the file in `baseline.use`) if there are such equations.
    in_use
        The one that flags patients.
    refits
        The bootstrap's fits. Every later pass draws the same resamples again, and scores these.
    estimates
        For each predictor, the measures that need no threshold.
    recalibration
        What makes the risks in use agree with the cohort, if they do not and may be changed.
    paper
        The file of the published equation, with the paper's counts if it has them.
    """

    settings: BaselineSettings
    seed: int
    model: Model
    predictors: Mapping[str, Predictor]
    in_use: str
    refits: Sequence[Refits] = ()
    estimates: Mapping[str, Mapping[str, Estimate]] | None = None
    recalibration: Line | None = None
    paper: pd.DataFrame | None = None

    @property
    def cells(self) -> Cells:
        return self.model.sample.cells

    def resamples(self, cells: Cells | None = None) -> Iterator[Batch]:
        """The bootstrap of the cohort's patients, or of other `cells`."""
        rng = stream(self.seed, "baseline", "bootstrap")
        return bootstrap(self.cells if cells is None else cells, self.settings.bootstrap, rng)

    def scores(self, measures: Mapping[str, Sequence[Measure]], *, resampled: bool = True) -> Scores:
        """Each named predictor under its own measures."""
        predictors = {name: self.predictors[name] for name in measures}
        resamples = self.resamples() if resampled else ()
        earlier = {REFIT: self.refits} if self.refits else None
        return Scores(evaluate(self.cells, predictors, resamples, (), own_measures=measures, refits=earlier))

    def estimate(self, predictor: str, measure: str) -> Estimate:
        assert self.estimates is not None
        return self.estimates[predictor][measure]

    def calibration(self, measure: str) -> float:
        """The `calibration_slope` or `oe_ratio` of the equation in use: corrected, unless nothing was resampled."""
        found = self.estimate(self.in_use, measure)
        return float(np.where(np.isnan(found.corrected), found.value, found.corrected)[0])

    @property
    def agrees_with_cohort(self) -> bool:
        """Constant risks have no slope, and agree if their mean does."""
        low, high = CALIBRATED
        return not any(
            value < low or value > high for value in map(self.calibration, ("calibration_slope", "oe_ratio"))
        )


def baseline_design(cohort: Cohort, formula: str | None) -> Design:
    """The formula's columns, or else each predictor as it is."""
    parsed = parse_formula(formula) if formula else Formula(None, tuple(map(Term, cohort.profiles.columns)))
    return Design.build(parsed, cohort.predictors)


def read_baseline_equation(
    path: str, read: Reader, cohort: Cohort, design: Design, *, published: bool
) -> tuple[Equation, pd.DataFrame]:
    """A file of coefficients for the baseline's terms, as an equation and as read.

    Of a file with both columns, `published` picks that one.
    """
    table = read_coefficients(path, read, prefer="published" if published else "estimate")
    return equation_in_design(table["coefficient"], design, cohort.profiles, path), table


def fit_baseline(cohort: Cohort, settings: BaselineSettings, read: Reader, *, seed: int) -> Baseline:
    """Read the given equations, refit the model, bootstrap it, and see whether the risks in use need recalibrating."""
    design = baseline_design(cohort, settings.formula)
    given: dict[str, Predictor] = {}
    files = {}
    for name, path in ((PUBLISHED, settings.published), (GIVEN, settings.given)):
        if path:
            equation, files[name] = read_baseline_equation(path, read, cohort, design, published=name == PUBLISHED)
            given[name] = given_for(cohort.timed, equation)
    model = _refit(cohort, design, firth=settings.firth)
    in_use = GIVEN if settings.given else settings.use
    baseline = Baseline(settings, seed, model, {REFIT: model, **given}, in_use, paper=files.get(PUBLISHED))
    measures: list[Measure] = [*_MEASURES, *([censored.Concordances()] if cohort.timed else [])]
    names = [*_NAMES, *(censored.CONCORDANCES if cohort.timed else ())]
    resampled = baseline.scores({REFIT: measures})
    fixed = baseline.scores(dict.fromkeys(given, measures), resampled=False)
    estimates = {REFIT: {name: resampled.estimate(REFIT, name) for name in names}}
    estimates |= {own: {name: Estimate.alone(fixed.value(own, name)) for name in names} for own in given}
    baseline = replace(baseline, refits=resampled.runs[REFIT].refits, estimates=estimates)
    if baseline.agrees_with_cohort or not settings.recalibrate:
        return baseline
    return replace(baseline, recalibration=_recalibration(baseline))


def baseline_equations(cohort: Cohort, baseline: Baseline) -> dict[str, Equation]:
    """`refit`, `refit_with_twins`, `published` if given, and `baseline`: the risks that serve as the truth."""
    model = baseline.model
    equations = {name: own for name, own in baseline.predictors.items() if isinstance(own, Equation)}
    equations[REFIT] = model.equation
    if cohort.rows.sum() > len(cohort.rows):
        model = Model.in_design(sample_with_twins(cohort), model.design, firth=model.firth)
    equations["refit_with_twins"] = model.equation
    in_use = equations.pop(GIVEN, None) or equations[baseline.in_use]
    equations["baseline"] = in_use.recalibrated(baseline.recalibration) if baseline.recalibration else in_use
    return equations


def _refit(cohort: Cohort, design: Design, *, firth: bool) -> Model:
    sample = cohort_sample(cohort)
    events = sample.outcome.event.sum()
    if events in (0, len(sample)):
        raise InputError(f"The cohort has no {'non-' * bool(events)}events. Check cohort.outcome.")
    if sample.cells.patients.total < 2 or len(sample) <= len(design.names) + 1:
        raise InputError("The cohort needs two patients or more, and more admissions than the model has terms.")
    model = Model.in_design(sample, design, firth=firth)
    for note in design.warnings:
        warn(f"baseline.formula: {note}")
    if model.fit.separated:
        raise InputError(
            f"{listing(map(repr, model.fit.separated))} separates events from non-events, so the refit has no finite "
            f"estimate. {'Merge rare levels' if cohort.timed else 'Set baseline.penalty: firth'}, or leave it out."
        )
    return model


def _recalibration(baseline: Baseline) -> Line:
    """The corrected slope, not below 0, and the intercept that then gives the observed rate."""
    cells = baseline.cells
    slope = max(float(np.nan_to_num(baseline.calibration("calibration_slope"), nan=1.0)), 0.0)
    logits = slope * baseline.predictors[baseline.in_use].risks(cells).logit
    weights = cells.outcome.case_weights(cells.counts[None])
    return Line(float(calibration_intercepts(logits, cells.outcome.event, weights)[0]), slope)
