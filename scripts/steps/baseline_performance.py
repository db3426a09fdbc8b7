from netgain.analyses.baseline.tables import performance_tables
from netgain.pipeline.step import Step

with Step(globals()) as step:
    step.write(**performance_tables(step.load("baseline"), step.settings["thresholds"], step.load("net_benefit")))
