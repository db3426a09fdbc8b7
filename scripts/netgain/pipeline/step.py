"""What a step script works with: its settings, its inputs, and outputs that appear together or not at all."""

import json
import logging
import math
import os
import pickle
import sys
import time
import traceback
from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from types import TracebackType
from typing import Any, Self

import numpy as np
import pandas as pd

from netgain.errors import InputError, explain
from netgain.files import portable, sha256, stage
from netgain.tables.reader import Source, read_table
from netgain.tables.table import Table
from netgain.tables.writer import read_result, table_bytes

log = logging.getLogger("netgain")
_ALLOCATOR_BLOCK = 4_000_000


class Step:
    """One job. Use as `with Step(globals()) as step:` in a script that Snakemake runs.

    Inputs and outputs go by their names in the rule. The input `settings` is the job's only view of the
    config. An output named `provenance` is written for the script. An `InputError` ends the job with its
    message in the log, and no output.
    """

    def __init__(self, script: Mapping[str, Any]) -> None:
        job = script["snakemake"]
        self.rule: str = job.rule
        self.input, self.output, self.wildcards = job.input, job.output, job.wildcards
        self._record = json.loads(Path(job.input.settings).read_bytes())
        self.settings: dict[str, Any] = self._record["settings"]
        self._drafts: dict[Path, Path] = {}
        self._shapes: dict[str, tuple[int, int]] = {}
        logging.basicConfig(filename=job.log[0], filemode="w", encoding="utf-8", format="%(message)s")
        logging.captureWarnings(True)
        log.setLevel(logging.INFO)

    def __enter__(self) -> Self:
        # Once it has freed a block this large, glibc keeps smaller ones for reuse. Otherwise every batch of a
        # calculation maps and zeroes fresh pages, which can double its time.
        np.empty(_ALLOCATOR_BLOCK)
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None:
            try:
                self._finish()
                return
            except OSError as failure:
                error = failure
        for draft in self._drafts.values():
            draft.unlink(missing_ok=True)
        if isinstance(error, Exception):
            log.error(_explain(error))
            sys.exit(1)

    def warn(self, text: str) -> None:
        """Tell the user, on the screen and in the log."""
        log.warning("Warning: %s", text)
        if not log.handlers:
            print(f"Warning: {text}", file=sys.stderr)

    def show_progress(self) -> None:
        """Also print the log while the job runs."""
        log.addHandler(logging.StreamHandler())

    def read(self, path: str, columns: Sequence[str] = (), **options: Any) -> Table:
        """A user's table that the settings name, opened as the config says. See `read_table`."""
        return read_as_configured(self._record["opening"], path, columns, **options)

    def load(self, name: str) -> Any:
        """An exact intermediate that an earlier step saved under work/."""
        return pickle.loads(Path(self.input[name]).read_bytes())

    def result(self, name: str, *, text: Collection[str] = ()) -> pd.DataFrame:
        """A result table, for figures."""
        return read_result(self.input[name], text=text)

    def save(self, name: str, value: object) -> None:
        """Keep an exact intermediate for later steps."""
        self.write_bytes(self.output[name], pickle.dumps(value))

    def write(self, **tables: pd.DataFrame) -> None:
        """Write each table to the output of its name."""
        for name, frame in tables.items():
            self.write_bytes(self.output[name], table_bytes(frame))
            self._shapes[self.output[name]] = frame.shape

    def write_bytes(self, path: str, content: bytes) -> None:
        self._drafts[Path(path)] = stage(Path(path), content)

    def draw(self, name: str, figure: Callable[..., Any], *args: Any, **kwargs: Any) -> None:
        """Call `figure` in the house style and write it to the output `name`, in each of its formats.

        The settings must hold `figures` and `simulated`.
        """
        from netgain.figures.export import render

        paths = self.output[name]
        paths = [paths] if isinstance(paths, str) else list(paths)
        style = {key: self.settings["figures"][key] for key in ("width_in", "dpi")}
        style["simulated"] = self.settings["simulated"]
        images = render(lambda: figure(*args, **kwargs), [Path(path).suffix[1:] for path in paths], **style)
        for path, image in zip(paths, images, strict=True):
            self.write_bytes(path, image)

    def _finish(self) -> None:
        if "provenance" in self.output.keys():  # noqa: SIM118 - a Snakemake list, whose `in` tests paths
            self.write_bytes(self.output["provenance"], json.dumps(self._provenance(), indent=1).encode())
        for path, draft in self._drafts.items():
            draft.replace(path)
        log.info("Done in %.1f CPU seconds.", time.process_time())

    def _provenance(self) -> dict[str, Any]:
        files = self._record["files"]
        inputs = {portable(path): sha256(path) for path in self.input if path != self.input.settings}
        outputs: dict[str, dict[str, Any]] = {}
        for path, draft in self._drafts.items():
            if path.parts[0] == "results":
                shape = dict(zip(("rows", "columns"), self._shapes.get(str(path), ()), strict=False))
                outputs[path.as_posix()] = {"sha256": sha256(draft), **shape}
        return {
            "format": 1,
            "step": self.rule,
            "settings": _shareable(self.settings, files),
            "library": self._record["library"],
            "versions": self._record["versions"],
            "data": {portable(path): checksum for path, checksum in files.items()},
            "inputs": inputs,
            "outputs": outputs,
        }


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


def _explain(error: Exception) -> str:
    if isinstance(error, InputError | OSError):
        return explain(error)
    if isinstance(error, MemoryError):
        return "Error: this step ran out of memory. Give it more, or use fewer rows or draws."
    # The text of an unforeseen exception may quote a patient's value.
    text = f": {error}" if os.environ.get("NETGAIN_DEBUG") else " (NETGAIN_DEBUG=1 shows its text)"
    frames = "".join(traceback.format_tb(error.__traceback__))
    return f"{frames}Error: a fault in netgain, not in your input: {type(error).__name__}{text}"
