"""The settings that are meta-analysed: their counts, labels and reported values, from a user's table."""

from collections.abc import Mapping, Sequence
from dataclasses import astuple, dataclass, field, replace

import numpy as np
import pandas as pd

from netgain.analyses.meta.names import COUNTS
from netgain.analyses.meta.settings_typed import MetaSettings
from netgain.core.arrays import Bools, Floats, Ints
from netgain.errors import InputError, Problems, listing, warn
from netgain.tables.table import Reader, Table

MAX_STUDIES = 1_000
MAX_COUNT = 100_000_000
_NO_COINCIDENCE = 50  # patients; smaller studies may have the same four counts by chance


@dataclass(frozen=True)
class Studies:
    """One entry per setting: a study, a centre or a year.

    Attributes
    ----------
    counts
        Whole `tp`, `tn`, `n_event` and `n_nonevent`; for a cohort, also the `site` as it holds it. Never published.
    labels
        Columns of text that name each setting.
    reported
        By metric, the (3, studies) estimates and limits that the sources gave; NaN where they gave none.
    notes
        Facts about the input for the report.
    patients
        For a cohort, the `_patients` of each setting, and how many have `_events` and `_non_events`.
    """

    counts: pd.DataFrame
    labels: pd.DataFrame
    reported: dict[str, Floats] = field(default_factory=dict)
    notes: Mapping[str, object] = field(default_factory=dict)
    patients: pd.DataFrame | None = None

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def successes(self) -> Ints:
        """(3, studies) events, true positives and true negatives."""
        return self.counts[["n_event", "tp", "tn"]].to_numpy().T

    @property
    def trials(self) -> Ints:
        """(3, studies) what the successes are out of."""
        events, non_events = self.counts[["n_event", "n_nonevent"]].to_numpy().T
        return np.array([events + non_events, events, non_events])

    @property
    def cells(self) -> Floats:
        """(4, studies) true positives, false positives, events and non-events."""
        tp, tn, events, non_events = self.counts[list(COUNTS)].to_numpy(dtype=float).T
        return np.array([tp, non_events - tn, events, non_events])

    def of_all(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table about all the settings together, with the size that decides whether it may be shared."""
        return table if self.patients is None else table.assign(**self.patients.sum())

    def of_each(self, table: pd.DataFrame) -> pd.DataFrame:
        """A table by `row`, with each setting's labels and the counts that decide what may be shared of it."""
        counts = pd.DataFrame(self.cells.T, columns=["_tp", "_fp", "_event_count", "_non_event_count"])
        if self.patients is not None:
            counts = counts.join(self.patients)
        return with_labels(table.join(counts.set_axis(counts.index + 1), on="row"), self.labels)


def with_labels(table: pd.DataFrame, labels: pd.DataFrame) -> pd.DataFrame:
    """`table` with, after its `row` (from 1), the joined `labels` and then the columns that they come from."""
    named = labels.rename(columns=lambda name: f"label_{name}" if name in (*table, "labels") else name)
    named.insert(0, "labels", [", ".join(filter(None, parts)) for parts in labels.to_numpy()])
    table = table.reset_index(drop=True)
    cut = list(table.columns).index("row") + 1
    named = named.iloc[table["row"].to_numpy(dtype=int) - 1].reset_index(drop=True)
    return pd.concat([table.iloc[:, :cut], named, table.iloc[:, cut:]], axis=1)


class _StudyTable(Table):
    """Errors give the row as a spreadsheet numbers it, so they add the number that the results use."""

    def error(self, column: str, where: Bools, problem: str) -> InputError:
        # An empty count would be refused next, so that advice of the parser's does not hold here.
        problem = problem.removesuffix(", or leave it empty")
        rows = np.flatnonzero(where) + 1
        return super().error(column, where, f"{problem} (row{'s' * (len(rows) > 1)} {listing(rows)} of the studies)")


def read_studies(settings: MetaSettings, read: Reader) -> Studies:
    """Read and check the table of one analysis. Counts are rounded, half to even, before they are checked."""
    assert settings.data
    columns = settings.columns
    labels = settings.labels
    sources = {metric: astuple(reported) for metric, reported in settings.forest.reported.items()}
    wanted = [*columns.values(), *(labels or []), *(name for names in sources.values() for name in names if name)]
    table = _StudyTable(**vars(read(settings.data, wanted, others=not labels)))
    if not 2 <= len(table) <= MAX_STUDIES:
        raise InputError(
            f"{table.place} has {len(table):,} row{'s' * (len(table) != 1)} of counts; a meta-analysis needs at least "
            f"2 and takes at most {MAX_STUDIES:,}. Give one row per study or centre."
        )
    problems = Problems()
    given = {}
    reported = {}
    for count in COUNTS:
        with problems.noted():
            given[count] = _count(table, columns[count])
    counts = pd.DataFrame(given).round().astype(np.int64)
    for part, whole in (("tp", "n_event"), ("tn", "n_nonevent")):
        if part in counts and whole in counts:
            with problems.noted():
                possible = (counts[part] <= counts[whole]).to_numpy()
                table.require(columns[part], possible, f"is greater than {columns[whole]!r}. Mend one of them")
    if "n_event" in counts and "n_nonevent" in counts:
        with problems.noted():
            filled = (counts["n_event"] + counts["n_nonevent"] > 0).to_numpy()
            problem = f"is 0 and so is {columns['n_nonevent']!r}, so the study is empty. Mend or remove it"
            table.require(columns["n_event"], filled, problem)
    percentages = []
    for metric, source in sources.items():
        with problems.noted():
            reported[metric], scaled = _reported(table, metric, source)
            percentages += [metric] * scaled
    problems.raise_any()
    problem = "is the sum of the other rows, as are the other three counts. Remove this row of totals"
    table.require(columns["n_event"], ~_totals(pd.DataFrame(given).to_numpy()), problem)
    names = _labels(table, labels, columns)
    notes = {
        "counts_rounded": int((np.abs(pd.DataFrame(given) - counts) > 1e-9).sum(axis=None)),
        "reported_as_percentages": " and ".join(percentages),
        "listed_twice": _listed_twice(counts, names),
    }
    if twins := notes["listed_twice"]:
        warn(
            f"{table.place}: studies {twins} have the same four counts. If that is one study listed twice, remove the "
            "repeat: as it is, it counts twice."
        )
    return Studies(counts, names, reported, notes)


def _listed_twice(counts: pd.DataFrame, labels: pd.DataFrame) -> str:
    """The rows, from 1, that repeat each other: "2 and 7". One cohort may be published under two names."""
    is_small = counts["n_event"] + counts["n_nonevent"] < _NO_COINCIDENCE
    name = labels.agg(" ".join, axis=1).str.casefold().where(is_small, "")
    groups = counts.assign(name=name).groupby([*COUNTS, "name"], sort=False).indices.values()
    return "; ".join(listing(np.add(rows, 1)) for rows in groups if len(rows) > 1)


def _count(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    table.require(column, ~np.isnan(values), "is missing. Every study needs all four counts")
    table.require(column, np.rint(values) >= 0, "is negative. Give a count")
    table.require(column, values <= MAX_COUNT, f"is above the limit of {MAX_COUNT:,}. Give a count")
    return values


def _totals(counts: Floats) -> Bools:
    """A row that adds up the others would count every patient twice. Among multiples of one row it is chance."""
    others = counts.sum(axis=0) - counts
    return (np.abs(counts - others) < 0.501).all(axis=1) & (np.linalg.matrix_rank(counts) > 1)


def _reported(table: Table, metric: str, names: Sequence[str | None]) -> tuple[Floats, bool]:
    """The estimate and limits on the metric's own scale, and whether they were percentages."""
    values = np.array([table.numbers(name) if name else np.full(len(table), np.nan) for name in names])
    share = metric in ("sensitivity", "specificity")
    scaled = share and bool((values > 1).any())
    values /= 100 if scaled else 1
    for name, column in zip(names, values, strict=True):
        if name and share:
            table.require(name, ~((column < 0) | (column > 1)), f"is no {metric}. Give 0 to 1, or a percentage")
    if names[1] and names[2]:
        table.require(names[1], ~(values[1] > values[2]), f"is above the upper limit in {names[2]!r}. Mend one of them")
    return values, scaled


def _labels(table: Table, labels: Sequence[str] | None, columns: Mapping[str, str]) -> pd.DataFrame:
    if not labels:
        first = min(table.positions, key=table.positions.__getitem__)
        if first in columns.values():
            return pd.DataFrame({"study": [f"Study {row + 1}" for row in range(len(table))]})
        labels = [first]
    # NA is a country, not a missing label.
    verbatim = replace(table, missing=())
    return pd.DataFrame({name: verbatim.text(name) for name in labels})
