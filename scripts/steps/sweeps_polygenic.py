from netgain.analyses.layer.groups import whole_cohort
from netgain.analyses.sweeps.clinical import ClinicalRules
from netgain.analyses.sweeps.options import PolygenicSettings
from netgain.analyses.sweeps.polygenic import polygenic_tables
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    settings = typed(PolygenicSettings, step.settings)
    rules = ClinicalRules(step.load("cohort"), step.load("equations"), None, settings.thresholds, settings.mcid)
    (rule,) = rules("baseline", "cohort")
    tables = polygenic_tables(rule, settings.polygenic)
    step.write(**{name: table.assign(**whole_cohort(rules.cohort)) for name, table in tables.items()})
