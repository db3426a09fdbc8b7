"""Starts the step scripts for Snakemake, which still plans the jobs, prepares each script and checks its outputs.

Snakemake would give each script a new interpreter, by a shell command that does not quote the interpreter's path.
"""

import os
import subprocess
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from snakemake.io import _IOFile
from snakemake.iocontainers import Snakemake
from snakemake.script import PythonScript

from netgain.pipeline.checksums import checksums, version_of
from netgain.pipeline.receipts import write_receipt
from netgain.pipeline.settings import FOLDER
from netgain.pipeline.workers import FORKS, run_script

_EXECUTE_SCRIPT = PythonScript.execute_script
_STORE_PARAMS = Snakemake._safely_store_params
_FILE_CHECKSUM = _IOFile.checksum
# Snakemake's own checksums, by a file's path and version and the arguments that they were asked for with.
_file_checksums: dict[tuple[object, ...], str | None] = {}


def take_over_scripts() -> None:
    """From now on, start our scripts ourselves, and leave a receipt for each that succeeds."""
    PythonScript.execute_script = _execute_script
    Snakemake._safely_store_params = _store_params
    _IOFile.checksum = _file_checksum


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


async def _file_checksum(file: Any, *arguments: Any, **options: Any) -> str | None:
    """When a job ends, Snakemake would read all its inputs again for each of its outputs."""
    # It asks thousands of times, and making a `Path` takes longer than the answer.
    if options or file.is_storage or not os.path.isfile(file):  # noqa: PTH113
        return await _FILE_CHECKSUM(file, *arguments, **options)
    asked = (str(file), version_of(os.stat(file)), *arguments)  # noqa: PTH116
    if asked not in _file_checksums:
        _file_checksums[asked] = await _FILE_CHECKSUM(file, *arguments)
    return _file_checksums[asked]


def _benchmark(pid: int, record: object) -> AbstractContextManager[object]:
    """Serve a rule's `benchmark:` directive."""
    if record is None:
        return nullcontext()
    from snakemake.benchmark import benchmarked

    return benchmarked(pid, record)
