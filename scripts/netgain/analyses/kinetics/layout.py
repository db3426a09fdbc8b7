"""A panel and its priors in the form that the compiled moves take."""

import math

import numpy as np
import pandas as pd

from netgain.analyses.kinetics.panel import EXACT, Panel
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.sweep.arrays import (
    LANES,
    NO_ROW,
    SIZE,
    TIME,
    GroupPrior,
    JumpWork,
    SlottedRows,
    Subjects,
    Work,
)
from netgain.core.arrays import Floats, Ints

_CACHE_LINE = 64  # bytes


def blocks_for(n_subjects: int) -> int:
    return math.ceil(n_subjects / LANES)


def lanes(*shape: int) -> Floats:
    """Zeros, (*shape, lanes). Each block fills one line of the processor's cache, and does not straddle two."""
    size = math.prod(shape) * LANES
    room = np.zeros(size + LANES, np.float32)
    start = -room.ctypes.data % _CACHE_LINE // room.itemsize
    return room[start : start + size].reshape(*shape, LANES)


def in_blocks(values: Floats, axis: int = 0) -> Floats:
    """From (..., subjects) to (..., lanes), with the blocks as a new `axis`."""
    *others, n_subjects = values.shape
    blocks = blocks_for(n_subjects)
    out = lanes(*others[:axis], blocks, *others[axis:])
    out[...] = np.moveaxis(padded(values, (blocks * LANES,)).reshape(*others, blocks, LANES), -2, axis)
    return out


def by_subject(values: Floats, n_subjects: int, axis: int = 0) -> Floats:
    """Undoes `in_blocks`."""
    moved = np.moveaxis(values, axis, -2)
    return moved.reshape(*moved.shape[:-2], blocks_for(n_subjects) * LANES)[..., :n_subjects]


def padded(values: Floats, shape: tuple[int, ...], dtype: type = float) -> Floats:
    """`values` in the leading corner of zeros whose last axes have this `shape`."""
    out: Floats = np.zeros(values.shape[: values.ndim - len(shape)] + shape, dtype=dtype)
    out[tuple(map(slice, values.shape))] = values
    return out


def matrices_in_blocks(matrices: Floats, axis: int = 0) -> Floats:
    """From (..., subjects, size, size) to (..., 5, 5, lanes), with the blocks as a new `axis`."""
    return in_blocks(np.moveaxis(padded(matrices, (SIZE, SIZE)), -3, -1), axis)


def places_of(panel: Panel) -> Ints:
    """Each subject's place in the blocks. Those with most rows come first, so that few lanes of a slot are empty."""
    counts = np.zeros((len(panel.biomarkers), panel.n_subjects), dtype=int)
    np.add.at(counts, (panel.biomarker, panel.subject), 1)
    return np.argsort(np.argsort(-counts.max(axis=0), kind="stable"))


def slotted(panel: Panel, places: Ints, t_noise: bool) -> SlottedRows:
    """The j-th row of every curve of a block goes in one slot. Censored rows are slower, so they go last."""
    shape = blocks_for(panel.n_subjects), len(panel.biomarkers)
    block, lane = np.divmod(places[panel.subject], LANES)
    rows = pd.DataFrame({"subject": panel.subject, "biomarker": panel.biomarker, "censored": panel.side != EXACT})
    rank = rows.groupby(["subject", "biomarker"])["censored"].rank(method="first").to_numpy(dtype=int)
    lengths = np.zeros(shape, dtype=int)
    np.maximum.at(lengths, (block, panel.biomarker), rank)
    slotted_rows = _empty_slots(lengths, t_noise)
    slot = slotted_rows.span[block, panel.biomarker, 0] + rank - 1
    slotted_rows.slots[slot, :, lane] = np.column_stack([panel.time_days, panel.log_value, panel.side])
    return slotted_rows


def _empty_slots(lengths: Ints, t_noise: bool) -> SlottedRows:
    """`lengths` is (blocks, biomarkers)."""
    stops = np.cumsum(lengths).reshape(lengths.shape)
    slots = lanes(lengths.sum(), 3)
    slots[:, TIME] = NO_ROW
    return SlottedRows(t_noise, np.stack([stops - lengths, stops], axis=-1), slots)


def subjects_of(panel: Panel, places: Ints, t_noise: bool) -> Subjects:
    n_rows = np.bincount(panel.biomarker, minlength=len(panel.biomarkers))
    n_exact = np.bincount(panel.biomarker[panel.side == EXACT], minlength=len(panel.biomarkers))
    return Subjects(
        size=panel.n_subjects,
        real=in_blocks(np.ones(panel.n_subjects)),
        decay_level=in_blocks(panel.decay_levels()[:, np.argsort(places)]),
        n_exact=n_exact,
        only_squares=(n_exact == n_rows) & (not t_noise),
    )


def prior_of(priors: Priors, biomarkers: list[int]) -> GroupPrior:
    return GroupPrior(
        size=priors.mean.shape[1],
        linked=priors.between is not None,
        mean=padded(priors.mean[biomarkers], (SIZE,)),
        mean_precision=padded(priors.mean_precision, (SIZE,)),
        noise_shape=float(priors.noise_shape),
        noise_rate=float(priors.noise_rate),
        within_omega=padded(priors.within.omega, (SIZE,)),
        within_nu=float(priors.within.nu),
        between_omega=priors.between.omega if priors.between else np.zeros(0),
        between_nu=float(priors.between.nu) if priors.between else 0.0,
    )


def room(rows: SlottedRows) -> tuple[Work, JumpWork]:
    blocks, n_biomarkers, _ = rows.span.shape
    size = n_biomarkers * SIZE
    work = Work(
        log_likelihood=lanes(blocks, n_biomarkers),
        proposed=lanes(blocks, n_biomarkers),
        candidate=lanes(blocks, n_biomarkers, SIZE),
        step=lanes(n_biomarkers, SIZE),
        matrix=np.zeros((size, size)),
        vectors=np.zeros((SIZE + n_biomarkers, size)),
    )
    longest = np.ptp(rows.span, axis=-1).max(axis=0, keepdims=True)
    jump_work = JumpWork(
        rows=_empty_slots(longest, rows.t_noise),
        theta=lanes(n_biomarkers, SIZE),
        matrices=lanes(4, size, size),
        vectors=lanes(8, size),
    )
    return work, jump_work
