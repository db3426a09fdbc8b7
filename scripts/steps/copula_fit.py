from netgain.analyses.copula.fit import fit_structure
from netgain.analyses.copula.settings import CopulaSettings
from netgain.analyses.copula.tables import copula_tables, observed_counts, structures_of
from netgain.analyses.copula.targets import Targets
from netgain.core.streams import stream
from netgain.core.typed import typed
from netgain.pipeline.step import Step
from netgain.prediction.given import read_coefficients

with Step(globals()) as step:
    settings = typed(CopulaSettings, step.settings)
    targets = Targets.of(read_coefficients(settings.published, step.read), settings.reported)
    counts = observed_counts(step.load("cohort"), targets) if step.input.cohort else None
    fits = {
        name: (structure, fit_structure(structure, targets, stream(settings.seed, "copula", "fit", name)))
        for name, structure in structures_of(settings.structures, targets).items()
    }
    step.write(**copula_tables(fits, targets, counts))
    step.save("fits", (targets, fits))
