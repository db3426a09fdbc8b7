from netgain.figures import sum_scores
from netgain.figures.models import labelled
from netgain.pipeline.step import Step

with Step(globals()) as step:
    weights, simulated = step.result("weights", text=["component"]), step.settings["simulated"]
    path, cv = step.result("lasso_path", text=["term"]), step.result("lasso_cv")
    step.draw("weights", labelled, sum_scores.weights, weights, step.settings["interval"], simulated=simulated)
    step.draw("lasso", labelled, sum_scores.lasso, path, cv, simulated=simulated)
