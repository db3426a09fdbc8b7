from netgain.analyses.layer.options import ScenarioPlan
from netgain.analyses.layer.scenario import LayerScenario
from netgain.analyses.layer.sources import Clinical
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    plan = typed(ScenarioPlan, step.settings)
    given = {name: step.load(name) for name in ("cohort", "equations", "ensemble", "evidence") if step.input[name]}
    clinical = Clinical(given.get("cohort"), given.get("equations", {}), given.get("ensemble"))
    step.save("outcome", LayerScenario(plan, step.read, clinical, given.get("evidence", {})).run())
