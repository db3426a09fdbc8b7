from netgain.analyses.copula import figures
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(figures.CopulaFigureSettings, step.settings)
    for copy in step.copies():
        pairs = copy.result("correlations", text=["predictor_1", "predictor_2"])
        copy.draw("targets", figures.z_scores, copy.result("targets"))
        copy.draw("correlations", figures.correlations, pairs, settings.structure)
        copy.draw("ensemble", figures.ranges, copy.result("ensemble"))
        copy.draw("traces", figures.traces, copy.result("traces"))
