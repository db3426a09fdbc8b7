from netgain.analyses.sum_scores import figures
from netgain.core.typed import typed
from netgain.figures.settings import IntervalFigureSettings
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(IntervalFigureSettings, step.settings)
    for copy in step.copies():
        copy.draw("weights", figures.weights, copy.result("weights", text=["component"]), settings.interval)
        copy.draw("lasso", figures.lasso, copy.result("lasso_path", text=["term"]), copy.result("lasso_cv"))
