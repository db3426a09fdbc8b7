"""From a long table to one panel per stratum: limits applied, and whatever is left out counted."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import astuple, dataclass, replace

import numpy as np
import pandas as pd

from netgain.analyses.kinetics.names import MAX_BIOMARKERS, MAX_CURVES, MAX_STRATA
from netgain.analyses.kinetics.panel import EXACT, LEFT, RIGHT, Panel
from netgain.analyses.kinetics.settings_typed import ByBiomarker, MeasurementSettings
from netgain.core.arrays import Floats, Ints
from netgain.errors import InputError, Problems, listing, nearest
from netgain.tables.cells import without_ratio
from netgain.tables.table import Reader, Table

_BOUND = re.compile(r"\s*(?:(?P<below>[<≤])|[>≥])=?\s*(?=\S)")
_UNSTRATIFIED = "all"
_FEW_SUBJECTS = 5


@dataclass(frozen=True)
class Note:
    """A sentence for the user. If it holds a count, `shared` is its wording without.

    `subjects` is the size of the group that it describes, if it describes one.
    """

    text: str
    shared: str | None = None
    subjects: int | None = None


@dataclass(frozen=True)
class Measurements:
    """`summary` is data_summary.csv, and `notes` are sentences for the user on what was assumed."""

    panels: list[Panel]
    summary: pd.DataFrame
    notes: list[Note]

    @property
    def biomarkers(self) -> list[str]:
        return sorted(set(self.summary["biomarker"]))


def open_table(settings: MeasurementSettings, read: Reader) -> Table:
    assert settings.data
    return read(settings.data, [*astuple(settings.columns), *filter(None, [settings.stratify_by])])


def measurements(table: Table, settings: MeasurementSettings, *, key: str) -> tuple[Measurements, pd.DataFrame]:
    """Check the table and split it by stratum. The result does not depend on the order of the rows.

    Parameters
    ----------
    key
        The analysis's place in the config, for messages.

    Returns
    -------
    The measurements, which hold no id; and the `stratum`, `subject` id and `row` number of each row that is fitted,
    sorted by id.
    """
    rows = _rows(table, settings)
    rows["kept"] = rows[["stratum", "time_days", "value"]].notna().all(axis=1)
    if not rows["kept"].any():
        raise InputError(f"{table.place} has no row with a time, a value and a stratum. Check {key}.columns.")
    notes = list(_apply_limits(rows, settings, key))
    _check_groups(rows, table, settings)
    if dropped := int((~rows["kept"]).sum()):
        text = "Rows left out for an empty time, value or stratum"
        notes.append(Note(f"{text}: {dropped:,}.", f"{text} are counted in the table of measurements."))
    kept = rows[rows["kept"]].sort_values(["subject", "biomarker", "time_days", "value", "side"])
    panels = [_panel(str(stratum), part) for stratum, part in kept.groupby("stratum")]
    notes += _rare_biomarkers(panels)
    subject_rows = kept[["stratum", "subject", "row"]].sort_values(["stratum", "subject", "row"], ignore_index=True)
    return Measurements(panels, _summary(rows), notes), subject_rows


def unknown_biomarkers(setting: ByBiomarker | None, biomarkers: list[str], key: str) -> Iterator[str]:
    """One line for each label of a per-biomarker setting that the data lack."""
    for label in setting if isinstance(setting, Mapping) else ():
        if label not in biomarkers:
            hint = nearest(label, biomarkers) or f" They are {listing(biomarkers)}."
            yield f"{key} names {label!r}, which is not a biomarker of the data.{hint}"


def _rows(table: Table, settings: MeasurementSettings) -> pd.DataFrame:
    columns = settings.columns
    problems = Problems()
    found: dict[str, np.ndarray | str] = {}
    unlabelled = "is empty. Fill it in, or remove the row"
    with problems.noted():
        found["subject"] = table.identifiers(columns.subject)
        table.require(columns.subject, table.present(columns.subject), unlabelled)
    with problems.noted():
        verbatim = replace(table, missing=("",))  # NA is an influenza antigen
        found["biomarker"] = verbatim.labels(columns.biomarker)
        table.require(columns.biomarker, verbatim.present(columns.biomarker), unlabelled)
    with problems.noted():
        days = table.numbers(columns.time)
        table.require(columns.time, ~(days < 0), "is negative. Count days from the start of the rise")
        found["time_days"] = days
    with problems.noted():
        found["value"], found["side"] = _values(table, columns.value)
    with problems.noted():
        found["stratum"] = table.labels(settings.stratify_by) if settings.stratify_by else _UNSTRATIFIED
    problems.raise_any()
    rows = pd.DataFrame(found | {"row": table.rows})
    for role, column, most in (
        ("biomarker", columns.biomarker, MAX_BIOMARKERS),
        ("stratum", settings.stratify_by, MAX_STRATA),
    ):
        if (count := rows[role].nunique()) > most:
            raise InputError(
                f"{table.place}, column {column!r} has {count:,} labels and the limit is {most}. "
                "Check that it is the right column, or split the analysis."
            )
    return rows


def _values(table: Table, column: str) -> tuple[Floats, Ints]:
    """The numbers, and the side of those written like <0.5 or >2560. A titre of 1:160 is 160."""
    cells, codes = table.stored[column]
    bare = []
    sides = []
    for cell in cells:
        bound = _BOUND.match(cell) if isinstance(cell, str) else None
        bare.append(without_ratio(cell[bound.end() :] if bound else cell))
        sides.append((LEFT if bound["below"] else RIGHT) if bound else EXACT)
    side = np.array(sides, dtype=int)[codes]
    values = replace(table, stored=table.stored | {column: (bare, codes)}).numbers(column)
    table.require(column, (side == EXACT) | (values > 0), "is a limit that is not above 0. Write the assay's limit")
    return values, side


def _limit_of_rows(biomarker: pd.Series, limit: ByBiomarker | None, key: str) -> pd.Series:
    """NaN where a row's biomarker has none."""
    labels = sorted(set(biomarker))
    if unknown := list(unknown_biomarkers(limit, labels, key)):
        raise InputError("\n".join(unknown))
    return biomarker.map(limit if isinstance(limit, Mapping) else dict.fromkeys(labels, limit)).astype(float)


def _apply_limits(rows: pd.DataFrame, settings: MeasurementSettings, key: str) -> Iterator[Note]:
    """Put limits in place of the values beyond them, and yield a note where a limit had to be assumed."""
    lower = _limit_of_rows(rows["biomarker"], settings.lower_limit, f"{key}.lower_limit")
    upper = _limit_of_rows(rows["biomarker"], settings.upper_limit, f"{key}.upper_limit")
    value = rows["value"]
    plain = rows["kept"] & (rows["side"] == EXACT)
    smallest = value.where(rows["kept"] & (value > 0)).groupby(rows["biomarker"]).transform("min")
    assumed = plain & lower.isna() & (value <= 0)
    below = (plain & (value < lower)) | assumed
    above = plain & (value >= upper)
    rows["value"] = value.mask(below, lower.fillna(smallest)).mask(above, upper)
    rows["side"] = rows["side"].mask(below, LEFT).mask(above, RIGHT)
    rows["measured"] = rows["kept"] & (rows["side"] == EXACT)
    rows["floored"] = rows["kept"] & (rows["side"] == LEFT) & (settings.below_limit == "floor")
    rows["side"] = rows["side"].mask(rows["floored"], EXACT)
    action = "raised to" if settings.below_limit == "floor" else "left-censored at"
    for label, count in rows.loc[assumed, "biomarker"].value_counts().sort_index().items():
        rest = f"were {action} its smallest positive value. Set {key}.lower_limit to the assay's limit."
        yield Note(f"Values of {label} at or below 0 ({count:,}) {rest}", f"Values of {label} at or below 0 {rest}")


def _check_groups(rows: pd.DataFrame, table: Table, settings: MeasurementSettings) -> None:
    columns = settings.columns
    problems = Problems()
    grouping = settings.stratify_by or columns.subject
    with problems.noted():
        strata = rows.groupby("subject")["stratum"].transform("nunique")
        table.require(grouping, (strata <= 1).to_numpy(), "puts one subject in two strata. Give each subject one")
    kept = rows.assign(subject=rows["subject"].where(rows["kept"]), biomarker=rows["biomarker"].where(rows["kept"]))
    subjects, biomarkers = (kept.groupby("stratum")[role].transform("nunique") for role in ("subject", "biomarker"))
    with problems.noted():
        problem = "leaves fewer than 2 subjects with measurements in a fit. Add subjects, or merge small strata"
        table.require(grouping, ~(subjects < 2).to_numpy(), problem)
    with problems.noted():
        unmeasured = rows["kept"] & (rows.groupby(["stratum", "biomarker"])["measured"].transform("sum") == 0)
        problem = "is censored, like all of this biomarker in its stratum. Check the limits, or remove the biomarker"
        table.require(columns.value, ~unmeasured.to_numpy(), problem)
    if (curves := int((subjects * biomarkers).max())) > MAX_CURVES:
        problems.lines.append(
            f"{table.place} needs {curves:,} curves (subjects times biomarkers) in one fit and the limit is "
            f"{MAX_CURVES:,}. Stratify, or fit a sample of the subjects."
        )
    problems.raise_any()


def _panel(stratum: str, rows: pd.DataFrame) -> Panel:
    subject, subjects = pd.factorize(rows["subject"], sort=True)
    biomarker, biomarkers = pd.factorize(rows["biomarker"], sort=True)
    time_days, value, side = (rows[name].to_numpy() for name in ("time_days", "value", "side"))
    return Panel(stratum, len(subjects), tuple(biomarkers), subject, biomarker, time_days, np.log(value), side)


def _rare_biomarkers(panels: list[Panel]) -> list[Note]:
    """A mistyped label would otherwise pass as one more biomarker."""
    rare = {
        label
        for panel in panels
        for b, label in enumerate(panel.biomarkers)
        if len(set(panel.subject[panel.biomarker == b])) < min(_FEW_SUBJECTS, panel.n_subjects / 2)
    }
    advice = "has very few subjects in a fit. Check its spelling."
    return [Note(f"The biomarker {label!r} {advice}") for label in sorted(rare)]


def _summary(rows: pd.DataFrame) -> pd.DataFrame:
    """Rows that have no stratum are counted under an empty one."""
    kept = rows["kept"]
    counted = rows.assign(
        subject=rows["subject"].where(kept),
        time_days=rows["time_days"].where(kept),
        dropped=~kept,
        left=kept & (rows["side"] == LEFT),
        right=kept & (rows["side"] == RIGHT),
    )
    return counted.groupby(["stratum", "biomarker"], dropna=False, as_index=False).agg(
        n_subjects=("subject", "nunique"),
        n_rows=("kept", "sum"),
        n_dropped=("dropped", "sum"),
        n_left_censored=("left", "sum"),
        n_right_censored=("right", "sum"),
        first_day=("time_days", "min"),
        last_day=("time_days", "max"),
        n_floored=("floored", "sum"),
    )
