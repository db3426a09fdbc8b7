import io

import numpy as np

from netgain.analyses.meta.analysis import check_centers, meta_analyse
from netgain.analyses.meta.settings_typed import MetaSettings
from netgain.analyses.meta.studies import read_studies, with_labels
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(MetaSettings, step.settings["meta"])
    name = step.wildcards.name
    if settings.from_cohort:
        studies, *further = step.load("sites")
    else:
        studies = read_studies(settings, step.read)
        further = []
    check_centers(studies, settings.voi, name)
    analysis = meta_analyse(studies, settings, step.settings["seed"], further)
    if not analysis.converged:
        step.warn(f"meta.{name} needs more sampling. Its section of the report says what has not converged.")
    counts = studies.counts.set_axis(range(1, len(studies) + 1)).reset_index(names="row")
    step.write(**analysis.tables, counts=with_labels(counts, studies.labels))
    draws = io.BytesIO()
    np.savez(draws, allow_pickle=False, **analysis.draws)
    step.write_bytes(step.output.draws, draws.getvalue())
