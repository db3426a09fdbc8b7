"""What each column of a result table is. A section's `release.py` holds `TABLES`, a `Declaration` for each file name.

A table may carry columns for the policy alone. Their names start with an underscore, and they are in neither copy.
These need no declaring:

`_patients`, `_events`, `_non_events`
    The size of the group that the row describes: a level, site, stratum or subgroup, or else the whole sample.
    With too few patients the row keeps only its labels. With too few events or non-events it also keeps its
    `counts` and `descriptives`. An empty cell sets no limit.
`_named`
    In a curve, whether the user named the row's threshold.
`_shared`
    Beside `notes`, the wording to share where the exact one tells too much. An empty text drops the row.

Others, such as the `_tp` and `_fp` behind a net benefit, are declared like any column.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from importlib import import_module
from pathlib import PurePosixPath
from typing import Any

import pandas as pd

GROUP_COLUMNS = ("_patients", "_events", "_non_events")
_STANDARD = (*GROUP_COLUMNS, "_named", "_shared", "_risk_error")
NUMBERS = ("counts", "events", "estimates", "descriptives")
_KINDS = ("labels", *NUMBERS, "p_values", "coefficients", "findings", "notes", "withheld")


class UndeclaredError(Exception):
    """A table or column that no declaration covers. It is a fault of the code, and its text holds no data."""


@dataclass(frozen=True, kw_only=True)
class Declaration:
    """The columns of one table, by kind. Each kind lists names or patterns (`*_mcse`), separated by spaces.

    A name wins over a pattern, and a longer pattern over a shorter one.

    Attributes
    ----------
    labels
        What does not depend on patients: names, settings, thresholds, published figures. Never changed.
    counts
        Numbers of rows or patients. Rounded; blank from 1 to `min_cell` - 1.
    events
        Numbers of events or non-events. Rounded; blank under `min_cell`, zero included.
    estimates
        Other numbers that depend on outcomes. Three significant digits.
    descriptives
        Other numbers that depend on patients but not on their outcomes. Three significant digits.
    p_values
        Estimates that sentences compare with a level. They are rounded down, so that both copies say the same.
    coefficients
        The coefficients and knots of an equation. They get the fewest digits that keep each risk within 0.002, for
        which the column `_risk_error` holds a function from a number of digits to the largest change in a risk.
    findings
        Verdicts and flags, decided on the exact figures. Unchanged, unless the row's group is small.
    notes
        Sentences. Unchanged, unless the column `_shared` has another wording. One about a small group is dropped.
    withheld
        Always blank: extremes, and numbers of failed resamples.
    by, count_rows, event_rows
        For a long table: in the rows whose label `by` is one of `count_rows`, the numbers are counts, and in
        those of `event_rows` they are events.
    curve
        The column of thresholds, if the table is a curve. It is thinned to an even grid and the `_named` rows.
    prepare
        For what the kinds cannot say: takes the exact table and `min_cell`, and returns the table to release.
    derive
        Takes the table with its counts rounded but not yet blanked, and returns the columns that must follow from
        those: shares, rates and apparent net benefit. Each is also declared as an estimate or a descriptive.
    """

    labels: str = ""
    counts: str = ""
    events: str = ""
    estimates: str = ""
    descriptives: str = ""
    p_values: str = ""
    coefficients: str = ""
    findings: str = ""
    notes: str = ""
    withheld: str = ""
    by: str | None = None
    count_rows: str = ""
    event_rows: str = ""
    curve: str | None = None
    prepare: Callable[[pd.DataFrame, int], pd.DataFrame] | None = None
    derive: Callable[[pd.DataFrame], Mapping[str, pd.Series]] | None = None

    @cache  # noqa: B019 - declarations live as long as their modules
    def kind(self, column: str) -> str:
        """The name of the attribute that covers `column`."""
        if column in GROUP_COLUMNS:
            return "counts"
        if column in _STANDARD:
            return "labels"
        # Most patterns are plain names, for each of which `fnmatchcase` would compile a regular expression.
        matches = [
            (pattern == column, len(pattern), kind)
            for kind in _KINDS
            for pattern in getattr(self, kind).split()
            if (pattern == column if pattern.isidentifier() else fnmatchcase(column, pattern))
        ]
        if not matches:
            raise UndeclaredError(f"the column {column!r} is not declared in its section's release.py")
        return max(matches)[2]

    def with_numbers_as(self, kind: str) -> "Declaration":
        """The declaration of rows whose numbers are all "counts" or all "events"."""
        numbers = " ".join(getattr(self, own) for own in NUMBERS)
        kinds: dict[str, Any] = dict.fromkeys(NUMBERS, "") | {kind: numbers}
        return replace(self, derive=None, **kinds)

    def shows(self, column: str) -> bool:
        """False for the policy's own columns. A user's column may start with an underscore, and is shown."""
        declared_as = getattr(self, self.kind(column)).split()
        return not (column in _STANDARD or (column.startswith("_") and column in declared_as))

    def visible(self, frame: pd.DataFrame) -> pd.DataFrame:
        shown = list(map(self.shows, frame.columns.tolist()))
        return frame if all(shown) else frame.loc[:, shown]


# A table of published figures, or of anything else that no patient of the study enters.
PUBLIC = Declaration(labels="*")


def declared(path: str) -> Declaration:
    """The declaration of the table at `path`, which is results/<section>/[<name>/]<table>.csv."""
    file = PurePosixPath(path)
    tables = import_module(f"netgain.analyses.{file.parts[1]}.release").TABLES
    if table := tables.get(file.stem, tables.get("*")):
        return table
    raise UndeclaredError(f"{path} is not declared in its section's release.py")
