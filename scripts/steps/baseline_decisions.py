from netgain.analyses.dca.scenarios import resample_decisions
from netgain.pipeline.step import Step

with Step(globals()) as step:
    decisions = resample_decisions(step.load("cohort"), step.load("baseline"), **step.settings)
    step.save("decisions", decisions)
    step.save("net_benefit", decisions.net_benefit)
