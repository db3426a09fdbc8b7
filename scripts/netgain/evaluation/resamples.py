"""Resamples of whole patients, as batches of counts for the cells of a sample."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from netgain.core.arrays import Floats, Ints, batches
from netgain.sample.cells import Cells

_BATCH_CELLS = 10_000_000
_MOST_IN_A_BATCH = 200


@dataclass(frozen=True)
class Batch:
    """Counts (resamples, cells). A model is refitted to `training`, and scored on it and on `test`.

    Without `test`, each refit is tested on the sample itself.
    """

    training: Floats
    test: Floats | None = None


Resamples = Iterable[Batch]


def bootstrap(cells: Cells, resamples: int, rng: np.random.Generator, *, stratify: bool = False) -> Iterator[Batch]:
    """Patients drawn with replacement; with `stratify`, within each class of their highest outcome.

    Equal generators give equal resamples, so none has to be stored.
    """
    patients = cells.patients
    strata: list[Ints | slice] = [slice(None)]
    if stratify:
        stratum = patients.highest(cells.outcome.strata)
        strata = [np.flatnonzero(stratum == value) for value in np.unique(stratum)]
    for part in _parts(resamples, cells):
        drawn = np.empty((part.stop - part.start, len(patients.counts)))
        for kinds in strata:
            drawn[:, kinds] = resample_counts(patients.counts[kinds], len(drawn), rng)
        yield Batch(patients.cell_counts(drawn))


def leave_out(cells: Cells, group: Ints, patient: Ints | None = None) -> Iterator[Batch]:
    """One refit for each group 0, 1, ... of the sample's rows, tested on that group. Group -1 is never tested.

    A `patient` with a row in the group is left out whole, since their other rows would give their outcome away.
    """
    patient = np.arange(len(group)) if patient is None else patient
    tested = group >= 0

    def crossed(first: Ints, second: Ints, width: int) -> csr_array:
        """How many rows have each pair of values."""
        return csr_array((np.ones(len(first)), (first, second)), shape=(first.max() + 1, width))

    tests = crossed(group[tested], cells.cell[tested], len(cells))
    has_patient = crossed(group[tested], patient[tested], patient.max() + 1).sign()
    # (groups, patients) @ (patients, cells): the rows of every patient who has one in the group.
    left_out = has_patient @ crossed(patient, cells.cell, len(cells))
    for part in _parts(group.max() + 1, cells):
        yield Batch(cells.counts - left_out[part].toarray(), tests[part].toarray())


def given(cells: Cells, row_counts: Floats) -> Iterator[Batch]:
    """Resamples from elsewhere, as (resamples, rows) counts of how often each row of the sample was drawn."""
    yield Batch(np.array([np.bincount(cells.cell, own, len(cells)) for own in row_counts]))


def resample_counts(counts: Ints, size: int, rng: np.random.Generator) -> Ints:
    """(size, groups) units drawn with replacement from groups that hold `counts` of them."""
    total = int(counts.sum())
    # Drawing a group's count costs about as much as drawing ten units.
    if total > 10 * len(counts):
        # Topping up draws about 2 sqrt(total) single units, which only many groups repay.
        if len(counts) ** 2 < total / 4:
            return rng.multinomial(total, counts / total, size)
        return _topped_up(counts, size, rng)
    group = None if total == len(counts) else np.repeat(np.arange(len(counts)), counts)
    drawn = np.empty((size, len(counts)), dtype=np.int64)
    for few in batches(size, total):
        units = rng.integers(total, size=(few.stop - few.start, total))
        for own, chosen in zip(drawn[few], units if group is None else group.take(units), strict=True):
            own[:] = np.bincount(chosen, minlength=len(counts))
    return drawn


def _topped_up(counts: Ints, size: int, rng: np.random.Generator) -> Ints:
    """The same multinomial law, in half the time for many groups.

    Independent Poisson counts are multinomial given their sum. So each resample draws such counts with a sum that is
    a little too small, and then the units that it still lacks one by one.
    """
    total = int(counts.sum())
    means = counts * max(1 - 2 / np.sqrt(total), 0)
    drawn = rng.poisson(means, (size, len(counts)))
    while (too_many := drawn.sum(axis=1) > total).any():
        drawn[too_many] = rng.poisson(means, (too_many.sum(), len(counts)))
    lacking = total - drawn.sum(axis=1)
    group = np.repeat(np.arange(len(counts)), counts).take(rng.integers(total, size=lacking.sum()))
    place = np.repeat(np.arange(size) * len(counts), lacking) + group
    return drawn + np.bincount(place, minlength=drawn.size).reshape(drawn.shape)


def _parts(resamples: int, cells: Cells) -> Iterator[slice]:
    width = max(len(cells), len(cells.patients.counts), _BATCH_CELLS // _MOST_IN_A_BATCH)
    return batches(resamples, width, _BATCH_CELLS)
