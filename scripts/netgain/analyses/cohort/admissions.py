"""Inclusion and twin removal, and a cohort whose order depends on its content alone."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netgain.analyses.cohort.extract import Extract
from netgain.core.arrays import Floats, Ints
from netgain.errors import InputError, listing
from netgain.outcomes.time_to_event import TimeToEvent
from netgain.sample.rows import row_numbers
from netgain.sample.sample import Sample


@dataclass(frozen=True)
class Imputed:
    """The admissions' `predictors` with their gaps, their imputed `sample`, and the `profile` (sets, its cells)."""

    predictors: pd.DataFrame
    sample: Sample
    profile: Ints


@dataclass(frozen=True)
class Cohort:
    """The included admissions, sorted by patient. Row-level: it never leaves work/.

    Attributes
    ----------
    profiles
        The distinct rows of predictors, the first predictor changing fastest.
    profile, outcome, patient : (admissions,)
        Index into `profiles`; 0 or 1; the patient's number, which follows from their admissions and not their id.
    rows : (admissions, 2)
        The export's non-event and event rows behind each admission, twins and duplicates included.
    pattern : (patients,)
        Ascending; equal for patients whose admissions are alike, who are one to a bootstrap.
    flags, kept
        The configured yes/no flags; `year` and the columns of `keep`, with group numbers in place of codes.
    flow
        Counts from rows read to events.
    incomplete
        The `predictors`, `flags` and `kept` of the export's rows that were dropped, by a number for their patient.
    origin
        For each admission, the `row_numbers` of the export's row that stands for it.
    coded
        The columns of `kept` that hold group numbers.
    imputed
        If predictors have gaps. Then `profiles` are those of the imputed sets, and `profile` is that in the first.
        They were made with the outcome, so no risk may be scored on them.
    timed
        A time-to-event outcome. `outcome` then only says whether the event was seen by the horizon, so no rate may be
        taken from it; and `rows` counts each admission once.
    """

    profiles: pd.DataFrame
    profile: Ints
    outcome: Ints
    patient: Ints
    rows: Ints
    pattern: Ints
    flags: pd.DataFrame
    kept: pd.DataFrame
    flow: dict[str, int]
    incomplete: pd.DataFrame
    origin: pd.DataFrame
    coded: tuple[str, ...] = ()
    imputed: Imputed | None = None
    timed: TimeToEvent | None = None

    def per_profile(self, values: np.ndarray | None = None) -> Floats:
        """Admissions per profile, or the sum of one value per admission (such as `outcome`).

        With gaps it is the mean over the imputed sets, and so not a whole number.
        """
        if self.imputed:
            sets = self.imputed.profile
            per_cell = np.bincount(self.imputed.sample.cells.cell, values)
            return np.bincount(sets.ravel(), np.tile(per_cell, len(sets))) / len(sets)
        return np.bincount(self.profile, values, minlength=len(self.profiles)).astype(float)

    @property
    def predictors(self) -> pd.DataFrame:
        """One row per admission, as observed."""
        if self.imputed:
            return self.imputed.predictors
        return self.profiles.iloc[self.profile].reset_index(drop=True)

    @property
    def yes_no_predictors(self) -> list[str]:
        return [str(name) for name, values in self.profiles.items() if (values.eq(0) | values.eq(1)).all()]


def include(extract: Extract) -> Cohort:
    """Collapse the rows of each admission into one, an event if any is, and keep the complete admissions."""
    extract = gaps_shared(extract)
    used = np.flatnonzero(extract.complete)
    if not len(used):
        empty = [repr(name) for name, values in extract.predictors.items() if values.isna().all()]
        cause = f"{listing(empty)} is empty throughout" if empty else "Check for columns that are mostly empty"
        raise InputError(f"{extract.place} has no row with the outcome and every predictor. {cause}.")
    predictors = extract.predictors.iloc[used]
    outcome = extract.outcome[used].astype(np.int64)
    # Each of these has one number for each used row. Equal numbers mean equal content.
    profile = ranks(predictors[predictors.columns[::-1]])
    ids = {role: pd.factorize(codes.iloc[used])[0] for role, codes in extract.ids.items()}
    admission = ids.get("admission", np.arange(len(used)))
    patient = ids.get("patient", admission)
    precedence = ranks(pd.DataFrame(extract.timed.follow_up.take(used).precedence())) if extract.timed else outcome
    content = pd.DataFrame({"profile": profile, "outcome": precedence})
    flags, kept = (frame.iloc[used].reset_index(drop=True) for frame in (extract.flags, extract.kept))
    for column in extract.coded:
        kept[column] = _numbered(kept[column], content)
    incomplete = _incomplete(extract, kept)
    detail = ranks(pd.concat([flags, kept], axis=1))

    # The row whose outcome has precedence represents its admission; among equals, by content and not by position.
    order = np.lexsort((detail, precedence, admission))
    chosen = order[np.append(np.diff(admission[order]) > 0, True)]
    clash = (profile != profile[chosen][admission]) | (patient != patient[chosen][admission])
    if clash.any():
        rows = extract.rows[used][admission == admission[clash][0]]
        raise InputError(
            f"{extract.place}, rows {listing(rows)} share an admission number but differ in patient or predictors "
            f"({len(np.unique(admission[clash])):,} admissions do so). Mend them, or check cohort.admission."
        )
    # From here on `chosen` has one row for each admission. `rows` counts the non-event and event rows behind it.
    counted = chosen if extract.timed else slice(None)
    rows = np.bincount((2 * admission + outcome)[counted], minlength=2 * len(chosen)).reshape(-1, 2)
    twins = len(np.unique(admission[precedence != precedence[chosen][admission]]))

    # Patients are numbered by what their admissions hold, and the admissions sorted by patient and then content.
    admissions = pd.DataFrame({"profile": profile[chosen], "non_events": rows[:, 0], "events": rows[:, 1]})
    if extract.timed:
        admissions["precedence"] = precedence[chosen]
    pattern = _patterns(patient[chosen], admissions)
    number = _places(pattern)[patient[chosen]]
    order = np.lexsort((detail[chosen], precedence[chosen], profile[chosen], number))
    chosen = chosen[order]
    flow = {
        "rows_read": len(extract.rows),
        "incomplete": len(extract.rows) - len(used),
        "twins_removed": twins,
        "duplicates_removed": len(used) - len(chosen) - twins,
        "admissions": len(chosen),
        "patients": len(pattern),
        "events": int(outcome[chosen].sum()),
    }
    return Cohort(
        profiles=predictors.iloc[np.unique(profile, return_index=True)[1]].reset_index(drop=True),
        profile=profile[chosen],
        outcome=outcome[chosen],
        patient=number[order],
        rows=rows[order],
        pattern=np.sort(pattern),
        flags=flags.iloc[chosen].reset_index(drop=True),
        kept=kept.iloc[chosen].reset_index(drop=True),
        flow=flow,
        incomplete=incomplete,
        origin=row_numbers(extract.rows).take(used[chosen]).reset_index(drop=True),
        coded=tuple(extract.coded),
        timed=extract.timed.take(used[chosen]) if extract.timed else None,
    )


def _incomplete(extract: Extract, numbered: pd.DataFrame) -> pd.DataFrame:
    """A code gets the number that it has in `numbered`, the complete rows' kept columns; else one of its own."""
    lost = ~extract.complete
    kept = extract.kept[lost]
    for column in extract.coded:
        numbers = numbered[column].groupby(extract.kept[column][~lost].to_numpy()).first()
        own = pd.Series(-1 - pd.factorize(kept[column])[0], kept.index).where(kept[column].notna())
        kept[column] = kept[column].map(numbers).astype(float).fillna(own)
    parts = {"predictors": extract.predictors[lost], "flags": extract.flags[lost], "kept": kept}
    ids = extract.ids.loc[lost, "patient"] if "patient" in extract.ids else kept.index
    return pd.concat(parts, axis=1).set_axis(pd.factorize(ids, use_na_sentinel=False)[0])


def gaps_shared(extract: Extract) -> Extract:
    """Fill a row's gaps from the other rows of its admission, so that an event is not lost with an incomplete twin.

    Rows without an outcome take no part. Rows whose observed cells disagree go on disagreeing.
    """
    if "admission" not in extract.ids:
        return extract
    admission = extract.ids["admission"].where(~np.isnan(extract.outcome))
    twins = admission.notna() & admission.duplicated(keep=False)
    if not twins.any():
        return extract

    def filled(frame: pd.DataFrame) -> pd.DataFrame:
        gappy = frame.loc[twins, frame[twins].isna().any()]
        return frame.fillna(gappy.groupby(admission[twins]).transform("first")) if gappy.shape[1] else frame

    shared = replace(extract, ids=filled(extract.ids), predictors=filled(extract.predictors))
    if (nameless := shared.complete & shared.ids.isna().any(axis=1).to_numpy()).any():
        raise InputError(f"{extract.place}, rows {listing(extract.rows[nameless])} have no patient id. Fill it in.")
    return shared


def ranks(frame: pd.DataFrame) -> Ints:
    """Each row's rank among the distinct rows, sorted column by column."""
    # Each column adds a digit to `key`, with 0 for a missing value. Before that could overflow, it is ranked.
    key = np.zeros(len(frame), dtype=np.int64)
    keys = 1
    for _, values in frame.items():
        codes, distinct = pd.factorize(values, sort=True)
        base = len(distinct) + 1
        if keys * base >= 2**63:
            found, key = np.unique(key, return_inverse=True)
            keys = len(found)
            if keys == len(frame):  # no ties are left to break
                return key
        key = key * base + codes + 1
        keys *= base
    return np.unique(key, return_inverse=True)[1]


def _places(pattern: Ints) -> Ints:
    """Each group's place when sorted by pattern; alike groups keep their order."""
    return np.argsort(np.argsort(pattern, kind="stable"))


def _numbered(codes: pd.Series, content: pd.DataFrame) -> Floats:
    """Numbers for codes, which follow from their rows' content and not from the key. Missing stays missing."""
    group = pd.factorize(codes, use_na_sentinel=False)[0]
    return np.where(codes.isna(), np.nan, _places(_patterns(group, content))[group])


def _patterns(group: Ints, content: pd.DataFrame) -> Ints:
    """Rank groups by the sum of a 64-bit hash of each of their rows, which ignores the order of the rows."""
    hashes = pd.util.hash_array(pd.util.hash_pandas_object(content, index=False).to_numpy())
    signature = np.zeros(group.max() + 1, dtype=np.uint64)
    np.add.at(signature, group, hashes)
    return np.unique(signature, return_inverse=True)[1]
