from netgain.analyses.models.release import equations_text
from netgain.analyses.models.settings_typed import FitSettings
from netgain.analyses.models.study import fit_analysis, model_tables
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(FitSettings, step.settings)
    analysis = fit_analysis(settings, step.read, step.load("cohort") if step.input.cohort else None)
    for warning in analysis.warnings:
        step.warn(f"models.{step.wildcards.name}: {warning}")
    step.write(**model_tables(analysis))
    for copy in step.copies():
        copy.write_bytes(
            "equations", equations_text(analysis.models, copy.min_cell, simulated=settings.simulated).encode()
        )
    step.save("analysis", analysis)
