"""Changes to the transcribed tables: audited corrections for every analysis, and a scenario's own edits."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from netgain.analyses.evidence.records import ROW_CELLS, STUDY_CELLS, Association, AuditEntry, blank_of, is_numeric
from netgain.errors import InputError, Problems, nearest
from netgain.tables.cells import BadCell, as_identifier, as_number, as_text, decimal_marks
from netgain.tables.table import Table

_ID = {"rows": "row_id", "studies": "study_id"}


class Correction(NamedTuple):
    """Replace one cell, provided that it holds `expected`. `place` names the correction in errors."""

    table: str
    id: str
    field: str
    expected: str
    value: str
    status: str
    reason: str
    place: str = "corrections"
    decimal: str = "."


def with_cells(table: Table, columns: Mapping[str, Sequence[Any]]) -> Table:
    """A copy of `table` in which those columns hold these cells."""
    stored = dict(table.stored)
    for column, cells in columns.items():
        distinct: dict[Any, int] = {}
        codes = [distinct.setdefault(cell, len(distinct)) for cell in cells]
        stored[column] = (list(distinct), np.array(codes, dtype=np.int64))
    return replace(table, stored=stored)


class _Draft:
    """The cells of one file while they are corrected."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.changed: dict[str, list[Any]] = {}
        self._decimal_mark = cache(table.decimal_mark)

    def apply(self, index: int, correction: Correction) -> str:
        """Make the correction, and return what the cell held."""
        field = correction.field
        expected = correction.expected
        if field not in self.table or field == _ID[correction.table]:
            hint = nearest(field, set(self.table.columns) - {field})
            raise InputError(f"{field!r} is not a column of {self.table.place} that can be corrected.{hint}")
        if field not in self.changed:
            distinct, codes = self.table.stored[field]
            self.changed[field] = [distinct[code] for code in codes]
        cells = self.changed[field]
        old = as_text(cells[index])
        if old != expected and not (
            decimal_marks(old)
            and decimal_marks(expected)
            and _number(cells[index], self._decimal_mark(field)) == _number(expected, correction.decimal)
        ):
            raise InputError(
                f"it expects {_quoted(expected)} but {self.table.place} has {_quoted(old)}. "
                "Check the paper, then update or remove the correction."
            )
        cells[index] = correction.value
        parser = (ROW_CELLS if correction.table == "rows" else STUDY_CELLS).get(field)
        if parser and correction.value:
            if is_numeric(parser):  # stored as a number, since the two files' decimal marks may differ
                cells[index] = _number(correction.value, correction.decimal)
            parser(cells[index])
        return old


def _number(cell: object, decimal: str) -> float:
    """The cell as a number; `decimal` settles one that reads two ways, such as 1,234."""
    marks = decimal_marks(cell)
    return as_number(cell, marks if len(marks) == 1 else decimal)


def _quoted(text: str) -> str:
    return repr(text) if text else "a blank"


def apply_corrections(
    tables: Mapping[str, Sequence[Table]], corrections: Sequence[Correction]
) -> tuple[dict[str, list[Table]], list[AuditEntry]]:
    """Apply, in order, the corrections whose status is `corrected`; the others are only listed.

    Parameters
    ----------
    tables
        The files of `rows` and of `studies`. They are not changed.

    Raises
    ------
    InputError
        With a line for each correction that has no reason, or that does not find exactly the cell it expects.
    """
    drafts = {name: [_Draft(table) for table in files] for name, files in tables.items()}
    places = defaultdict(list)
    for name, files in drafts.items():
        for draft in files:
            for index, key in enumerate(draft.table.parse(_ID[name], as_identifier)):
                places[name, key].append((draft, index))
    audit = []
    problems = Problems()
    for correction in corrections:
        table, key, field, old, value, status, reason, place, _ = correction
        try:
            if status == "corrected":
                found = places[table, key]
                if not reason:
                    raise InputError("it gives no reason. Say why the cell is wrong.")
                if len(found) != 1:
                    raise InputError(f"{len(found) or 'no'} {table} have that id. It must name exactly one.")
                draft, index = found[0]
                old = draft.apply(index, correction)
            audit.append(AuditEntry(table, key, status, field, old, value, reason))
        except (InputError, BadCell) as error:
            fault = f"its value {error}." if isinstance(error, BadCell) else error
            problems.lines.append(f"{place}, the correction of {field} in {key}: {fault}")
    problems.raise_any()
    return {name: [with_cells(d.table, d.changed) for d in files] for name, files in drafts.items()}, audit


def apply_edits(rows: Sequence[Association], edits: Sequence[Mapping[str, Any]], key: str) -> list[Association]:
    """A copy of `rows` after each `{where: {column: values}, column: new value}` in turn.

    `key` names the edits in errors. `where` may also use the user's own columns.
    """
    edited = list(rows)
    own = [name for name, _ in rows[0].others] if rows else []
    for number, edit in enumerate(edits):
        place = f"{key}[{number}]"
        chosen = list(range(len(edited)))
        for column, values in edit["where"].items():
            wanted = {_value(column, value, f"{place}.where", own) for value in values or [None]}
            held = [dict(row.others)[column] if column in own else getattr(row, column) for row in edited]
            if unknown := wanted.difference(held) if column in ("row_id", "study_id") else None:
                name = min(unknown)
                raise InputError(f"{place}.where names {name!r}, which is the {column} of no row.{nearest(name, held)}")
            chosen = [index for index in chosen if held[index] in wanted]
        if not chosen:
            raise InputError(f"{place}.where matches no row. Check its values against the corrected rows.")
        changes = {column: _value(column, value, place, ()) for column, value in edit.items() if column != "where"}
        if fixed := [column for column in ("row_id", "study_id", "duplicate_of") if column in changes]:
            raise InputError(f"{place} sets {fixed[0]}, which is the same in every scenario. Use a correction.")
        if changes.get("kind") == "":
            raise InputError(f"{place}.kind is blank. Write estimate, counts_2x3 or counts_2x2.")
        for index in chosen:
            edited[index] = edited[index]._replace(**changes)
    return edited


def _value(column: str, value: object, place: str, own: Sequence[str]) -> Any:
    if column in own:
        return as_text(value)
    if column not in ROW_CELLS:
        hint = nearest(column, [*ROW_CELLS, *own])
        raise InputError(f"{place} names {column!r}, which is not a column of the rows that it can use.{hint}")
    try:
        return ROW_CELLS[column](value) if as_text(value) else blank_of(ROW_CELLS[column])
    except BadCell as fault:
        raise InputError(f"{place}.{column}: the value {fault}.") from None
