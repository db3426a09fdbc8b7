"""What every benchmark shares. Times are CPU seconds, user plus system, on one thread."""

import resource
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).parents[1]
sys.path.insert(0, str(ROOT / "tests"))


@dataclass(frozen=True)
class Row:
    """One line of the results. `note` gives the accuracy of both sides, and how a peer's time was scaled."""

    task: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""

    def __str__(self):
        against = " | "
        if self.peer_seconds is not None:
            against = f"{figure(self.peer_seconds)} | {figure(self.peer_seconds / self.seconds)}x"
        return f"| {self.task} | {figure(self.seconds)} | {self.peer} | {against} | {self.note} |"


def figure(value):
    return f"{value:,.0f}" if value >= 100 else f"{value:.3g}"


def cpu(function, repeats=1):
    """The least CPU time of `function()` in this process, and its result."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        result = function()
        times.append(time.process_time() - start)
    return min(times), result


def children_cpu(function):
    """CPU time of the processes that `function()` starts and waits for, and its result."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = function()
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime, result


@cache
def has_r(*packages):
    """Whether R and these packages are installed; a benchmark leaves out a peer that is not."""
    script = ";".join(f"library({package})" for package in packages) or "0"
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(["Rscript", "-e", script], capture_output=True).returncode
    )


def rscript(script, *arguments):
    """What an R script under benchmarks/ prints."""
    command = ["Rscript", str(ROOT / "benchmarks" / script), *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def unshipped(path):
    """A file that may not be redistributed, from a folder `shared` beside the checkout, or None."""
    file = ROOT.parent / "shared" / path
    return file if file.exists() else None
