"""What warm-up learns about a group's chains: the shape and size of every step, and whom to jump."""

import math

import numpy as np

from netgain.analyses.kinetics.averages import Averages
from netgain.analyses.kinetics.interweaving import Interweaving
from netgain.analyses.kinetics.layout import by_subject, matrices_in_blocks
from netgain.analyses.kinetics.proposal import UNIFORM_SD, Proposal, unit_uniforms
from netgain.analyses.kinetics.sweep.arrays import (
    LANES,
    LOG_ALPHA,
    LOG_K,
    ChainState,
    GroupPrior,
    Subjects,
    Tally,
    Tuning,
)
from netgain.core.arrays import Floats

_ACCEPTANCE_ALONE = 0.44  # the best for a step of a single number
_SNAPSHOTS = 256
_ARCHIVE_CELLS = 20_000_000
_ARCHIVED_BATCHES = 16
# Jumps of a curve in one draw: a few for any, and more as the square of its strain over the usual.
_FEWEST_JUMPS = 0.02
_JUMPS_PER_STRAIN = 0.011
_MOST_JUMPS = 4.0
_MOST_JUMPS_ON_AVERAGE = 1 / 6
_SPARSE_JUMPS = 3  # times as many where curves have few rows, which leave their peaks open


class Tuner:
    """Call `observe`, `tune` and `archive` after each batch of warm-up, and `reshape` at the end of each window.

    Attributes
    ----------
    jump_rounds, jump_chances : float, (biomarkers, subjects)
        How many rounds of peak jumps a draw has on average, and each curve's chance to lead one.
    """

    def __init__(self, subjects: Subjects, prior: GroupPrior, theta: Floats) -> None:
        self._subjects = subjects
        self._prior = prior
        self._walk = Proposal()
        self._walk_root: Floats = np.empty(0)
        self._noise = Proposal(_ACCEPTANCE_ALONE)
        self._noise.reshape((prior.noise_shape + subjects.n_exact / 2)[:, None, None])
        snapshots = np.arange(min(_SNAPSHOTS, _ARCHIVE_CELLS // theta[0].size))
        self._archive = self._in_walk_coordinates(theta)[snapshots % len(theta)]
        self._archived = 0
        self._window: Averages | None = None
        self.interweaving = Interweaving(prior)
        self.jump_rounds = 0.0
        self.jump_chances: Floats = np.empty(0)

    @property
    def tuning(self) -> Tuning:
        return Tuning(self._walk_root, self._archive, self.interweaving.response)

    def noise_steps(self, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        """(*shape, biomarkers)"""
        return unit_uniforms((*shape, len(self._prior.mean)), rng) * self._noise.root[:, 0, 0]

    def observe(self, chains: ChainState, tallies: Tally) -> None:
        """Count the chains' present positions towards the next shapes. The first axis of both is the chain."""
        seen = Averages.of(self._subjects, self._prior.size, chains, tallies)
        self._window = self._window.joined(seen) if self._window else seen

    def reshape(self) -> None:
        """Take every shape from what was observed since the last call."""
        mean = self._window
        assert mean is not None
        self._window = None
        given_others = np.diag(mean.between)[:, None, None, None] * mean.bent_within
        self._walk.reshape(mean.bent_information + given_others)
        self._store_walk()
        self.interweaving.reshape(mean)
        self._share_out_jumps(mean.strain)

    def tune(self, tallies: Tally, sweeps: int) -> None:
        """From the steps that each chain accepted in that many `sweeps`."""
        self._walk.tune(by_subject(tallies.walk.mean(axis=0), self._subjects.size) / sweeps)
        self._store_walk()
        self._noise.tune(tallies.noise.mean(axis=0) / sweeps)
        self.interweaving.tune(*tallies.population.sum(axis=0))

    def archive(self, theta: Floats) -> None:
        """Put some of a batch's positions, (chains, draws, ...), in the place of the oldest snapshots."""
        positions = theta.reshape(-1, *theta.shape[2:])
        count = min(max(len(self._archive) // _ARCHIVED_BATCHES, len(theta)), len(positions), len(self._archive))
        chosen = self._in_walk_coordinates(positions[np.arange(count) * len(positions) // count])
        self._archive[(self._archived + np.arange(count)) % len(self._archive)] = chosen
        self._archived += count

    def _in_walk_coordinates(self, theta: Floats) -> Floats:
        moved = theta.copy()
        moved[..., LOG_ALPHA, :] += np.exp(theta[..., LOG_K, :]) * self._subjects.decay_level
        return moved

    def _store_walk(self) -> None:
        self._walk_root = matrices_in_blocks(self._walk.root / (UNIFORM_SD * 2**16))  # for 16-bit integers

    def _share_out_jumps(self, strain: Floats) -> None:
        """Most go to the outliers, so that data without any pay little for them."""
        excess = np.maximum(np.nan_to_num(strain - np.median(strain)), 0)
        wanted = np.minimum(_FEWEST_JUMPS + _JUMPS_PER_STRAIN * excess**2, _MOST_JUMPS)
        self.jump_chances = wanted / wanted.sum()
        total = min(wanted.sum(), _MOST_JUMPS_ON_AVERAGE * wanted.size)
        total *= _SPARSE_JUMPS if self.interweaving.sparse else 1
        # One jump moves all linked biomarkers, at a cost that grows as the square of their number.
        count = len(strain) if self._prior.linked else 1
        self.jump_rounds = math.ceil(total / max(count, count**3 / 4)) / LANES
