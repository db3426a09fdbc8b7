from netgain.figures import dca
from netgain.pipeline.step import Step

with Step(globals()) as step:
    curves = step.result("curves")
    step.draw("decision_curve", dca.decision_curve, curves)
    step.draw("yields", dca.yields, curves)
