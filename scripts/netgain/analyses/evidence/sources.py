"""The section's input tables: read, checked, corrected and rid of duplicates."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from netgain.analyses.evidence.corrections import Correction, apply_corrections, with_cells
from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.prisma import check_flow
from netgain.analyses.evidence.records import (
    ROW_CELLS,
    STUDY_CELLS,
    Association,
    AuditEntry,
    Parser,
    Study,
    as_allele,
    as_count,
    as_frequency,
    as_rsid,
    column_values,
    one_of,
)
from netgain.errors import InputError, Problems, listing, nearest
from netgain.tables.cells import as_identifier, as_number, as_text
from netgain.tables.table import Reader, Table

MAX_ASSOCIATIONS = 50_000
GROUP_COUNTS = ("group_cases", "group_controls", "other_cases", "other_controls")

# For each side table, the columns that every line must fill and those that may be blank or absent.
_LAYOUTS: dict[str, tuple[dict[str, Parser], dict[str, Parser]]] = {
    "haplotypes": (
        {"block": as_text, "population": as_text, "snps": as_text, "haplotype": as_allele, "count": as_count},
        {},
    ),
    "allele_frequencies": (
        {"rsid": as_rsid, "population": as_text, "allele": as_allele, "frequency": as_number},
        {},
    ),
    "strand": (
        {"study_id": as_identifier, "rsid": as_rsid, "grade": one_of(*"ABCD")},
        {
            "labelled_allele": as_allele,
            "n_labelled": as_count,
            "n_alleles": as_count,
            "forward_frequency": as_frequency,
        },
    ),
    "printed_checks": (
        {"check_id": as_identifier, **dict.fromkeys(GROUP_COUNTS, as_count), "printed_or": as_number},
        {},
    ),
    "linkage": (
        {"block": as_text, "population": as_text, "haplotype": as_allele, "rsid": as_rsid, "allele": as_allele}
        | {"count": as_count},
        {},
    ),
    "prisma": (
        {"phase": as_text, "kind": one_of("source", "stage", "removed"), "label": as_text, "n": as_count},
        {},
    ),
}
_KEYS = {
    "haplotypes": ["block", "population", "haplotype"],
    "allele_frequencies": ["rsid", "population", "allele"],
    "strand": ["study_id", "rsid"],
    "printed_checks": ["check_id"],
    "linkage": ["block", "population", "haplotype", "rsid", "allele"],
}
_ECHOED = ("strand", "linkage")


@dataclass(frozen=True)
class Sources:
    """The corrected studies and associations, and the side tables by their config keys (empty if not given)."""

    studies: dict[str, Study]
    rows: list[Association]
    tables: dict[str, pd.DataFrame]
    audit: list[AuditEntry]


def load_sources(settings: EvidenceSettings, read: Reader) -> Sources:
    """Read every file that the `evidence` settings name; an `InputError` lists the faults of all of them."""

    def opened(path: str, columns: Sequence[str] = (), **options: Any) -> Table:
        return replace(read(path, columns, **options), missing=("",))

    problems = Problems()
    tables = {}
    with problems.noted():
        studies, rows, audit = _associations(settings, opened)
    for name in _LAYOUTS:
        with problems.noted():
            tables[name] = _side_table(name, getattr(settings, name), opened)
    problems.raise_any()
    if unknown := sorted(set(tables["strand"]["study_id"]) - set(studies)):
        raise InputError(
            f"evidence.strand grades {listing(map(repr, unknown))}, which the studies table lacks. Add it."
        )
    check_flow(tables["prisma"])
    return Sources(studies, rows, tables, audit)


def _associations(
    settings: EvidenceSettings, read: Reader
) -> tuple[dict[str, Study], list[Association], list[AuditEntry]]:
    files = {
        "studies": [_own_table(read, settings.studies, ["study_id"], [*STUDY_CELLS, "n_cases", "n_controls"])],
        "rows": [_own_table(read, path, ["study_id", "rsid"], list(ROW_CELLS)) for path in settings.rows],
    }
    first = files["rows"][0]
    for table in files["rows"]:
        if odd := sorted(set(table.columns) ^ set(first.columns)):
            raise InputError(f"{table.place} and {first.place} differ in the columns {listing(odd)}. Make them agree.")
    if (total := sum(map(len, files["rows"]))) > MAX_ASSOCIATIONS:
        raise InputError(f"evidence.rows has {total:,} rows; the limit is {MAX_ASSOCIATIONS:,}. Split the review.")
    if "row_id" not in first:
        files["rows"] = list(_numbered(files["rows"]))
    files, audit = apply_corrections(files, _corrections(settings.corrections, read))

    (listed,) = files["studies"]
    studies = {study.study_id: study for study in _studies(listed)}
    if "genotype_source" not in listed and "genotype_source" not in first:
        studies = {key: study._replace(genotype_source="recipient") for key, study in studies.items()}
    rows: dict[str, Association] = {}
    for table in files["rows"]:
        own = _rows(table)
        known = np.array([row.study_id in studies for row in own], dtype=bool)
        table.require("study_id", known, f"is not a study of {listed.place}. Add the study there")
        fresh = np.array([rows.setdefault(row.row_id, row) is row for row in own], dtype=bool)
        table.require("row_id", fresh, "is the id of an earlier row. Give each row its own")
    audit += [
        AuditEntry("rows", row.row_id, "duplicate", "duplicate_of", reason=f"duplicate of {row.duplicate_of}")
        for row in rows.values()
        if row.duplicate_of
    ]
    audit += [*_misspelt("studies", listed, STUDY_CELLS), *_misspelt("rows", first, ROW_CELLS)]
    return studies, [row for row in rows.values() if not row.duplicate_of], audit


def _own_table(read: Reader, path: str, needed: list[str], known: list[str]) -> Table:
    return read(path, needed, optional=[name for name in known if name not in needed], others=True)


def _misspelt(name: str, table: Table, known: Mapping[str, Parser]) -> Iterator[AuditEntry]:
    """Columns that look like one of ours which is absent, and whose default would apply unnoticed."""
    absent = [column for column in known if column not in table and column != "note"]
    for column in table.columns:
        if column not in known and (hint := nearest(column, absent)):
            yield AuditEntry(name, "", "unused_column", column, reason=f"{table.place}: {column!r} is not used.{hint}")


def _numbered(files: Sequence[Table]) -> Iterator[Table]:
    """Ids for rows that have none: the study's, and a running number."""
    seen: Counter[str] = Counter()
    for table in files:
        ids = []
        for study in column_values(table, "study_id", as_identifier, needed=True):
            seen[study] += 1
            ids.append(f"{study}_{seen[study]:02}")
        yield with_cells(table, {"row_id": ids})


def _columns(table: Table, parsers: Mapping[str, Parser], needed: Sequence[str]) -> dict[str, list[Any]]:
    problems = Problems()
    columns = {}
    for name in table.columns:
        if name in parsers:
            with problems.noted():
                columns[name] = column_values(table, name, parsers[name], needed=name in needed)
    problems.raise_any()
    return columns


def _records(columns: Mapping[str, list[Any]]) -> list[dict[str, Any]]:
    return [dict(zip(columns, cells, strict=True)) for cells in zip(*columns.values(), strict=True)]


def _studies(table: Table) -> list[Study]:
    columns = _columns(table, STUDY_CELLS, ["study_id"])
    fresh = ~pd.Index(table.identifiers("study_id")).duplicated()
    table.require("study_id", fresh, "is the id of an earlier study. List each study once")
    return [Study(**cells | {"label": cells.get("label") or cells["study_id"]}) for cells in _records(columns)]


def _rows(table: Table) -> list[Association]:
    columns = _columns(table, ROW_CELLS, ["row_id", "study_id", "kind"])
    if "subgroup" not in table and "whole_cohort" not in table:
        columns["whole_cohort"] = [True] * len(table)
    if others := {name: column_values(table, name, as_text) for name in table.columns if name not in ROW_CELLS}:
        columns["others"] = [tuple(cells.items()) for cells in _records(others)]
    rows = [Association(**cells) for cells in _records(columns)]
    return rows if "kind" in table else [row._replace(kind=_evident_kind(row)) for row in rows]


def _evident_kind(row: Association) -> str:
    if row.estimate is not None or row.cases_2 is None:
        return "estimate"
    return "counts_2x3" if row.cases_rest is None else "counts_2x2"


def _corrections(path: str | None, read: Reader) -> list[Correction]:
    if path is None:
        return []
    parsers: dict[str, Parser] = dict.fromkeys(("field", "expected", "value", "reason"), as_text)
    parsers |= {"table": one_of("rows", "studies"), "id": as_identifier}
    parsers |= {"status": one_of("corrected", "needs_decision")}
    table = read(path, list(parsers), empty=True)
    lines = _records(_columns(table, parsers, ["table", "id", "field", "status"]))
    # Both columns are evidence of the file's decimal mark.
    figures = [line[name] for line in lines for name in ("expected", "value")]
    decimal = replace(with_cells(table, {"value": figures}), rows=table.rows.repeat(2)).decimal_mark("value")
    return [
        Correction(**line, place=f"{table.place}, row {number}", decimal=decimal)
        for line, number in zip(lines, table.rows, strict=True)
    ]


def _side_table(name: str, path: str | None, read: Reader) -> pd.DataFrame:
    needed, optional = _LAYOUTS[name]
    parsers = needed | optional
    if path is None:
        return pd.DataFrame(columns=list(parsers))
    table = read(path, list(needed), optional=list(optional), others=name in _ECHOED, empty=True)
    columns = _columns(table, dict.fromkeys(table.columns, as_text) | parsers, list(needed))
    frame = pd.DataFrame(columns | {column: [None] * len(table) for column in optional if column not in table})
    if keys := _KEYS.get(name):
        table.require(keys[-1], ~frame.duplicated(keys).to_numpy(), f"repeats an earlier {listing(keys)}. Keep one")
    if name == "allele_frequencies":
        table.require("frequency", frame["frequency"].to_numpy() >= 0, "is negative. Mend it")
    elif name == "printed_checks":
        table.require("printed_or", frame["printed_or"].to_numpy() > 0, "is not above 0. Give the odds ratio")
    elif name == "strand":
        excess = frame["n_labelled"].astype(float) > frame["n_alleles"].astype(float)
        table.require("n_labelled", ~excess.to_numpy(), "is more than n_alleles. Mend one of them")
    return frame
