from netgain.analyses.copula.ensemble import sample_ensemble
from netgain.analyses.copula.settings import EnsembleSettings
from netgain.core.streams import stream
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(EnsembleSettings, step.settings)
    targets, fits = step.load("fits")
    structure, best = fits[settings.structure]
    rng = stream(settings.seed, "copula", "ensemble")
    ensemble, tables = sample_ensemble(structure, best, targets, settings.members, rng)
    step.write(**tables)
    step.save("distribution", ensemble)
