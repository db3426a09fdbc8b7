"""The list of result tables, each checked against the provenance of the step that wrote it."""

import json
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from netgain.errors import InputError
from netgain.files import sha256

COLUMNS = ["path", "step", "rows", "columns", "bytes", "sha256", "synthetic"]
_OWN = ("results/manifest.csv", "results/report.html", "results/tables.xlsx")


def provenance_records(files: Iterable[str]) -> list[dict[str, Any]]:
    return [json.loads(Path(path).read_bytes()) for path in files if path.endswith("provenance.json")]


def manifest(sections: Iterable[Mapping[str, Any]]) -> pd.DataFrame:
    """One row per declared CSV, sorted by path. A table that changed since its step wrote it is an error."""
    rows, problems = [], []
    for section in sections:
        records = provenance_records(section["files"])
        written = {path: (record["step"], file) for record in records for path, file in record["outputs"].items()}
        for path in section["files"]:
            if path.endswith(".csv"):
                step, file = written[path]
                if sha256(path) != file["sha256"]:
                    problems.append(
                        f"{path} was edited or restored after it was computed. Run again with `--forcerun {step}`."
                    )
                size = Path(path).stat().st_size
                rows.append([path, step, file["rows"], file["columns"], size, file["sha256"], section["synthetic"]])
    if problems:
        raise InputError("\n".join(problems))
    return pd.DataFrame(sorted(rows), columns=COLUMNS)


def leftovers(sections: Iterable[Mapping[str, Any]]) -> list[str]:
    """Files under results/ that no analysis of this config makes."""
    declared = {*_OWN, *(path for section in sections for path in section["files"])}
    found = (path for path in Path("results").rglob("[!.]*") if path.is_file())
    return sorted(path.as_posix() for path in found if path.as_posix() not in declared)
