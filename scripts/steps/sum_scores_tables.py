from netgain.analyses.sum_scores.settings import SumScoreSettings
from netgain.analyses.sum_scores.study import sum_score_tables
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    tables = sum_score_tables(typed(SumScoreSettings, step.settings), step.read)
    for warning in tables["warnings"]["warning"]:
        step.warn(f"sum_scores.{step.wildcards.name}: {warning}")
    step.write(**tables)
