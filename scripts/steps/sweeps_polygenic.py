from netgain.pipeline.step import Step
from netgain.sweeps.polygenic import polygenic_tables
from netgain.sweeps.population import Populations

with Step(globals()) as step:
    settings = step.settings
    populations = Populations(
        step.load("cohort"), step.load("equations"), None, settings["thresholds"], settings["mcid_fraction"]
    )
    (population,) = populations("baseline", "cohort")
    step.write(**polygenic_tables(population, settings["polygenic"]))
