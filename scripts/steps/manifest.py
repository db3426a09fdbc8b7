from netgain.errors import listing
from netgain.pipeline.manifest import leftovers, manifest
from netgain.pipeline.step import Step

with Step(globals()) as step:
    step.write(manifest=manifest(step.settings["sections"]))
    if stale := leftovers(step.settings["sections"]):
        step.warn(f"results/ holds files that this config does not make, which were left alone: {listing(stale)}.")
