from netgain.analyses.models.settings_typed import CompareSettings
from netgain.analyses.models.study import comparison_tables
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    step.write(**comparison_tables(step.load("analysis"), typed(CompareSettings, step.settings)))
