from netgain.analyses.layer.link import Link
from netgain.analyses.layer.measured import with_score
from netgain.pipeline.step import Step

with Step(globals()) as step:
    step.save("cohort", with_score(step.load("cohort"), Link(**step.settings), step.load("scenario")))
