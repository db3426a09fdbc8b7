from netgain.pipeline.step import Step
from netgain.sum_scores.study import sum_score_tables

with Step(globals()) as step:
    tables = sum_score_tables(step.settings, step.read)
    for warning in tables["warnings"]["warning"]:
        step.warn(f"sum_scores.{step.wildcards.name}: {warning}")
    step.write(**tables)
