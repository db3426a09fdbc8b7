from netgain.figures import copula
from netgain.pipeline.step import Step

with Step(globals()) as step:
    pairs = step.result("correlations", text=["predictor_1", "predictor_2"])
    step.draw("targets", copula.z_scores, step.result("targets"))
    step.draw("correlations", copula.correlations, pairs, step.settings["structure"])
    step.draw("ensemble", copula.ranges, step.result("ensemble"))
    step.draw("traces", copula.traces, step.result("traces"))
