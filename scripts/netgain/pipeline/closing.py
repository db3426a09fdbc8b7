"""How a call ends. The Snakefile and its hooks say what they know here, and the terminal prints it last of all."""

import shutil
import sys
import time
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from netgain.pipeline.ending import Summary, as_logged, ending, file_places, report_places

HEIGHT = 40
_WIDTH = 110


class Closing:
    """Snakemake makes a logger plugin before it reads the Snakefile, so the two meet in the one instance `CLOSING`.

    Attributes
    ----------
    has_terminal
        Whether our plugin is in use. If the user chose another logger or profile, the hooks print the ending.
    succeeded
        Whether the hook `onsuccess` has run.
    """

    def __init__(self) -> None:
        self.has_terminal = False
        self.succeeded = False
        self._workflow: Any = None
        self._warnings: list[str] = []
        self._began = time.time()

    def follow(self, workflow: Any, summary: str, min_cell: int) -> None:
        """`summary` is the report step's file, and `min_cell` that of the shared copy."""
        self._workflow = workflow
        self._summary = summary
        self._min_cell = min_cell

    @property
    def targets(self) -> list[str]:
        """The rules that make no file, and so are no steps."""
        return [rule.name for rule in self._workflow.rules if not rule.output] if self._workflow else []

    def warn(self, text: str) -> None:
        """Add a warning to the ending."""
        self._warnings.append(text)

    def on_success(self) -> None:
        self.succeeded = True
        if not self.has_terminal:
            show(self.ending(HEIGHT))

    def on_error(self) -> None:
        """Our plugin knows which jobs failed. Without it, they are those whose logs of this run hold an error."""
        if not self.has_terminal:
            logs = [log for log in self._logs() if Path(log).is_file() and Path(log).stat().st_mtime >= self._began]
            show(dict.fromkeys(line for log in logs for line in logged_errors(log)))

    def _logs(self) -> list[str]:
        return sorted(log for job in self._workflow.dag.jobs for log in job.log)

    def ending(self, height: int) -> list[str]:
        """The verdicts, warnings and places of a call that succeeded or had nothing to do."""
        if self._workflow is None or self._workflow.touch:
            return []
        if any(self._summary in job.output for job in self._workflow.dag.jobs):
            summary = Summary.read(self._summary)
            places = report_places(self._min_cell)
        else:
            summary = Summary()
            wanted = (path for job in self._workflow.dag.targetjobs for path in job.output or job.input)
            places = file_places(wanted, self._min_cell)
        # The logs of steps that were up to date count too: their warnings still apply.
        lines = (line for log in self._logs() for line in _lines(log))
        logged = [line.removeprefix("Warning: ") for line in lines if line.startswith("Warning: ")]
        alarms = [line for alarm in summary.alarms for line in as_logged(alarm, logged)]
        warnings = list(dict.fromkeys([*alarms, *self._warnings, *logged]))
        width = min(shutil.get_terminal_size().columns - 1, _WIDTH) if sys.stderr.isatty() else None
        return ending(summary, warnings, places, height=height, width=width)


CLOSING = Closing()


def show(lines: Iterable[str]) -> None:
    for line in lines:
        print(line, file=sys.stderr, flush=True)


def _lines(log: str) -> Iterator[str]:
    if Path(log).is_file():
        yield from Path(log).read_text(encoding="utf-8", errors="replace").splitlines()


def logged_errors(log: str) -> list[str]:
    """A job's log from its first error on."""
    lines = list(_lines(log))
    first = next((number for number, line in enumerate(lines) if line.startswith("Error: ")), None)
    if first is None:
        return []
    if "a fault in netgain" in lines[first]:
        return [f"{lines[first]}. {log} shows where.", *lines[first + 1 :]]
    return lines[first:]
