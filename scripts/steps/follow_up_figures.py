from netgain.analyses.models.figures import effects
from netgain.analyses.paper.figures import ratios
from netgain.analyses.survival import figures
from netgain.core.typed import typed
from netgain.pipeline.step import Step

TEXT = ("sample", "model", "variable", "level", "reference_level")

with Step(globals()) as step:
    settings = typed(figures.FollowUpFigureSettings, step.settings)
    for copy in step.copies():
        table = copy.result("ratios", text=TEXT)
        copy.draw("incidence", figures.incidence, copy.result("curves", text=TEXT), settings.survival)
        copy.draw("hazard_ratios", ratios, table, copy.result("inputs", text=TEXT), settings.interval)
        if settings.marks is not None:  # an analysis of `models`
            table = copy.result("effects", text=[*TEXT, "value"])
            copy.draw("effects_hazard_ratio", effects, table, "hazard_ratio", settings.marks)
