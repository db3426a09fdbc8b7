from netgain.analyses.kinetics.fit import fit
from netgain.analyses.kinetics.settings_typed import CurveFitSettings
from netgain.analyses.kinetics.study import check_priors, check_size
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(CurveFitSettings, step.settings)
    data = step.load("data")
    name = step.wildcards.name
    model = step.wildcards.model
    check_priors(data, settings.priors, name)
    check_size(data, settings.sampler.chains, name)
    step.show_progress()
    fits = [fit(panel, model, settings, name) for panel in data.panels if panel.models([model])]
    step.save("fits", fits)
