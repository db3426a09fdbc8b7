"""What is missing, and what was imputed in its place."""

from collections.abc import Iterator, Mapping

import numpy as np
import pandas as pd

from netgain.core.arrays import Bools, Floats, Ints
from netgain.core.frames import Tables, stacked, with_first
from netgain.errors import listing
from netgain.imputation.completions import Completions
from netgain.imputation.gaps import Variable
from netgain.imputation.sets import Sets, means, tally
from netgain.limits import MAX_LEVELS
from netgain.tables.cells import as_text

COLUMNS = {
    "missing": ["column", "missing", "share", "method", "event_rate_missing", "event_rate_observed"],
    "missing_patterns": ["pattern", "rows"],
    "never_recorded": ["column", "by", "level", "rows"],
    "imputation": ["column", "level", "observed_mean", "imputed_mean", "observed_sd", "imputed_sd", "drift", "kind"],
    "imputation_summary": ["rows", "incomplete", "complete", "imputations", "iterations"],
}
COMPLETE = "complete"
DROPPED = "dropped"
_COMMONEST = 20
_FEWEST_ROWS_NAMED = 10
_BY_CHANCE = 0.001
_MOST_DRIFT = 4


def missing_tables(
    frame: pd.DataFrame, event: Floats, methods: Mapping[str, str], groups: pd.DataFrame, patient: Ints
) -> Tables:
    """`missing`, `missing_patterns` and `never_recorded`, of every row that was read.

    Parameters
    ----------
    frame
        The columns in use, the outcome's included.
    event
        1 or 0, and NaN where the outcome is not known.
    methods
        How each column's gaps were filled. Rows with any other gap were dropped.
    groups
        Columns, such as the hospital, in whose levels another may never have been recorded.
    """
    lost = frame.isna()
    lost = lost.loc[:, lost.any()]
    rows = [_missing(str(name), gaps.to_numpy(), event, methods.get(str(name), DROPPED)) for name, gaps in lost.items()]
    unrecorded = [row for by in groups for row in _never_recorded(lost, groups[by], patient)]
    return {
        "missing": pd.DataFrame(rows) if rows else pd.DataFrame(columns=COLUMNS["missing"]),
        "missing_patterns": _patterns(lost),
        "never_recorded": pd.DataFrame(unrecorded, columns=COLUMNS["never_recorded"]),
    }


def imputation_tables(completions: Completions, sets: Sets, incomplete: Bools) -> Tables:
    """`imputation`, which sets imputed beside observed values, and the one row of `imputation_summary`."""
    order = list(completions.data.columns)
    variables = sorted(sets.gaps.variables, key=lambda variable: order.index(variable.name))
    return {
        "imputation": stacked(_compared(variable, sets) for variable in variables),
        "imputation_summary": summary_table(completions, incomplete),
    }


def summary_table(completions: Completions, incomplete: Bools) -> pd.DataFrame:
    counts = [len(incomplete), incomplete.sum(), (~incomplete).sum(), completions.imputations, completions.iterations]
    return pd.DataFrame([counts], columns=COLUMNS["imputation_summary"])


def by_sample(found: Mapping[str, Tables]) -> Tables:
    """Every table of `COLUMNS`, with the samples one under another."""
    return {
        table: stacked(
            (with_first(own[table], "sample", name) for name, own in found.items() if table in own),
            ["sample", *columns],
        )
        for table, columns in COLUMNS.items()
    }


def gap_warnings(tables: Tables) -> Iterator[str]:
    """What one sample's tables show that an analyst must know."""
    if not tables:
        return
    missing = tables["missing"]
    imputed = missing[~missing["method"].isin([DROPPED, "copied", "not_needed"])]
    for (column, by), rows in tables["never_recorded"].groupby(["column", "by"], sort=False):
        fate = "Those rows were left out."
        if column in imputed["column"].array:
            fate = "There it is imputed from the other rows, on the assumption that it behaves alike."
        elif column not in missing["column"][missing["method"] == DROPPED].array:
            continue
        yield f"{column!r} was never recorded where {by!r} is {listing(map(repr, rows['level']), 12)}. {fate}"
    for column in imputed["column"][imputed["share"] > 0.5]:
        yield f"{column!r} is missing in over half the rows, so results rest heavily on its imputation."
    if "imputation" in tables:
        compared = tables["imputation"]
        for column in compared["column"][compared["drift"].abs() > _MOST_DRIFT].unique():
            yield f"The imputed values of {column!r} were still drifting. Raise impute.iterations."


def _missing(name: str, lost: Bools, event: Floats, method: str) -> dict[str, object]:
    row: dict[str, object] = {"column": name, "missing": lost.sum(), "share": lost.mean(), "method": method}
    sizes = []
    for side, where in (("missing", lost), ("observed", ~lost)):
        known = event[where & ~np.isnan(event)]
        row[f"event_rate_{side}"] = known.mean() if len(known) else np.nan
        row |= {f"_known_{side}": len(known), f"_events_{side}": known.sum()}
        sizes.append((known.sum(), len(known) - known.sum()))
    events, non_events = np.min(sizes, axis=0)
    return row | {"_rows": len(lost), "_patients": lost.sum(), "_events": events, "_non_events": non_events}


def _patterns(lost: pd.DataFrame) -> pd.DataFrame:
    """The commonest sets of columns that rows lack together."""
    if lost.columns.empty:
        return pd.DataFrame({"pattern": [COMPLETE], "rows": [len(lost)]})
    packed = np.ascontiguousarray(np.packbits(lost.to_numpy(), axis=1))
    _, first, counts = np.unique(packed.view(f"V{packed.shape[1]}").ravel(), return_index=True, return_counts=True)
    commonest = np.argsort(-counts, kind="stable")[:_COMMONEST]
    names = [" + ".join(lost.columns[lost.iloc[row].to_numpy()]) or COMPLETE for row in first[commonest]]
    return pd.DataFrame({"pattern": names, "rows": counts[commonest]})


def _never_recorded(lost: pd.DataFrame, values: pd.Series, patient: Ints) -> Iterator[tuple[object, ...]]:
    """A level is named only if so many patients would hardly all lack the column by chance."""
    if lost.columns.empty:
        return
    code, levels = pd.factorize(values, sort=True)
    if not 2 <= len(levels) <= MAX_LEVELS:
        return
    known = code >= 0
    sizes = np.bincount(code[known])
    patients = pd.Series(patient[known]).groupby(code[known]).nunique().to_numpy()
    for name, is_gap in lost.items():
        gaps = np.bincount(code[known], is_gap.to_numpy()[known])
        share_elsewhere = (gaps.sum() - gaps + 0.5) / (sizes.sum() - sizes + 1)
        is_unlikely = patients * np.log(share_elsewhere) < np.log(_BY_CHANCE / len(levels))
        for level in np.flatnonzero((gaps == sizes) & (sizes >= _FEWEST_ROWS_NAMED) & is_unlikely):
            yield name, values.name, as_text(levels[int(level)]), sizes[level]


def _compared(variable: Variable, sets: Sets) -> pd.DataFrame:
    """A row for a number, or for each level. `drift` is the chains' mean move since halfway, over its error."""
    imputed = sum((tally(variable, state) for state in sets.states), np.zeros(len(variable.values)))
    moved = sets.moved[variable.name]
    error = moved.std(axis=0, ddof=1) / np.sqrt(len(sets))
    kind = "factor" if variable.is_factor else "yes_no" if set(variable.values) <= {0, 1} else "number"
    table = {
        "column": variable.name,
        "level": list(map(as_text, variable.values)) if variable.is_factor else None,
        "drift": np.divide(moved.mean(axis=0), error, out=np.zeros(len(error)), where=error > 1e-12),
        "kind": kind,
    }
    for side, counts in (("observed", variable.seen), ("imputed", imputed)):
        mean = means(variable, counts)
        variance = np.cov(variable.values, fweights=counts.astype(int)) if kind == "number" else mean * (1 - mean)
        table[f"{side}_mean"] = mean
        table[f"{side}_sd"] = np.sqrt(variance)

    observed = variable.seen.sum()
    with_level = np.nan if kind == "number" else (means(variable, variable.seen) * observed).round()
    smallest = np.fmin(np.fmin(with_level, observed - with_level), min(observed, len(variable.gaps)))
    counted = {"_with_level": with_level, "_observed": observed, "_patients": smallest}
    return pd.DataFrame(table)[COLUMNS["imputation"]].assign(**counted)
