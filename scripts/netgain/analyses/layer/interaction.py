"""Would a study detect that the marker's effect differs between two strata?"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from netgain.analyses.layer.engine import Layer, Worlds
from netgain.analyses.layer.studies import Enrolment, Streams
from netgain.core.arrays import Floats, Ints, batches
from netgain.core.monte_carlo import Columns, deviation, means, medians
from netgain.regression.newton import maximise

_SIGNIFICANT = ndtri(0.975)
_CELLS_KEPT = 10_000_000
_RUNAWAY = 0.1  # at a finite maximum the last Newton step moves no cell's logit this far


@dataclass(frozen=True)
class OccupiedCells:
    """The occupied cells of one stratum in some studies, as (studies, cells), padded with empty ones."""

    admissions: Floats
    events: Floats
    offset: Floats
    score: Floats


class Admitted(NamedTuple):
    """Who is in one stratum of some studies: (studies, cells), padded with empty cells."""

    admissions: Ints
    profile: Ints
    kind: Ints


class Enrolled:
    """The admissions of each simulated study, a few studies at a time, as (their worlds, inside, outside).

    They do not depend on the effects, so layers that differ in nothing else can share them. They are kept if they
    are few, and otherwise drawn again from the same stream.
    """

    def __init__(self, layer: Layer, design: Enrolment, studies: int, streams: Streams) -> None:
        self._population = layer.population
        self._inside = layer.levels["inside"]
        self._classes = layer.overall_probability
        self._profiles_by_class = layer.profiles_by_class(layer.population.weights).transpose(0, 2, 1)
        self._design = design
        self._studies = studies
        self._streams = streams
        self._cells = len(self._classes) * len(self._inside)
        occupied = min(self._cells, design.patients * float(design.sizes @ design.shares))
        self._kept = list(self._drawn()) if studies * occupied <= _CELLS_KEPT else None

    def __iter__(self) -> Iterator[tuple[Ints, Admitted, Admitted]]:
        return iter(self._kept or self._drawn())

    def _drawn(self) -> Iterator[tuple[Ints, Admitted, Admitted]]:
        rng = self._streams("interaction")
        order = np.argsort(-self._population.weights[0], kind="stable")  # a multinomial draw ends once no one is left
        for part in batches(self._studies, self._cells, 600_000):
            member = np.arange(part.start, part.stop) % len(self._population.weights)
            by_class = self._design.admissions_by_class(self._classes, len(member), rng)
            table = rng.multinomial(by_class, self._profiles_by_class[member][..., order])
            study, kind, rank = np.nonzero(table)
            columns = np.array([table[study, kind, rank], order[rank], kind], dtype=np.int32)
            sides = (self._inside[order[rank]] == side for side in (True, False))
            inside, outside = (Admitted(*_padded(columns[:, kept], study[kept], len(member))) for kept in sides)
            yield member, inside, outside


def _padded(columns: Ints, study: Ints, studies: int) -> Ints:
    """(columns, cells) in order of `study` to (columns, studies, most cells in one)."""
    filled = np.bincount(study, minlength=studies)
    padded = np.zeros((len(columns), studies, max(filled.max(), 1)), dtype=columns.dtype)
    padded[:, np.arange(padded.shape[2]) < filled[:, None]] = columns
    return padded


def interaction_table(layer: Layer, enrolled: Enrolled, streams: Streams) -> Columns:
    """Fit outcome ~ stratum * S + offset(clinical logit) in each study, S being the realised weights times dosages.

    That model is one line in S for each stratum. A fit with no finite, unique maximum counts as failed and
    as not significant. The layer has a fixed truth, and so one world for each member of its population.
    """
    fits = [[fit_lines(cells) for cells in strata] for strata in _simulate(layer, enrolled, streams)]
    (inside, inside_variance), (outside, outside_variance) = np.concatenate(fits, axis=-1)
    estimate = inside - outside
    error = np.sqrt(inside_variance + outside_variance)
    fitted = np.isfinite(estimate)
    z = estimate / error
    columns = {"studies": len(z), "failed_fits": int((~fitted).sum())} | medians(median_estimate=estimate[fitted])
    columns |= deviation("sd_estimate", estimate[fitted]) | medians(median_se=error[fitted])
    columns |= means(power_positive=z > _SIGNIFICANT, power_negative=z < -_SIGNIFICANT)
    return {name: np.atleast_1d(value) for name, value in columns.items()}


def _simulate(layer: Layer, enrolled: Enrolled, streams: Streams) -> Iterator[list[OccupiedCells]]:
    """The cells inside and outside, with their events."""
    rng = streams("interaction", "events")
    score = layer.panel.dosage @ layer.scores["realised"].weights[0]
    for member, *strata in enrolled:
        distinct, world = np.unique(member, return_inverse=True)
        risk = Worlds(layer, distinct).risk
        yield [
            OccupiedCells(
                admissions.astype(float),
                rng.binomial(admissions, risk[world[:, None], profile, kind]).astype(float),
                layer.population.logit.take(profile),
                score.take(kind),
            )
            for admissions, profile, kind in strata
        ]


def fit_lines(cells: OccupiedCells) -> Floats:
    """The slope of logit = offset + a + slope * score in each study, and its variance; NaN where it fails."""
    size = np.maximum(cells.admissions.sum(axis=1, keepdims=True), 1)
    score = (cells.score - np.vecdot(cells.admissions, cells.score)[:, None] / size) * (cells.admissions > 0)
    # n, n S and n S², as (studies, 3, cells): their sums under r and r (1 - r) give the gradient and the information.
    powers = np.stack([cells.admissions, cells.admissions * score, cells.admissions * score**2], axis=1)
    observed = np.column_stack([cells.events.sum(axis=1), np.vecdot(cells.events, score)])
    information = np.zeros((len(score), 2, 2))

    def objective(theta: Floats, which: Ints) -> tuple[Floats, Floats, Floats]:
        rows = slice(None) if len(which) == len(score) else which
        odds = np.exp((cells.offset[rows] + theta[:, :1] + theta[:, 1:] * score[rows]).clip(max=300))
        total = 1 + odds
        value = np.vecdot(theta, observed[rows]) - np.vecdot(cells.admissions[rows], np.log(total))
        risk = odds / total
        own = powers[rows]
        information[rows] = np.matvec(own, risk / total)[:, [[0, 1], [1, 2]]]
        return value, observed[rows] - np.matvec(own[:, :2], risk), information[rows].copy()

    best = maximise(objective, np.zeros((len(score), 2)), tolerance=1e-8)
    moved = np.abs(best.step[:, 0]) + np.abs(best.step[:, 1]) * np.abs(score).max(axis=1)
    finite = best.converged & (moved < _RUNAWAY)
    fits = np.full((2, len(score)), np.nan)
    fits[0, finite] = best.theta[finite, 1]
    fits[1, finite] = np.linalg.inv(information[finite])[:, 1, 1]
    return fits
