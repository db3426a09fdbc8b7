"""Runs step scripts: on Linux in a `worker` that has its imports ready, and elsewhere each in a new interpreter."""

import atexit
import json
import os
import socket
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from pathlib import Path

from netgain.pipeline.twin import MAY_FORK

# On macOS a fork may crash in the system's libraries, and Windows has none.
CAN_FORK = sys.platform == "linux"
# All that a run needs ahead if it is asked for a table, and so draws nothing.
TABLE_MODULES = ("netgain.pipeline.step", "scipy.special")
# What most runs need, the surest first. The worker imports as many as it can while Snakemake starts.
COMMON_MODULES = (
    *TABLE_MODULES,
    "netgain.figures.export",
    "netgain.analyses.cohort.study",
    "netgain.report.page",
    "netgain.analyses.baseline.study",
    "netgain.analyses.paper.report_files",
    "netgain.analyses.models.study",
)
_STDERR = 2
_THREAD_LIMITS = (
    "OMP_NUM_THREADS",
    "OPENBLAS_NUM_THREADS",
    "MKL_NUM_THREADS",
    "VECLIB_MAXIMUM_THREADS",
    "NUMEXPR_NUM_THREADS",
)
_ALLOCATORS = {
    # A process that forks should have one thread. pandas loads Arrow, whose allocator would start a second.
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
    # With one heap for all its threads and arrays, a job reuses freed memory. Otherwise it is mapped and zeroed anew.
    "MALLOC_ARENA_MAX": "1",
    "MALLOC_MMAP_MAX_": "0",
    "MALLOC_TRIM_THRESHOLD_": str(2**29),
}
# Given a job's process id, a context that lasts as long as the job.
Watch = Callable[[int], AbstractContextManager[object]]


def _environment() -> dict[str, str]:
    # With one seed, sets keep their order from run to run, and so a saved object keeps its checksum.
    # BLAS gets one thread, since its sums would differ with their number. A job's threads go to `core.threads`.
    return os.environ | {"PYTHONHASHSEED": "0"} | dict.fromkeys(_THREAD_LIMITS, "1")


class _Worker:
    """A process of `netgain.pipeline.worker`, and the socket that is its input."""

    def __init__(self, modules: Sequence[str] = ()) -> None:
        # -P keeps the study's folder off the import path.
        command = [sys.executable, "-P", "-m", "netgain.pipeline.worker", *modules]
        environment = _environment() | _ALLOCATORS
        self.requests, theirs = socket.socketpair()
        with theirs:
            self.process = subprocess.Popen(command, stdin=theirs.fileno(), stdout=_STDERR, env=environment)

    def open_line(self) -> socket.socket:
        """A connection for one job."""
        ours, theirs = socket.socketpair()
        with theirs:
            socket.send_fds(self.requests, [b"."], [theirs.fileno()])
        return ours

    def close(self) -> None:
        with self.requests, self.process:
            self.process.terminate()  # it has no job, and may still be importing


class Forks:
    """Runs scripts in forks of one worker, which starts when it is first needed."""

    def __init__(self) -> None:
        self._worker: _Worker | None = None
        self.several_cores = False
        self._starting = threading.Lock()
        atexit.register(self.close)

    def prepare(self, modules: Sequence[str]) -> None:
        """Have the worker import these while a core is idle."""
        if CAN_FORK and self._worker is None:
            self._worker = _Worker(modules)

    def run(self, script: str, watch: Watch) -> int:
        """Run a script to its end, and return its exit code."""
        with self._starting:
            if self._worker is None or self._worker.process.poll() is not None:
                self._worker = _Worker()
            line = self._worker.open_line()
        environment = _environment() | ({MAY_FORK: "1"} if self.several_cores else {})
        request = {"script": script, "folder": str(Path.cwd()), "environment": environment}
        with line, line.makefile() as answers, suppress(ConnectionError):
            line.sendall(json.dumps(request).encode() + b"\n")
            if job := answers.readline():
                with watch(int(job)):
                    return int(answers.readline() or 1)
        return 1  # the worker itself was killed

    def close(self) -> None:
        if self._worker:
            self._worker.close()
        self._worker = None


def run_alone(script: str, watch: Watch) -> int:
    """Run a script in an interpreter of its own, and return its exit code."""
    with subprocess.Popen([sys.executable, script], env=_environment()) as job, watch(job.pid):
        return job.wait()


FORKS = Forks()
run_script = FORKS.run if CAN_FORK else run_alone
