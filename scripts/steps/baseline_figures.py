from netgain.analyses.baseline import figures
from netgain.analyses.paper.report_files import write_exhibits
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(figures.BaselineFigureSettings, step.settings)
    for copy in step.copies():
        coefficients = copy.result("coefficients", text=["term"])
        copy.draw("coefficients", figures.coefficients, coefficients, settings.interval)
        copy.draw("calibration", figures.calibration, copy.result("calibration"))
        write_exhibits(copy, settings, settings.thresholds)
