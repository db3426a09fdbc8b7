"""Settings files, which make Snakemake rerun exactly the steps that an edit touches.

Snakemake's own triggers miss a config edit in a fresh clone, an upgrade of the library, and data replaced by
an older file. So each rule has one more input, holding the settings that it uses, the checksums of its data
files and a fingerprint of the code. This module says what the files hold, and `Call` writes them.
"""

import hashlib
import json
import os
from collections.abc import Callable, Iterator, Mapping
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import netgain
from netgain.config.load import Config, data_files
from netgain.files import sha256

FOLDER = "work/settings"
_PACKAGES = ("netgain", "numpy", "scipy", "pandas", "matplotlib", "snakemake")
# The order of named entries usually matters, as that of formulas does. These settings only look names up.
_LOOKUPS = frozenset({"expect", "labels", "levels", "lower_limit", "missing", "real", "upper_limit", "weights"})

# Snakemake calls it with a job's wildcards, once it plans a run, and takes the path that it returns.
InputFunction = Callable[[Mapping[str, str]], str]


class SettingsFiles:
    """The settings files that the rules ask for. `supply` makes sure of one, and returns the path to read."""

    def __init__(self, config: Config, supply: Callable[[str], str]) -> None:
        self._config = config
        self._supply = supply
        self._values: dict[str, dict[str, Any]] = {}
        self._checksum = cache(sha256)
        self.content = cache(self._content)

    def __call__(self, step: str, **values: Any) -> InputFunction:
        """A rule's input: the file that holds `values` for `step`."""
        path = f"{FOLDER}/{step}.json"
        self._values[path] = _in_one_order(values)
        return lambda wildcards: self._supply(path)

    def each(self, step: str, analyses: Mapping[str, Mapping[str, Any]]) -> InputFunction:
        """A rule's input: one file per named analysis, chosen by the wildcard `{name}`."""
        files = {name: self(f"{step}/{name}", **values) for name, values in analyses.items()}
        # For any other name the input is missing, so that no rule makes that target.
        return lambda wildcards: files.get(wildcards["name"], lambda _: f"{FOLDER}/{step}/unknown")(wildcards)

    @property
    def paths(self) -> list[str]:
        return list(self._values)

    def data(self, path: str | None = None) -> set[str]:
        """The user's files that the settings file `path` names; by default, that any of them names."""
        if path is None:
            return set(data_files(self._values))
        return set(data_files(self._values.get(path[path.rindex(FOLDER) :])))  # a dry run's lies in another folder

    def _content(self, path: str) -> bytes:
        values = self._values[path]
        files = list(data_files(values))
        record = {
            "settings": values,
            "files": {file: self._checksum(file) for file in files},
            "opening": {file: file.opening(self._config["encoding"]) for file in files},
        }
        return json.dumps(record | self._code, indent=1).encode()

    @cached_property
    def _code(self) -> dict[str, Any]:
        digest = hashlib.sha256()
        for folder in (Path(netgain.__file__).parent, Path(self._config["derived"]["root"], "scripts/steps")):
            for name in sorted(_sources(folder)):
                digest.update(name.encode() + Path(folder, name).read_bytes())
        return {"library": digest.hexdigest(), "versions": {name: version(name) for name in _PACKAGES}}


def _sources(folder: Path) -> Iterator[str]:
    """The files of code in a folder, by their paths within it."""
    for place, folders, files in os.walk(folder):
        folders[:] = set(folders) - {"__pycache__", "bundle"}
        prefix = "".join(f"{part}/" for part in Path(place).relative_to(folder).parts)
        yield from (prefix + name for name in files if name.endswith((".py", ".j2", ".js", ".css", ".md")))


def _in_one_order(value: Any, key: object = None) -> Any:
    """A copy of `value` in which the lookups are sorted, so that to reorder one reruns nothing."""
    if isinstance(value, list | tuple):
        return [_in_one_order(item) for item in value]
    if not isinstance(value, dict):
        return value
    names = sorted(value, key=str) if key in _LOOKUPS else value
    return {name: _in_one_order(value[name], name) for name in names}
