from netgain.figures import baseline
from netgain.pipeline.step import Step

with Step(globals()) as step:
    coefficients = step.result("coefficients", text=["term"])
    step.draw("coefficients", baseline.coefficients, coefficients, step.settings["interval"])
    step.draw("calibration", baseline.calibration, step.result("calibration"))
