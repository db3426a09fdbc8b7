from netgain.analyses.layer.groups import whole_cohort
from netgain.analyses.sweeps.clinical import ClinicalRules
from netgain.analyses.sweeps.frontiers import frontiers, summary
from netgain.analyses.sweeps.options import ScenarioSettings
from netgain.analyses.sweeps.scenario import run_scenario
from netgain.core.typed import typed
from netgain.errors import listing
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(ScenarioSettings, step.settings)
    name = step.wildcards.name
    ensemble = step.load("ensemble") if step.input.ensemble else None
    rules = ClinicalRules(step.load("cohort"), step.load("equations"), ensemble, settings.thresholds, settings.mcid)
    cells = run_scenario(settings, rules)
    sizes = whole_cohort(rules.cohort)
    step.write(cells=cells.assign(**sizes), frontier=frontiers(cells, settings.reliable_share).assign(**sizes))
    step.save("summary", summary(cells).assign(scenario=name, **sizes))
    if len(unreached := cells.loc[cells["mcid"] == 0, "threshold"].unique()):
        step.warn(
            f"sweeps.scenarios.{name}: no clinical risk reaches {listing(unreached)}, so the MCID there is 0 "
            "and the verdicts are blank."
        )
