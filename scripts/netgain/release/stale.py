"""Clears results/ and work/exact/ of what earlier runs wrote and the present config would not write."""

import csv
import json
import shutil
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from netgain.release.folders import EXACT, SHARED, STALE, in_folder

MANIFEST = f"{SHARED}/manifest.csv"
REPORT = (f"{SHARED}/report.html", f"{SHARED}/tables.xlsx")
_LEDGER = Path("work/declared.txt")
# Figures are in no manifest or provenance. Where the ledger does not have them, as in a study of version 0.1.0,
# they are known by these names in a folder of our tables.
_FIGURES = """
    attribution calibration cases coefficients convergence correlation correlations curve curves decision decision_curve
    decision_difference effects_odds_ratio effects_risk ensemble forest forest_net_benefit forest_relative_utility
    forest_sensitivity forest_specificity frontier gain heat_map lasso modifiers penalty polygenic prior_curves
    prisma_flow recovery risk_difference risk_histogram schemes targets trace traces weights yields
"""


def clear_stale(declared: Mapping[str, int]) -> list[str]:
    """Move to work/stale/ what must not look current once a run has started. A user's own files stay.

    That is the report, which the run makes again; files that the config no longer declares; and the files of an
    analysis that were released under another policy than the present one.

    Parameters
    ----------
    declared
        For each path under results/ that the config makes, the `min_cell` that applies to it.

    Returns
    -------
    The paths that were moved, other than the report's and the manifest's.
    """
    records = _provenance_records()
    unsafe = {
        Path(path).parent
        for path, record in records.items()
        if declared.get(path, 1) > 1 and record.get("min_cell") != declared[path]
    }
    stale = sorted(path for path in _written(records) if path not in declared or Path(path).parent in unsafe)
    moved = [path for path in stale if _retire(path)]
    retire_report()
    if any(path.endswith(".csv") for path in moved):
        _retire(MANIFEST)
    _LEDGER.write_text("\n".join(declared), encoding="utf-8")
    return moved


def retire_report() -> None:
    """Move the report and its workbook to work/stale/, so that a run that fails leaves none that looks current."""
    for path in REPORT:
        _retire(path)


def foreign_files(declared: Collection[str]) -> list[str]:
    """The files under results/ that are not `declared`: the user's own."""
    return sorted(_present() - {MANIFEST, *REPORT, *declared})


def _present() -> set[str]:
    return {path.as_posix() for path in Path(SHARED).rglob("[!.]*") if path.is_file()}


def _provenance_records() -> dict[str, dict[str, Any]]:
    records = {}
    for path in Path(SHARED).rglob("*provenance.json"):
        try:
            record = json.loads(path.read_bytes())
        except ValueError:
            continue
        if isinstance(record, dict) and {"step", "library", "outputs"} <= record.keys():
            # A folder that the user has copied or renamed is their own: its record names the old place.
            places = {Path(output).parent for output in record["outputs"]}
            if path.parent in places:
                records[path.as_posix()] = record
    return records


def _written(records: Mapping[str, Mapping[str, Any]]) -> set[str]:
    """The files now under results/ that some run of netgain wrote."""
    known = {*records, *(path for record in records.values() for path in record["outputs"]), *_in_manifest()}
    folders = {Path(path).parent for path in known}
    names = [f"{stem}.{kind}" for stem in _FIGURES.split() for kind in ("png", "svg", "pdf")]
    if _LEDGER.is_file():
        known.update(_LEDGER.read_text(encoding="utf-8").splitlines())
    else:
        known.update((folder / name).as_posix() for folder in folders for name in names)
    return known & _present()


def _in_manifest() -> Iterable[str]:
    if not Path(MANIFEST).is_file():
        return []
    with Path(MANIFEST).open(encoding="utf-8", errors="replace", newline="") as file:
        return [row.get("path") or "" for row in csv.DictReader(file)]


def _retire(path: str) -> bool:
    """Move both copies of a file, and remove the folders that this empties. Was the shared one there?"""
    found = Path(path).is_file()
    for folder, destination in ((SHARED, STALE), (EXACT, f"{STALE}/exact")):
        source = Path(in_folder(path, folder))
        if source.is_file():
            target = Path(in_folder(path, destination))
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(source, target)
            for parent in source.parents:
                if parent == Path(folder) or any(parent.iterdir()):
                    break
                parent.rmdir()
    return found
