from netgain.analyses.baseline.settings import BaselineSettings
from netgain.analyses.baseline.study import REFIT, baseline_equations, fit_baseline
from netgain.analyses.baseline.tables import calibration_table, coefficients_table, published_counts
from netgain.analyses.paper.tables import paper_tables
from netgain.pipeline.step import Step
from netgain.prediction.equation import Equation
from netgain.sample.sample import DEVELOPMENT

with Step(globals()) as step:
    cohort = step.load("cohort")
    settings = BaselineSettings(**step.settings["baseline"])
    baseline = fit_baseline(cohort, settings, step.read, seed=step.settings["seed"])
    given = {name: own for name, own in baseline.predictors.items() if isinstance(own, Equation)}
    step.write(
        coefficients=coefficients_table(baseline),
        calibration=calibration_table(baseline),
        published_counts=published_counts(cohort, baseline.paper),
        **paper_tables({DEVELOPMENT: baseline.model.sample}, {REFIT: baseline.model}, given, settings.interval),
    )
    step.save("equations", baseline_equations(cohort, baseline))
    step.save("baseline", baseline)
