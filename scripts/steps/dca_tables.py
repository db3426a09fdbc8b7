from scipy.special import expit

from netgain.analyses.dca.complete_cases import complete_case_tables
from netgain.analyses.dca.curves import Curves, recalibration_table
from netgain.pipeline.step import Step

with Step(globals()) as step:
    baseline = step.load("baseline")
    curves = Curves(**step.settings["dca"], interval=baseline.settings.interval)
    decisions = step.load("decisions")
    scenarios = list(decisions.curves)
    if step.input.ensemble:
        copula = step.load("ensemble")
        scenarios.append(curves.of_distribution("copula", copula.fitted, copula.members, expit(copula.logit)))
    step.write(**complete_case_tables(baseline, curves.thresholds))
    step.write(verdict=decisions.verdict, recalibration=recalibration_table(baseline), **curves.tables(scenarios))
