from netgain.analyses.meta.site_scores import SiteSettings, judge_sites
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    judged = judge_sites(step.load("cohort"), typed(SiteSettings, step.settings), step.read)
    step.write(**judged.tables)
    step.save("studies", judged.studies)
