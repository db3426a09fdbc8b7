"""A simulated export that has a real cohort's public figures and none of its patients.

A logistic fit depends on the data only through the admissions per profile and the cases per predictor. Both
are met exactly, so the stand-in gives the real refit. Who the patients are is invented.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd
from scipy.special import expit

from netgain.core.arrays import Bools, Floats, Ints

_SWAPS = 20_000


@dataclass(frozen=True)
class StandInSubgroup:
    """The public figures of one subgroup, which lies `within` a predictor, and the two columns that mark it."""

    within: str
    admissions: int
    events: int
    twins: int
    threshold: float
    share_above_threshold: float
    code_column: str
    code: int
    date_column: str


@dataclass(frozen=True)
class StandInHeaders:
    """The export's header for each column that is no predictor."""

    row: str
    patient: str
    admission: str
    name: str
    birth_date: str
    age: str
    ward: str
    date: str
    year: str
    outcome: str
    risk: str


@dataclass(frozen=True)
class StandInRecipe:
    """The keys of data/stand_in.yaml. `patients` counts those with each number of admissions."""

    seed: int
    profiles: str
    published: str
    admissions: int
    incomplete: int
    twins: int
    patients: Mapping[str, int]
    years: Sequence[int]
    subgroup: StandInSubgroup
    columns: StandInHeaders
    predictors: Mapping[str, str]


def equal_shares(counts: Floats, total: int) -> Ints:
    """Fill the suppressed (NaN) counts evenly, the remainder going to the first. They were hidden on purpose."""
    hidden = np.isnan(counts)
    share, extra = divmod(total - int(np.nansum(counts)), max(int(hidden.sum()), 1))
    filled = counts.copy()
    filled[hidden] = share + (np.arange(hidden.sum()) < extra)
    return filled.astype(np.int64)


def stand_in(
    recipe: StandInRecipe, profiles: pd.DataFrame, published: pd.DataFrame, rng: np.random.Generator
) -> pd.DataFrame:
    """The export, from admissions per profile and the published model.

    Parameters
    ----------
    profiles
        A column for each predictor, and `admissions`, which is NaN where it was suppressed.
    published
        `coefficient`, `cases` and `non_cases`, indexed by term. The intercept's row counts everyone.
    """
    names = list(recipe.predictors)
    published = published.loc[["intercept", *names]]
    equation = published["coefficient"].to_numpy()
    cases = published["cases"].to_numpy()
    non_cases = published["non_cases"].to_numpy()
    counts = equal_shares(profiles["admissions"].to_numpy(), recipe.admissions)
    x = np.repeat(profiles[names].to_numpy(), counts, axis=0)
    logit = equation[0] + x @ equation[1:]
    risk = expit(logit)
    event = _choose(risk, int(cases[0]), x, cases[1:], rng)

    group = recipe.subgroup
    eligible = x[:, names.index(group.within)]
    high = risk >= group.threshold
    targets = np.array([group.events, round(group.admissions * group.share_above_threshold)])
    member = _choose(eligible, group.admissions, np.column_stack([event, high]), targets, rng)
    # The published non-cases include the twins, which tells their predictors as far as the hidden cells allow.
    # The subgroup's twins are known exactly, so a miss there counts 100 times.
    features = np.column_stack([100 * member, x])
    targets = np.append(100 * group.twins, (cases + non_cases)[1:] - x.sum(axis=0))
    twin = np.flatnonzero(_choose(event.astype(float), recipe.twins, features, targets, rng))

    # A patient's admissions are neighbours in a noisy order of risk, and so resemble each other.
    sizes = rng.permutation(np.repeat([int(size) for size in recipe.patients], list(recipe.patients.values())))
    patient = np.empty(len(x), dtype=np.int64)
    patient[np.argsort(logit + rng.normal(0, logit.std(), len(x)))] = np.repeat(np.arange(len(sizes)), sizes)

    # The rows are the complete admissions, then the incomplete ones, then the twins. Each copies a `source` row.
    partial = rng.choice(np.flatnonzero(~event & ~member), recipe.incomplete, replace=False)
    source = np.concatenate([np.arange(len(x)), partial, twin])
    unique = len(x) + len(partial)
    values = x[source].astype(float)
    gaps = rng.random((len(partial), len(names)))
    values[len(x) : unique][gaps <= np.maximum(gaps.min(axis=1, keepdims=True), 0.2)] = np.nan
    columns = recipe.columns
    rows = pd.DataFrame(values, columns=list(recipe.predictors.values()))
    rows[columns.outcome] = (event[source] & (np.arange(len(source)) < len(x))).astype(int)
    rows[columns.risk] = expit(equation[0] + values @ equation[1:]).round(6)
    admission = np.concatenate([np.arange(unique), twin])
    export = pd.concat([_identifiers(recipe, patient[source], admission, member[source], rng), rows], axis=1)
    export = export.sort_values([columns.patient, columns.admission], ignore_index=True)
    export.insert(0, columns.row, np.arange(1, len(export) + 1))
    return export


def _choose(weight: Floats, size: int, features: np.ndarray, targets: Floats, rng: np.random.Generator) -> Bools:
    """Draw `size` rows in proportion to `weight`, then swap rows until their feature totals meet `targets`."""
    chance = weight / weight.sum()
    members = rng.choice(len(weight), size, replace=False, p=chance)
    chosen = np.isin(np.arange(len(weight)), members)
    features = features.astype(float)
    miss = features[members].sum(axis=0) - targets
    for slot, new in zip(rng.integers(size, size=_SWAPS), rng.choice(len(weight), _SWAPS, p=chance), strict=True):
        if not miss.any():
            break
        after = miss + features[new] - features[members[slot]]
        if not chosen[new] and np.abs(after).sum() <= np.abs(miss).sum():
            chosen[members[slot]] = False
            chosen[new] = True
            members[slot] = new
            miss = after
    return chosen


def _identifiers(
    recipe: StandInRecipe, patient: Ints, admission: Ints, member: Bools, rng: np.random.Generator
) -> pd.DataFrame:
    """Plainly fictitious names, wards and dates, the admission dates in all three forms that exports mix."""
    column = recipe.columns
    group = recipe.subgroup
    patients = patient.max() + 1
    admissions = admission.max() + 1
    first = date(recipe.years[0], 1, 1)
    last = date(recipe.years[1], 12, 31)
    day = (
        rng.integers((last - first).days - 365, size=patients)[patient] + rng.integers(366, size=admissions)[admission]
    )
    admitted = [first + timedelta(int(days)) for days in day]
    born = [first - timedelta(int(days)) for days in rng.integers(18 * 365, 85 * 365, size=patients)[patient]]
    spelling = rng.choice(3, size=len(day), p=[0.7, 0.2, 0.1])
    forms = [(d, (d - date(1899, 12, 30)).days, f"{d:%m/%d/%Y}")[s] for d, s in zip(admitted, spelling, strict=True)]
    # Some others meet one of the subgroup's two conditions, so that the flag needs both.
    decoy = rng.choice(3, size=admissions, p=[0.85, 0.05, 0.10])[admission]
    treated = [d - timedelta(30) if has else None for d, has in zip(admitted, member | (decoy == 2), strict=True)]
    return pd.DataFrame(
        {
            column.patient: 100_001 + rng.permutation(patients)[patient],
            column.admission: 5_000_001 + rng.permutation(admissions)[admission],
            column.name: [f"Fictitious Patient {number + 1:04d}" for number in patient],
            column.birth_date: born,
            column.age: [(a - b).days // 365 for a, b in zip(admitted, born, strict=True)],
            column.ward: [f"Simulated ward {'ABC'[number % 3]}" for number in patient],
            column.date: pd.Series(forms, dtype=object),
            column.year: [d.year for d in admitted],
            group.code_column: np.where(member | (decoy == 1), group.code, 0),
            group.date_column: treated,
        }
    )
