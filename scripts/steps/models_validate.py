from netgain.analyses.models.complete_cases import complete_case_tables
from netgain.analyses.models.judging import Judge
from netgain.analyses.models.settings_typed import JudgeSettings
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    judge = Judge.of(step.load("analysis"), typed(JudgeSettings, step.settings))
    tables = judge.tables() | complete_case_tables(judge)
    for warning in tables["validation_warnings"]["warning"]:
        step.warn(f"models.{step.wildcards.name}: {warning}")
    step.write(**tables)
