from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.synthesis import synthesise
from netgain.core.typed import typed
from netgain.pipeline.step import Step

with Step(globals()) as step:
    evidence = synthesise(typed(EvidenceSettings, step.settings["evidence"]), step.read, step.settings["seed"])
    for warning in evidence.warnings:
        step.warn(warning)
    step.write(**evidence.tables)
    step.save("evidence", evidence.for_layer)
