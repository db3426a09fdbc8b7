"""Simulated studies with gaps and a known truth: bias and coverage of what imputation gives."""

import warnings
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.special import expit, stdtrit

from benchmarks.timing import Row, cpu
from incomplete import BASE, FULL, TRUTH, study, with_gaps
from netgain.core.auc import ranked_auc
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import Discrimination, NetBenefit
from netgain.evaluation.resamples import bootstrap
from netgain.evaluation.scores import Scores
from netgain.evaluation.updating_pooled import pooled_closed_test
from netgain.outcomes.ordinal import Ordinal
from netgain.prediction.given import equation_of
from netgain.prediction.model import Model
from netgain.prediction.wald import wald_test
from netgain.regression.formula import parse_formula
from netgain.sample.imputing import Imputing
from netgain.sample.sample import Sample

FORMULAS = {"base": parse_formula(BASE), "full": parse_formula(FULL)}
PLAN = Imputing(FORMULAS["full"].terms, imputations=20)
THRESHOLD = 0.2
TRUE = np.array(list(TRUTH.values()))


def sample_of(data, seed, **plan):
    outcome = Ordinal("y", data.y.to_numpy(int))
    sample = Sample.of_complete(data[FORMULAS["full"].variables], outcome, pd.factorize(data.patient)[0])
    return sample.imputed_by(replace(PLAN, seed=seed, **plan))


def unscored(sample):
    """For a study that scores nothing: spare it the second set of chains."""
    if completions := sample.cells.completions:
        completions._scoring[frozenset()] = replace(completions.fitting, states=completions.fitting.states[:1])
    return sample


def errors(model, truth=TRUE):
    """Each coefficient's error, and whether its 95% interval holds the truth."""
    error = model.fit.coefficients - truth
    df = model.pooled.df() if model.pooled else np.inf
    return error, np.abs(error) < stdtrit(df, 0.975) * model.standard_errors


def summary(found, whole):
    """The largest bias beyond that without gaps, and the range of coverage, over the coefficients."""
    error, covered = np.mean(found, axis=0)
    bias = np.abs(error - np.mean(whole, axis=0)[0]).max()
    return f"bias at most {bias:.3f}, coverage {covered.min():.1%} to {covered.max():.1%}"


class Population:
    """New patients with the same gaps, scored without their outcome."""

    def __init__(self, coefficients):
        rng = np.random.default_rng(0)
        self.cells = sample_of(with_gaps(study(rng, 100_000, coefficients=coefficients), rng), 0, iterations=5).cells
        completions = self.cells.completions
        example = sample_of(study(rng, 500), 0)
        self.x = {}
        for name, formula in FORMULAS.items():
            design = Model.of(example, formula).design
            states = completions.scoring(formula.variables).states
            self.x[name] = np.array([design.matrix(completions.frame(state)) for state in states], dtype=np.float32)

    def judged(self, name, model):
        """The model's net benefit and AUC."""
        odds = np.exp(self.x[name] @ model.slopes.astype(np.float32) + np.float32(model.fit.coefficients[0]))
        risk = (odds / (1 + odds)).mean(axis=0, dtype=float)
        event = self.cells.outcome.event
        order = np.argsort(risk)
        benefit = np.mean((risk >= THRESHOLD) * (event - THRESHOLD)) / (1 - THRESHOLD)
        return benefit, ranked_auc(np.ones((1, len(risk))), event[order], risk[order])[0]


def validated(sample, full, population, rng):
    """The errors of the corrected gain and AUC, and whether the gain's interval holds the study's own truth."""
    models = {"base": Model.of(sample, FORMULAS["base"]), "full": full}
    measures = [Discrimination(), NetBenefit((THRESHOLD,))]
    scores = Scores(evaluate(sample.cells, models, bootstrap(sample.cells, 60, rng), measures, by_subgroup=False))
    gain = scores.difference("base", "full", "net_benefit").columns(0.95)
    benefit, auc = population.judged("full", full)
    truth = benefit - population.judged("base", models["base"])[0]
    covered = gain["lower"][0] <= truth <= gain["upper"][0]
    return truth, gain["corrected"][0] - truth, covered, scores.estimate("full", "auc").corrected[0] - auc


def independent(studies, judged, marker=0.7):
    """Coefficients in `studies` of 500 patients, and the corrected gain in the first `judged` of them."""
    coefficients = TRUTH | {"marker": marker}
    truth = np.array(list(coefficients.values()))
    population = Population(coefficients) if judged else None
    found = {"whole": [], "imputed": [], "dropped": []}
    gains = []
    for seed in range(studies):
        rng = np.random.default_rng([1, seed])
        whole = study(rng, 500, coefficients=coefficients)
        data = with_gaps(whole, rng)
        for name, rows in (("whole", whole), ("dropped", data.dropna()), ("imputed", data)):
            sample = sample_of(rows, seed)
            model = Model.of(sample if seed < judged else unscored(sample), FORMULAS["full"])
            found[name].append(errors(model, truth))
        if seed < judged:
            gains.append(validated(sample, model, population, rng))
    note = f"{summary(found['imputed'], found['whole'])}; complete cases: {summary(found['dropped'], found['whole'])}"
    if not judged:
        return note
    truth, error, covered, auc = np.mean(gains, axis=0)
    return (
        f"{note}. In {judged} of them the true gain is {1000 * truth:.1f} per 1,000, the corrected gain is off by "
        f"{1000 * error:.1f} and covers {covered:.1%}, and the corrected AUC is off by {auc:.4f}"
    )


def repeated(studies, per_patient):
    """250 patients of 3 rows, and a null marker. Rows lack b, and so may whole patients, by their outcomes."""
    coefficients = TRUTH | {"marker": 0}
    truth = np.array(list(coefficients.values()))
    whole_errors = []
    found = []
    rejected = []
    for seed in range(studies):
        rng = np.random.default_rng([2, seed])
        whole = study(rng, 250, rows=3, coefficients=coefficients)
        data = with_gaps(whole, rng)
        if per_patient:
            share = data.y.groupby(data.patient).mean()
            data["b"] = data.b.mask((rng.random(250) < expit(-1 + share))[data.patient].to_numpy())
        sample = sample_of(data, seed, per_patient=["b"] * per_patient, iterations=5)
        model = Model.of(unscored(sample), FORMULAS["full"])
        without_gaps = Model.of(sample_of(whole, seed), FORMULAS["full"])
        whole_errors.append(errors(without_gaps, truth))
        found.append(errors(model, truth))
        rejected.append([wald_test(own, np.eye(own.df)[-1:]).p < 0.05 for own in (model, without_gaps)])
    imputed, complete = np.mean(rejected, axis=0)
    return f"{summary(found, whole_errors)}; the null marker has p < 0.05 in {imputed:.1%}, without gaps {complete:.1%}"


def updating(studies):
    """How often the closed test chooses the right method, in samples of 1,000. Each sample meets four equations."""
    equations = {
        "none": TRUTH,
        "intercept": TRUTH | {"intercept": -2.4},
        "recalibration": {term: 1.6 * value for term, value in TRUTH.items()},
        "refit": TRUTH | {"x2": -0.2},
    }
    right = []
    for seed in range(studies):
        rng = np.random.default_rng([3, seed])
        cells = sample_of(with_gaps(study(rng, 1000), rng), seed, imputations=10).cells
        right.append([pooled_closed_test(cells, equation_of(own)).method == name for name, own in equations.items()])
    return ", ".join(f"{name} {share:.0%}" for name, share in zip(equations, np.mean(right, axis=0), strict=True))


TASKS = {
    "400 studies, marker 0.7": lambda: independent(400, 200),
    "100 studies, marker 0": lambda: independent(100, 100, marker=0),
    "600 studies of repeated patients": lambda: repeated(600, per_patient=False),
    "400 studies with a value per patient": lambda: repeated(400, per_patient=True),
    "100 validation samples, updated": lambda: updating(100),
}


def run():
    warnings.simplefilter("ignore", UserWarning)
    for task, simulate in TASKS.items():
        seconds, note = cpu(simulate)
        yield Row(task, seconds, note=note)
