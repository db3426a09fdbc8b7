"""Starts the step scripts for Snakemake, which still plans the jobs, prepares each script and checks its outputs.

Snakemake would give each script a new interpreter, by a shell command that does not quote the interpreter's path.
"""

import subprocess
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from snakemake.iocontainers import Snakemake
from snakemake.script import PythonScript

from netgain.pipeline.checksums import checksums
from netgain.pipeline.receipts import write_receipt
from netgain.pipeline.settings import FOLDER
from netgain.pipeline.workers import FORKS, run_script

_EXECUTE_SCRIPT = PythonScript.execute_script
_STORE_PARAMS = Snakemake._safely_store_params


def take_over_scripts() -> None:
    """From now on, start our scripts ourselves, and leave a receipt for each that succeeds."""
    PythonScript.execute_script = _execute_script
    Snakemake._safely_store_params = _store_params


def hasten_local_run(workflow: Any) -> None:
    """Call it when the jobs are about to start."""
    if workflow.local_exec and not workflow.touch:
        # The limit on submissions serves clusters. Here its timer would only keep Snakemake alive a second longer.
        workflow.scheduler.job_rate_limiter = None
        FORKS.several_cores = workflow.cores > 1


def _execute_script(job: Any, fname: str, edit: bool = False) -> None:
    if not str(job.input.get("settings")).startswith(FOLDER):  # a rule of a workflow that uses ours as a module
        _EXECUTE_SCRIPT(job, fname, edit)
        return
    inputs = checksums(job.input)
    if job.conda_env or job.container_img or job.env_modules or job.shadow_dir:
        _EXECUTE_SCRIPT(job, fname, edit)
    elif code := run_script(fname, lambda pid: _benchmark(pid, job.bench_record)):
        raise subprocess.CalledProcessError(code, job.rulename)
    write_receipt(".".join([job.rulename, *job.wildcards]), inputs, checksums(job.output))


def _store_params(job: Any, params: Any) -> None:
    """Snakemake imports pandas to look for frames among a job's params, even if it has none."""
    if len(params):
        _STORE_PARAMS(job, params)
    else:
        job._params_store = params
        job._params_types = {}


def _benchmark(pid: int, record: object) -> AbstractContextManager[object]:
    """Serve a rule's `benchmark:` directive."""
    if record is None:
        return nullcontext()
    from snakemake.benchmark import benchmarked

    return benchmarked(pid, record)
