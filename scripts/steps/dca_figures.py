from netgain.analyses.dca import figures
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(figures.DcaFigureSettings, step.settings)
    for copy in step.copies():
        curves = copy.result("curves")
        copy.draw("decision_curve", figures.decision_curve, curves, settings.use, settings.thresholds)
        copy.draw("yields", figures.yields, curves)
