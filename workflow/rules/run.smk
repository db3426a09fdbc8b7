# Needs: every rule. Makes no file: it says how jobs start, what they ask of a cluster, and what a run prints.
from netgain.errors import listing
from netgain.pipeline.closing import CLOSING
from netgain.pipeline.jobs import hasten_local_run, take_over_scripts
from netgain.pipeline.resources import fit_to_study
from netgain.release.stale import clear_stale

take_over_scripts()
fit_to_study(workflow, settings)
CLOSING.follow(workflow, rules.report.output.summary, POLICIES["report"])


onstart:
    declared = {path: section["min_cell"] for section in PUBLISHED for path in section["files"]}
    writes = not workflow.touch and any(job.output for job in workflow.dag.needrun_jobs())
    if writes and (moved := clear_stale(declared)):
        CLOSING.warn(f"Moved to work/stale/, as results of an earlier config or version: {listing(moved)}.")
    hasten_local_run(workflow)


onsuccess:
    CLOSING.on_success()


onerror:
    CLOSING.on_error()
