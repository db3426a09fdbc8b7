from netgain.analyses.kinetics.settings_typed import PriorTableSettings
from netgain.analyses.kinetics.study import check_models, check_priors, prior_notes, prior_tables
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(PriorTableSettings, step.settings)
    data = step.load("data")
    name = step.wildcards.name
    check_priors(data, settings.priors, name)
    check_models(data, settings.models, name)
    tables = prior_tables(data, settings, name)
    for note in prior_notes(tables["prior_checks"]):
        step.warn(f"kinetics.{name}: {note}")
    step.write(**tables)
