"""Settings files, which make Snakemake rerun exactly the steps that an edit touches.

Snakemake's own triggers miss a config edit in a fresh clone, an upgrade of the library, and data replaced by
an older file. So each rule has one more input, holding the settings that it uses, the checksums of its data
files and a fingerprint of the code. The file is rewritten only when that content changes.
"""

import hashlib
import json
from functools import cache, cached_property
from importlib.metadata import version
from pathlib import Path
from typing import Any

import netgain
from netgain.config.load import Config, data_files
from netgain.errors import exit_on_error
from netgain.files import sha256, stage

FOLDER = "work/settings"
_PACKAGES = ("netgain", "numpy", "scipy", "pandas", "matplotlib", "snakemake")


class SettingsFiles:
    """Writes the settings files of one parse of the Snakefile; with `write` false it only names them."""

    def __init__(self, config: Config, *, write: bool) -> None:
        self._config, self._write = config, write
        self._checksum = cache(sha256)
        if write:
            Path("work").mkdir(exist_ok=True)
            Path("work").chmod(0o700)

    @cached_property
    def _code(self) -> dict[str, Any]:
        digest = hashlib.sha256()
        for folder in (Path(netgain.__file__).parent, Path(self._config["derived"]["root"], "scripts/steps")):
            sources = {path.relative_to(folder): path for end in ("py", "j2") for path in folder.rglob(f"*.{end}")}
            for name in sorted(sources):
                if name.parts[0] != "bundle":
                    digest.update(name.as_posix().encode() + sources[name].read_bytes())
        return {"library": digest.hexdigest(), "versions": {name: version(name) for name in _PACKAGES}}

    def __call__(self, step: str, **values: Any) -> str:
        """The path of the file that holds `values` for `step`."""
        path = Path(FOLDER, f"{step}.json")
        if self._write:
            record = {
                "settings": values,
                "files": {file: self._checksum(file) for file in data_files(values)},
                "opening": {file: file.opening(self._config["encoding"]) for file in data_files(values)},
            }
            content = json.dumps(record | self._code, indent=1).encode()
            if not path.is_file() or path.read_bytes() != content:
                with exit_on_error():
                    stage(path, content).replace(path)
        return path.as_posix()

    def each(self, step: str, analyses: dict[str, dict[str, Any]]) -> str:
        """One file per named analysis; the path holds the wildcard `{name}`."""
        for name, values in analyses.items():
            self(f"{step}/{name}", **values)
        return f"{FOLDER}/{step}/{{name}}.json"
