"""The chains of a group of biomarkers that share a covariance. Under `independent` each biomarker is a group."""

import math
from typing import NamedTuple, TypeVar

import numpy as np

from netgain.analyses.kinetics import layout
from netgain.analyses.kinetics.panel import Panel
from netgain.analyses.kinetics.priors import Priors
from netgain.analyses.kinetics.start import starting_curves
from netgain.analyses.kinetics.sweep.arrays import (
    LANES,
    NO_SHAPE,
    SIZE,
    SWEEPS,
    ChainState,
    JumpDice,
    PopulationDice,
    SubjectDice,
    Tally,
)
from netgain.analyses.kinetics.sweep.run import run
from netgain.analyses.kinetics.tuning import Tuner
from netgain.core.arrays import Floats
from netgain.mcmc.wishart import bartlett

_WALK_STEPS = 2
_START_SD = 0.3
_LOG_TRADE_SD = 0.5
_Arrays = TypeVar("_Arrays", bound=NamedTuple)


class ChainGroup:
    """Every array of `chains` has the chain on its first axis."""

    def __init__(
        self, panel: Panel, priors: Priors, biomarkers: list[int], chains: int, t_noise: bool, rng: np.random.Generator
    ) -> None:
        own = panel.only(biomarkers)
        self._rng = rng
        self.places = layout.places_of(own)
        self._rows = layout.slotted(own, self.places, t_noise)
        self._subjects = layout.subjects_of(own, self.places, t_noise)
        self._prior = layout.prior_of(priors, biomarkers)
        self._work = layout.room(self._rows)
        self.chains = self._start(starting_curves(panel, priors, biomarkers, chains, rng))
        self._tuner = Tuner(self._subjects, self._prior, self.chains.theta)
        self._tuner.observe(self.chains, self._tallies())
        self._tuner.reshape()

    def warm_up(self, draws: int, *, observe: bool, reshape: bool) -> None:
        """Advance and tune. Shapes are learnt only where asked, since that takes as long as a draw."""
        tallies = self._tallies()
        trace = self._advance(draws, tallies)
        self._tuner.tune(tallies, draws * SWEEPS)
        self._tuner.interweaving.observe(trace)
        if observe or reshape:
            self._tuner.observe(self.chains, tallies)
            self._tuner.archive(trace.theta)
        if reshape:
            self._tuner.reshape()

    def advance(self, draws: int) -> ChainState:
        """That many more draws of each chain, on the first two axes."""
        return self._advance(draws, self._tallies())

    def measure(self) -> Tally:
        """Each curve's log likelihood and curvature where the chains are now."""
        tallies = self._tallies()
        self._advance(0, tallies)
        return tallies

    def in_order(self, values: Floats) -> Floats:
        """From (draws or chains, blocks, ..., lanes) to (draws or chains, ..., subjects), in the panel's order."""
        return layout.by_subject(values, len(self.places), axis=1)[..., self.places]

    def _advance(self, draws: int, tallies: Tally) -> ChainState:
        count = len(self.chains.tau)
        trace = ChainState(*(np.empty((count, draws, *part.shape[1:]), part.dtype) for part in self.chains))
        population_dice = self._population_dice((count, draws * SWEEPS))
        jump_dice = self._jump_dice((count, draws))
        for index in range(count):
            dice = self._subject_dice(draws * SWEEPS), _one(population_dice, index), _one(jump_dice, index)
            own = _one(self.chains, index), _one(trace, index), _one(tallies, index)
            run(self._rows, self._subjects, self._prior, self._tuner.tuning, *dice, *self._work, *own)
        if not all(np.isfinite(part).all() for part in self.chains):
            raise FloatingPointError
        return trace

    def _start(self, mean: Floats) -> ChainState:
        """Subjects scattered about each chain's `mean`, (chains, biomarkers, size)."""
        count, n_biomarkers, size = mean.shape
        n_subjects = self._subjects.size
        full = layout.padded(mean, (SIZE,))
        full[..., size:] = NO_SHAPE
        theta = np.repeat(full[..., None], layout.blocks_for(n_subjects) * LANES, axis=-1)
        theta[..., n_subjects:] = theta[:1, ..., n_subjects:]
        theta[:, :, :size, :n_subjects] += self._rng.normal(0, _START_SD, (*mean.shape, n_subjects))
        within = layout.padded(np.tile(np.eye(size) / _START_SD**2, (count, 1, 1)), (SIZE, SIZE))
        between = np.tile(np.eye(n_biomarkers), (count, 1, 1))
        return ChainState(layout.in_blocks(theta, axis=1), full, within, between, tau=np.ones((count, n_biomarkers)))

    def _tallies(self) -> Tally:
        curves = self.chains.theta.shape[:3]
        return Tally(
            walk=layout.lanes(*curves),
            population=np.zeros((len(self.chains.tau), 2, 1 + self._prior.size)),
            noise=np.zeros_like(self.chains.tau),
            information=layout.lanes(*curves, SIZE, SIZE),
            log_likelihood=layout.lanes(*curves),
        )

    def _bars(self, shape: tuple[int, ...]) -> Floats:
        return -self._rng.standard_exponential(shape)

    def _subject_dice(self, sweeps: int) -> SubjectDice:
        blocks, n_biomarkers = self.chains.theta.shape[1:3]
        shape = sweeps, _WALK_STEPS, n_biomarkers, blocks, SIZE, LANES
        return SubjectDice(
            walk=self._rng.bit_generator.random_raw(math.prod(shape) // 4).view(np.int16).reshape(shape),
            walk_verdicts=self._rng.random((sweeps, _WALK_STEPS, n_biomarkers, blocks, LANES), np.float32),
            archive=self._rng.random((sweeps, blocks, 2, LANES), np.float32),
            snapshots=self._rng.integers(len(self._tuner.tuning.archive), size=(sweeps, 2)),
        )

    def _population_dice(self, shape: tuple[int, int]) -> PopulationDice:
        rng = self._rng
        prior = self._prior
        n_subjects = self._subjects.size
        n_biomarkers = len(prior.mean)
        within = bartlett(prior.size, prior.within_nu + n_subjects * n_biomarkers, shape, rng)
        between = bartlett(len(prior.between_omega), prior.between_nu + n_subjects * prior.size, shape, rng)
        kinds, steps = self._tuner.interweaving.draw(shape, rng)
        return PopulationDice(
            kinds=kinds,
            steps=steps,
            bars=self._bars(kinds.shape),
            within=within,
            between=between,
            trade=np.stack([rng.normal(0, _LOG_TRADE_SD, shape), self._bars(shape)], axis=-1),
            mean=rng.standard_normal((*shape, n_biomarkers * prior.size)),
            noise=np.stack([self._tuner.noise_steps(shape, rng), self._bars((*shape, n_biomarkers))], axis=-1),
        )

    def _jump_dice(self, shape: tuple[int, int]) -> JumpDice:
        """The chances are fixed after warm-up, so the choice of whom to jump does not enter the ratio."""
        count, draws = shape
        rate = self._tuner.jump_rounds
        first_round = (self._rng.random((count, 1)) + rate * np.arange(draws + 1)).astype(int)
        shape = count, first_round.max()
        chances = self._tuner.jump_chances
        biomarker = self._rng.choice(len(chances), shape, p=chances.sum(axis=1))
        subjects = np.empty((*shape, LANES), dtype=int)
        for b, own in enumerate(chances):
            led = biomarker == b
            subjects[led] = self._rng.choice(len(own), (led.sum(), LANES), p=own / own.sum())
        together = len(chances) if self._prior.linked else 1
        normals = self._rng.standard_normal((*shape, together * self._prior.size, LANES), np.float32)
        return JumpDice(first_round, biomarker, subjects, normals, self._bars(subjects.shape))


def _one(parts: _Arrays, chain: int) -> _Arrays:
    """One chain's share of a named tuple of arrays."""
    return parts._make(part[chain] for part in parts)
