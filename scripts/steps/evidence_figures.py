from netgain.analyses.evidence import figures
from netgain.core.typed import typed
from netgain.figures.settings import IntervalFigureSettings
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(IntervalFigureSettings, step.settings)
    for copy in step.copies():
        text = ["term", "scenario", "rsid", "label", "phase"]
        studies = copy.result("study_effects", text=text)
        pooled = copy.result("pooled", text=text)
        copy.draw("forest", figures.forest_plot, studies, pooled, settings.interval)
        if step.output.prisma_flow:
            copy.draw("prisma_flow", figures.prisma_flow, copy.result("prisma", text=text))
