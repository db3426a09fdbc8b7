from netgain.analyses.kinetics.report_verdict import fit_warnings
from netgain.analyses.kinetics.settings_typed import CurveTableSettings
from netgain.analyses.kinetics.study import check_models, design_notes, notes_table, posterior_tables
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(CurveTableSettings, step.settings)
    data = step.load("data")
    name = step.wildcards.name
    check_models(data, settings.models, name)
    fits = [fit for model in settings.models for fit in step.load(model)]
    tables = posterior_tables(data, fits, settings, name)
    notes = list(design_notes(data, fits, settings))
    for note in notes:
        step.warn(f"kinetics.{name}: {note.text}")
    for warning in fit_warnings(tables["diagnostics"], name, settings.noise):
        step.warn(warning)
    step.write(**tables, notes=notes_table(data.notes + notes))
