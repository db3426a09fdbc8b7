from pathlib import Path

from netgain.analyses.cohort.pseudonyms import pseudonyms
from netgain.analyses.kinetics.settings_typed import MeasurementSettings
from netgain.analyses.kinetics.study import prepare
from netgain.core.typed import typed
from netgain.pipeline.key import pseudonym_key
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(MeasurementSettings, step.settings)
    name = step.wildcards.name
    data, subject_rows, simulated = prepare(settings, step.read, name)
    if settings.data and settings.pseudonymise:
        key = pseudonym_key(Path(settings.key))
        subject_rows["subject"] = pseudonyms(subject_rows["subject"].to_numpy(), key, "patient")
    for note in data.notes:
        step.warn(f"kinetics.{name}: {note.text}")
    summary = data.summary.assign(_patients=data.summary["n_subjects"].where(lambda count: count > 0))
    step.write(data_summary=summary, subject_rows=subject_rows, simulated=simulated)
    step.save("data", data)
