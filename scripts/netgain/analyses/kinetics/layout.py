"""A panel and its priors in the form that the compiled moves take."""

import numpy as np
import pandas as pd

from netgain.analyses.kinetics.panel import EXACT, Panel
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.sweep.arrays import SIZE, GroupPrior, JumpWork, SlottedRows, Work
from netgain.core.arrays import Floats, Ints

_LANES = 8


def width_for(n_subjects: int) -> int:
    return -(-n_subjects // _LANES) * _LANES


def padded(values: Floats, shape: tuple[int, ...], dtype: type = float) -> Floats:
    """`values` in the leading corner of zeros whose last axes have this `shape`."""
    out: Floats = np.zeros(values.shape[: values.ndim - len(shape)] + shape, dtype=dtype)
    out[tuple(map(slice, values.shape))] = values
    return out


def in_lanes(matrices: Floats) -> Floats:
    """From (..., subjects, size, size) to (..., 5, 5, width)."""
    return padded(np.moveaxis(matrices, -3, -1), (SIZE, SIZE, width_for(matrices.shape[-3])), np.float32)


def places_of(panel: Panel) -> Ints:
    """Each subject's place on the last axis: the more rows in their longest curve, the earlier."""
    counts = np.zeros((len(panel.biomarkers), panel.n_subjects), dtype=int)
    np.add.at(counts, (panel.biomarker, panel.subject), 1)
    return np.argsort(np.argsort(-counts.max(axis=0), kind="stable"))


def slotted(panel: Panel, places: Ints, t_noise: bool) -> SlottedRows:
    """The j-th exact row of every subject's curve goes in one slot, and so does the j-th censored row."""
    n_biomarkers = len(panel.biomarkers)
    rows = pd.DataFrame({"biomarker": panel.biomarker, "censored": panel.side != EXACT, "place": places[panel.subject]})
    rows["rank"] = rows.groupby(["biomarker", "censored", "place"]).cumcount()
    by_slot = rows.groupby(["biomarker", "censored", "rank"], as_index=False)
    slots = by_slot["place"].max()
    starts = np.cumsum([0, *(width_for(last + 1) for last in slots["place"])])
    position = starts[by_slot.ngroup().to_numpy(dtype=int)] + rows["place"].to_numpy()

    def spread(values: Floats | Ints, absent: float) -> Floats:
        out = np.full(starts[-1], absent, dtype=np.float32)
        out[position] = values
        return out

    levels = panel.decay_levels()[:, np.argsort(places)]
    return SlottedRows(
        n_subjects=panel.n_subjects,
        t_noise=t_noise,
        first_slot=np.searchsorted(slots["biomarker"].to_numpy(), np.arange(n_biomarkers + 1)),
        slot_start=starts,
        time_days=spread(panel.time_days, -1),
        log_value=spread(panel.log_value, 0),
        side=spread(panel.side, 0),
        censored=np.array(slots["censored"], dtype=bool),
        n_exact=np.bincount(panel.biomarker[panel.side == EXACT], minlength=n_biomarkers),
        decay_level=padded(levels, (width_for(panel.n_subjects),), np.float32),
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


def room(n_biomarkers: int, width: int) -> tuple[Work, JumpWork]:
    def lanes(*shape: int) -> Floats:
        return np.zeros((*shape, width), dtype=np.float32)

    size = n_biomarkers * SIZE
    work = Work(
        log_likelihood=lanes(n_biomarkers),
        proposed=lanes(n_biomarkers),
        step=lanes(n_biomarkers, SIZE),
        candidate=lanes(n_biomarkers, SIZE),
        deviation=lanes(n_biomarkers, SIZE),
        lanes=lanes(8),
        matrix=np.zeros((size, size)),
        vectors=np.zeros((SIZE + n_biomarkers, size)),
    )
    return work, JumpWork(matrices=np.zeros((5, size, size)), vectors=np.zeros((9, size)))
