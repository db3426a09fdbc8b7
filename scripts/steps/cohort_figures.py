from netgain.analyses.paper.figures import CohortFigureSettings, cohort_flow
from netgain.core.typed import typed
from netgain.figures.missing import imputation_figure
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(CohortFigureSettings, step.settings)
    imputes = settings.incomplete == "impute"
    for copy in step.copies():
        copy.draw("flow", cohort_flow, copy.result("flow"), by_patient=bool(settings.patient), imputes=imputes)
        if step.output.imputation:
            copy.draw("imputation", imputation_figure, copy.result("imputation", text=("sample", "column", "level")))
