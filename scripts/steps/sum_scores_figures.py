from netgain.figures import sum_scores
from netgain.pipeline.step import Step

with Step(globals()) as step:
    step.draw("weights", sum_scores.weights, step.result("weights", text=["component"]), step.settings["interval"])
    step.draw("lasso", sum_scores.lasso, step.result("lasso_path", text=["term"]), step.result("lasso_cv"))
