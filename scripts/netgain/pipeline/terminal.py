"""Our logger plugin: in place of Snakemake's file lists, a run's progress and then its ending or its errors.

Snakemake's own output still goes to .snakemake/log/, and to the screen in a dry run and with `--verbose`.
"""

import logging
import os
import re
import shutil
import sys
from collections.abc import Sequence
from dataclasses import dataclass

from snakemake_interface_logger_plugins.base import LogHandlerBase
from snakemake_interface_logger_plugins.common import LogEvent

from netgain.errors import QUIET, VERBOSE, listing
from netgain.pipeline.closing import CLOSING, HEIGHT, logged_errors, show

_BAR = 24


@dataclass(frozen=True)
class _Job:
    name: str
    logs: Sequence[str]


class Terminal(LogHandlerBase):
    """Follows Snakemake's log events. Where the user asks for Snakemake's own output, it only adds the ending."""

    writes_to_file = False
    has_filter = True  # Snakemake's own would drop a failed job's event under `--quiet rules`
    has_formatter = False
    needs_rulegraph = False

    def __post_init__(self) -> None:
        options = self.common_settings
        own_choice = options.verbose or options.debug_dag or options.printshellcmds or options.quiet
        self._quiet = not (own_choice or options.dryrun or os.environ.get(VERBOSE))
        self._started = False
        self._up_to_date = False
        self._stopped = False
        self._printed = 0
        self._total = 0
        self._jobs: dict[int, _Job] = {}
        self._finished: set[int] = set()
        self._failed: dict[int, str] = {}
        self._errors: list[str] = []
        CLOSING.has_terminal = True
        if self._quiet:
            os.environ[QUIET] = "1"

    @property
    def writes_to_stream(self) -> bool:
        """If not, Snakemake adds its own handler for the screen."""
        return self._quiet

    def emit(self, record: logging.LogRecord) -> None:
        if self.common_settings.dryrun:
            return
        self._follow(record)
        # Snakemake's warnings are shown, and so is all that is not a run, such as `--list-rules`.
        is_aside = not self._started and not str(record.msg).startswith("Assuming unrestricted")
        if self._quiet and (is_aside or record.levelno == logging.WARNING):
            self._redraw("")
            show([self.format(record)])

    def _follow(self, record: logging.LogRecord) -> None:
        event = getattr(record, "event", None)
        fields = vars(record)
        text = str(record.msg)
        if event == LogEvent.WORKFLOW_STARTED:
            self._started = True
        elif event == LogEvent.RUN_INFO:
            not_steps = ("total", *CLOSING.targets)
            self._total = sum(count for rule, count in fields["stats"].items() if rule not in not_steps)
        elif event == LogEvent.JOB_INFO and fields["output"]:
            wildcards = "".join(f" ({key}={value})" for key, value in fields["wildcards"].items())
            self._start(fields["jobid"], _Job(fields["rule_name"] + wildcards, fields["log"]))
        elif event == LogEvent.JOB_FINISHED and fields["job_id"] in self._jobs:
            self._finished.add(fields["job_id"])
            self._failed.pop(fields["job_id"], None)  # a later attempt has succeeded
            self._draw_bar()
        elif event == LogEvent.JOB_ERROR and fields["jobid"] in self._jobs:
            self._failed[fields["jobid"]] = fields["rule_msg"] or ""
        elif event == LogEvent.ERROR:
            self._errors.append(text)
        elif text.startswith("Nothing to be done"):
            self._up_to_date = True
            self._say("Nothing to be done: the results are up to date.")
        elif text.startswith(("Terminating processes on user request", "Will exit after finishing")):
            self._stopped = True

    def close(self) -> None:
        """Snakemake closes its handlers last of all, also when it had nothing to do and so called no hook."""
        if self._started:
            self._started = False
            self._redraw("")
            # A short run fits on the screen whole, with its steps and Snakemake's line about the profile.
            height = HEIGHT - self._printed - 1 if self._printed < HEIGHT // 2 else HEIGHT
            show(CLOSING.ending(height) if CLOSING.succeeded or self._up_to_date else self._failure())
        super().close()

    def _start(self, number: int, job: _Job) -> None:
        again = ", again" if number in self._jobs else ""
        self._jobs[number] = job
        if sys.stderr.isatty():
            self._draw_bar()
        else:
            self._say(f"[{len(self._jobs)}/{self._total}] {job.name}{again}")

    def _draw_bar(self) -> None:
        done = len(self._finished)
        total = max(self._total, 1)
        running = ", ".join(job.name for number, job in self._jobs.items() if number not in self._finished)
        self._redraw(f"[{'#' * (_BAR * done // total):.<{_BAR}}] {done}/{total} {running}")

    def _redraw(self, line: str) -> None:
        if self._quiet and sys.stderr.isatty():
            width = shutil.get_terminal_size().columns - 1
            print(f"\r{line[:width]:<{width}}\r", end="", file=sys.stderr, flush=True)

    def _say(self, line: str) -> None:
        if self._quiet:
            show([line])
            self._printed += 1

    def _failure(self) -> list[str]:
        if self._stopped:
            return ["Stopped. Run again to go on: the steps that finished are kept."]
        if self._failed:
            lines = (line for number, note in self._failed.items() for line in _why(self._jobs[number], note))
            return list(dict.fromkeys(lines))
        return [self._in_one_line(self._errors[0])] if self._errors and self._quiet else []

    def _in_one_line(self, error: str) -> str:
        """An error of Snakemake's own."""
        if unknown := re.search(r"No rule to produce (.*) \(if you use|affected files:\s+work/settings/", error):
            sections = CLOSING.targets
            target = repr(unknown[1]) if unknown[1] else "That target"
            return (
                f"Error: {target} is nothing that this config makes. Name a result, or one of {listing(sections, 20)}."
            )
        if error.startswith("Traceback"):
            error = error.strip().splitlines()[-1]
        return f"Error: {' '.join(error.split())} (`--verbose` shows more)"


def _why(job: _Job, note: str) -> list[str]:
    """The errors in a failed job's log. `note` is what the executor knows, such as Slurm's status."""
    if errors := [line for log in job.logs for line in logged_errors(log)]:
        return errors
    reason = " ".join(note.split()) or "If no line above says why, it may have run out of memory: try `--cores 1`."
    return [f"Error: the step {job.name} ended without a message. {reason}"]
