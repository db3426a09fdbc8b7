"""What a step script works with: its settings, its inputs, and outputs that appear together or not at all."""

import json
import logging
import math
import os
import pickle
import sys
import time
import traceback
import warnings
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import TracebackType
from typing import Any, BinaryIO, Self

import pandas as pd

from netgain.core.threads import THREADS
from netgain.core.typed import typed
from netgain.errors import QUIET, InputError, InputWarning, explain
from netgain.figures.settings import FigureSettings
from netgain.files import draft_of, portable, sha256, stage
from netgain.pipeline.twin import MAY_FORK, Twin
from netgain.release.declaration import UndeclaredError, declared
from netgain.release.folders import EXACT, SHARED, is_shared
from netgain.release.policy import released
from netgain.release.provenance import shared_provenance
from netgain.tables.reader import Source, read_table
from netgain.tables.table import Table
from netgain.tables.writer import read_result, table_bytes

log = logging.getLogger("netgain")


class Step:
    """One job. Use as `with Step(globals()) as step:` in a script that Snakemake runs.

    Inputs and outputs go by their names in the rule. The input `settings` is the job's only view of the
    config, and the input `policy` says how its results are released. An output named `provenance` is written
    for the script. An `InputError` ends the job with its message in the log, and no output.
    """

    def __init__(self, script: Mapping[str, Any]) -> None:
        job = script["snakemake"]
        self.rule: str = job.rule
        self.input = job.input
        self.output = job.output
        self.wildcards = job.wildcards
        self._record = json.loads(Path(job.input.settings).read_bytes())
        self.settings: dict[str, Any] = self._record["settings"]
        self._drafts: dict[Path, Path] = {}
        self._shapes: dict[str, tuple[int, int]] = {}
        self._twin: Twin | None = None
        logging.basicConfig(filename=job.log[0], filemode="w", encoding="utf-8", format="%(message)s")
        warnings.showwarning = self._log_warning
        log.setLevel(logging.INFO)
        THREADS.set(job.threads)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        failure = "" if error is None else _explain(error)
        if self._twin:
            if self._twin.is_fork:
                self._twin.end(failure)
            twins_failure = self._twin.wait()
            failure = failure or twins_failure
        if not failure:
            try:
                self._finish()
                return
            except OSError as refusal:
                failure = _explain(refusal)
        for draft in self._drafts.values():
            draft.unlink(missing_ok=True)
        if error is None or isinstance(error, Exception):  # and not an interrupt, which goes on its way
            log.error(failure)
            sys.exit(1)

    def warn(self, text: str) -> None:
        """Tell the user. The end of the run repeats each warning in the logs."""
        log.warning("Warning: %s", text)
        if not log.handlers and QUIET not in os.environ:
            print(f"Warning: {text}", file=sys.stderr)

    def _log_warning(self, message: Warning | str, category: type[Warning], *where: Any, **_: Any) -> None:
        if issubclass(category, InputWarning):
            self.warn(str(message))
        else:
            log.warning("%s", warnings.formatwarning(message, category, *where[:2]))

    def show_progress(self) -> None:
        """Print what is logged with `extra={"progress": True}` while the job runs; with `--verbose`, the whole log."""
        screen = logging.StreamHandler()
        if QUIET in os.environ:
            screen.addFilter(lambda record: hasattr(record, "progress"))
            clear_bar = "\r\x1b[K" if sys.stderr.isatty() else ""
            screen.setFormatter(logging.Formatter(f"{clear_bar}%(message)s"))
        log.addHandler(screen)

    def read(self, path: str, columns: Sequence[str] = (), **options: Any) -> Table:
        """A user's table that the settings name, opened as the config says. See `read_table`."""
        return read_as_configured(self._record["opening"], path, columns, **options)

    def load(self, name: str) -> Any:
        """An exact intermediate that an earlier step saved under work/."""
        with Path(self.input[name]).open("rb") as file:
            return pickle.load(file)

    def result(self, name: str, *, text: Collection[str] = ()) -> pd.DataFrame:
        """An input table, exact. What is drawn for results/ reads its tables through `copies`."""
        (path,) = (path for path in _paths(self.input[name]) if not is_shared(path))
        return read_result(path, text=text)

    def save(self, name: str, value: object) -> None:
        """Keep an exact intermediate for later steps. It may be large, so it goes straight to its file."""
        self._stage(_private(self.output[name]), lambda file: pickle.dump(value, file))

    def write(self, **tables: pd.DataFrame) -> None:
        """Write each table to the output of its name: exact under work/, and through the policy under results/."""
        for name, frame in tables.items():
            paths = _paths(self.output[name])
            shared = [path for path in paths if is_shared(path)]
            if not shared:
                self._stage_table(paths, frame)
                continue
            table = declared(shared[0])
            for copy in self.copies():
                copy.write(name, released(frame, table, copy.min_cell))

    def write_bytes(self, path: str, content: bytes) -> None:
        """Write a file under work/."""
        self._stage(_private(path), content)

    def draw(self, name: str, figure: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        """Draw a figure under work/. See `Copy.draw`."""
        self._stage_figure(_private(self.output[name]), lambda: figure(*args, **kwargs))

    def copies(self) -> list["Copy"]:
        """The exact copy and the shared one; or, where the policy does not apply, one that goes to both folders."""
        if self._min_cell == 1:
            return [Copy(self, (EXACT, SHARED), 1)]
        return [Copy(self, (EXACT,), 1), Copy(self, (SHARED,), self._min_cell)]

    def copies_to_draw(self) -> list["Copy"]:
        """`copies`, for a long script that does nothing else. On several cores it forks, and each process gets one."""
        copies = self.copies()
        if len(copies) == 1 or MAY_FORK not in os.environ:
            return copies
        self._drafts |= {Path(path): draft_of(Path(path)) for path in self.output if is_shared(path)}
        self._twin = Twin()
        return copies[1:] if self._twin.is_fork else copies[:1]

    @cached_property
    def _min_cell(self) -> int:
        return json.loads(Path(self.input["policy"]).read_bytes())["settings"]["min_cell"]

    def _stage(self, paths: Iterable[str], content: bytes | Callable[[BinaryIO], object]) -> None:
        for path in paths:
            self._drafts[Path(path)] = stage(Path(path), content)

    def _stage_table(self, paths: Sequence[str], frame: pd.DataFrame) -> None:
        self._stage(paths, table_bytes(frame))
        self._shapes |= dict.fromkeys(paths, frame.shape)

    def _stage_figure(self, paths: Sequence[str], draw: Callable[[], Any]) -> None:
        from netgain.figures.export import render

        settings = typed(FigureSettings, self.settings)
        formats = list(dict.fromkeys(Path(path).suffix[1:] for path in paths))
        images = render(draw, formats, simulated=settings.simulated, **vars(settings.figures))
        for kind, image in zip(formats, images, strict=True):
            self._stage([path for path in paths if path.endswith(f".{kind}")], image)

    def _finish(self) -> None:
        if "provenance" in self.output.keys():  # noqa: SIM118 - a Snakemake list, whose `in` tests paths
            self._stage_provenance()
        for path, draft in self._drafts.items():
            draft.replace(path)
        log.info("Done in %.1f CPU seconds.", time.process_time())

    def _stage_provenance(self) -> None:
        files = self._record["files"]
        inputs = [path for path in self.input if path not in (self.input.settings, self.input.policy)]
        record = {
            "format": 1,
            "step": self.rule,
            "settings": _shareable(self.settings, files),
            "library": self._record["library"],
            "versions": self._record["versions"],
            "data": {portable(path): checksum for path, checksum in files.items()},
            "inputs": {portable(path): sha256(path) for path in inputs},
        }
        for copy in self.copies():
            for folder in copy.folders:
                # Even a step whose own results are exact may have read private files.
                own = shared_provenance(record) if folder == SHARED else record
                own = own | {"min_cell": copy.min_cell, "outputs": self._staged_in(folder)}
                self._stage(_within(self.output["provenance"], [folder]), json.dumps(own, indent=1).encode())

    def _staged_in(self, folder: str) -> dict[str, dict[str, Any]]:
        outputs = {}
        for path, draft in self._drafts.items():
            if path.is_relative_to(folder):
                shape = dict(zip(("rows", "columns"), self._shapes.get(path.as_posix(), ()), strict=False))
                outputs[path.as_posix()] = {"sha256": sha256(draft), **shape}
        return outputs


@dataclass(frozen=True)
class Copy:
    """One copy of a job's results. What is made from its tables is as safe to share as they are.

    Attributes
    ----------
    folders
        Where it is written. It is read from the first.
    min_cell
        That of the policy that its tables go through; 1 if they are exact.
    """

    step: Step
    folders: tuple[str, ...]
    min_cell: int

    @property
    def exact(self) -> bool:
        return self.min_cell == 1

    def result(self, name: str, *, text: Collection[str] = ()) -> pd.DataFrame:
        """This copy of an input table."""
        (path,) = _within(self.step.input[name], self.folders[:1])
        return read_result(path, text=text)

    def draw(self, name: str, figure: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        """Call `figure` in the house style and write it to the output `name`, in each of its formats.

        The settings must hold `figures` and `simulated`.
        """
        self.step._stage_figure(self._outputs(name), lambda: figure(*args, **kwargs))

    def write(self, name: str, frame: pd.DataFrame) -> None:
        """Write a table as it is."""
        self.step._stage_table(self._outputs(name), frame)

    def write_bytes(self, name: str, content: bytes) -> None:
        self.step._stage(self._outputs(name), content)

    def _outputs(self, name: str) -> list[str]:
        return _within(self.step.output[name], self.folders)


def _paths(files: str | Iterable[str]) -> list[str]:
    return [files] if isinstance(files, str) else list(files)


def _within(files: str | Iterable[str], folders: Sequence[str]) -> list[str]:
    """Those of a rule's `files` that lie in `folders`."""
    paths = _paths(files)
    if not all(any(path.startswith(f"{folder}/") for path in paths) for folder in (EXACT, SHARED)):
        raise UndeclaredError(f"the rule must name both copies of {paths[0]}, with copies() or figure()")
    return [path for path in paths if path.startswith(tuple(f"{folder}/" for folder in folders))]


def _private(files: str | Iterable[str]) -> list[str]:
    paths = _paths(files)
    if any(map(is_shared, paths)):
        raise UndeclaredError(f"{paths[0]} is shared, so it must be written through step.copies()")
    return paths


def read_as_configured(
    opening: Mapping[str, Mapping[str, str]], path: str, columns: Sequence[str] = (), **options: Any
) -> Table:
    """`read_table` with the encoding and sheet that `opening` holds for `path`."""
    return read_table(Source(path, **opening.get(path, {})), columns, **options)


def _shareable(value: Any, files: Collection[str]) -> Any:
    """Settings as strict JSON, with no absolute path."""
    if isinstance(value, dict):
        return {key: _shareable(item, files) for key, item in value.items()}
    if isinstance(value, list):
        return [_shareable(item, files) for item in value]
    if isinstance(value, str) and (value in files or Path(value).is_absolute()):
        return portable(value)
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _explain(error: BaseException) -> str:
    if isinstance(error, InputError | OSError):
        return explain(error)
    if isinstance(error, MemoryError):
        return "Error: this step ran out of memory. Give it more, or use fewer rows or draws."
    if isinstance(error, UndeclaredError):
        return f"Error: a fault in netgain, not in your input: {error}."
    # The text of an unforeseen exception may quote a patient's value.
    text = f": {error}" if os.environ.get("NETGAIN_DEBUG") else " (NETGAIN_DEBUG=1 shows its text)"
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{frames}Error: a fault in netgain, not in your input: {type(error).__name__}{text}"
