from dataclasses import replace
from pathlib import Path

from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.core.typed import typed
from netgain.pipeline.key import pseudonym_key
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(CohortSettings, step.settings["cohort"])
    settings = replace(settings, data=step.input.export or settings.data)
    key = pseudonym_key(Path(settings.key))
    prepared = prepare_cohort(settings, step.read, key)
    for warning in prepared.tables["warnings"]["warning"]:
        step.warn(f"cohort: {warning}")
    step.write(**prepared.tables, extract=prepared.extract.frame())
    step.save("cohort", prepared.cohort)
