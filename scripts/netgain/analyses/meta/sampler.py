"""Metropolis-Hastings for the trivariate model, on many chains at once and without gradients.

Each binomial likelihood has a Gaussian *stand-in* exp(hθ - ωθ²/2). Under the stand-ins, the mean μ given Σ and
each study's logits θ given both are normal. The chains carry μ and θ standardised by those normals, which leaves them
nearly independent of Σ for large and small studies alike, so that Σ can cross its posterior in one move. The
stand-ins only shape the coordinates: the target is the exact posterior.

Arrays are (3, studies, chains), or (3, chains) for what all studies share.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from scipy.special import expit, logit

from netgain.analyses.meta.matrices import (
    gram,
    invert_lower,
    log_determinant,
    squared_length,
    times,
    transposed_times,
    whitener,
)
from netgain.analyses.meta.priors import Heterogeneity, Prior, WishartPrior
from netgain.core.arrays import Floats, Ints
from netgain.mcmc.metropolis import BlockProposal, accept, block_move, move

_WARMUP_CHAINS = 64  # fewer would cost nearly as much, and fit the proposal badly
_REFITS = (0, 0.1, 0.2, 0.4, 0.7, 1)
_JITTER = 0.3
_WALK_SD = 1.2
_DF = 10.0
_FEW_COUNTS = 10
_CERTAIN = 500.0  # a logit past which the likelihood no longer changes, short of overflow


class Point(NamedTuple):
    """Where the chains are. θ = `mean` + `spread`ᵀ (`offset` + z); `terms` is each study's part of the density."""

    log_density: Floats
    mean: Floats
    factor: Floats
    inverse: Floats
    spread: Floats
    offset: Floats
    logits: Floats
    terms: Floats


class _Frame(NamedTuple):
    """What follows from Σ. μ = `mean_spread`ᵀ (`mean_offset` + x), and a study's offset is `pull` - `weighted` μ."""

    heterogeneity: Heterogeneity
    spread: Floats
    weighted: Floats
    pull: Floats
    mean_spread: Floats
    mean_offset: Floats


class Sampler:
    """Warmed-up chains on the posterior of the trivariate model.

    Parameters
    ----------
    successes, trials : (3, studies)
        Events of all, true positives of events, and true negatives of non-events.
    """

    _position: Floats  # x, then the coordinates of Σ
    _effects: Floats  # z

    def __init__(
        self, successes: Ints, trials: Ints, prior: Prior, rng: np.random.Generator, *, chains: int, warmup: int
    ) -> None:
        self._successes = successes[..., None].astype(float)
        self._trials = trials[..., None].astype(float)
        self._prior = prior
        self._rng = rng
        self._sweeps = 0
        # With almost no false negatives at all, say, the mean is far from normal and needs a move of its own.
        self._skewed = np.minimum(successes.sum(axis=1), (trials - successes).sum(axis=1)).min() < _FEW_COUNTS
        self._start(max(chains, _WARMUP_CHAINS))
        for begin, end in pairwise(sorted({round(share * warmup) for share in _REFITS})):
            self._adapt(end - begin)
        self._position = self._position[:, :chains].copy()
        self._effects = self._effects[..., :chains].copy()
        self._point = self._target(self._position)

    def draws(self, count: int, thin: int = 1) -> Iterator[Point]:
        """The chains' next `count` points, `thin` sweeps apart. Nothing adapts any more."""
        for _ in range(count):
            for _ in range(thin):
                self._sweep()
            yield self._point

    def _start(self, chains: int) -> None:
        share = (self._successes + 0.5) / (self._trials + 1)
        self._curvature = self._trials * share * (1 - share)
        self._slope = self._curvature * logit(share)
        sd = np.maximum(logit(share).std(axis=1), 0.1)
        coordinates = self._prior.start(sd, _JITTER * self._rng.standard_normal((6, chains)))
        self._position = np.vstack([self._rng.standard_normal((3, chains)), coordinates])
        self._effects = self._rng.standard_normal((3, share.shape[1], chains))
        self._point = self._target(self._position)
        self._fit_proposals(self._position)

    def _adapt(self, sweeps: int) -> None:
        """Run, then refit the stand-ins and the proposal to the later part of that run."""
        moments = np.zeros((3, *self._trials.shape))
        visited = []
        for index, point in enumerate(self.draws(sweeps)):
            if index >= sweeps // 4:
                visited.append(np.vstack([point.mean, self._position[3:]]))
                if (sweeps - index) % 4 == 1:
                    share = expit(point.logits)
                    moments += np.mean([share, share * (1 - share), point.logits], axis=-1, keepdims=True)
        # The stand-in matches the mean slope and curvature of the log likelihood: with p = expit θ, for y of n,
        #     ω = n E[p (1 − p)],    h = y − n E[p] + ω E[θ]
        share, variance, logits = moments / -(-len(visited) // 4)
        self._curvature = self._trials * variance
        self._slope = self._successes - self._trials * share + self._curvature * logits
        self._relocate(self._position[3:])
        # The visited means are standardised afresh, since the new stand-ins define other coordinates.
        kept = visited[:: -max(1, len(visited) // 40)]
        positions = [np.vstack([_standardised(self._frame(old[3:]), old[:3]), old[3:]]) for old in kept]
        self._fit_proposals(np.hstack(positions))

    def _fit_proposals(self, positions: Floats) -> None:
        self._proposal = BlockProposal.fit(positions, df=_DF)
        self._mean_proposal = BlockProposal.fit(positions[:3], df=_DF)

    def _sweep(self) -> None:
        self._position, state = block_move(self._position, self._point, self._target, self._proposal, self._rng)
        self._point = Point(*state)
        self._move_effects()
        if isinstance(self._prior, WishartPrior):
            # With few studies the correlations pile up near -1 and 1, where the block proposal rarely lands.
            deviations = self._point.logits - self._point.mean[:, None]
            self._move_mean(self._relocate(self._prior.draw_given(deviations, self._rng)))
        elif self._skewed:
            self._move_mean(self._frame(self._position[3:]))
        self._sweeps += 1

    def _move_mean(self, frame: _Frame) -> None:
        old = self._position[:3]
        proposal = self._mean_proposal
        new = proposal.draw(old.shape[1], self._rng)
        correction = proposal.log_density(old) - proposal.log_density(new)
        self._position[:3], state = move(old, self._point, new, partial(self._locate, frame), self._rng, correction)
        self._point = Point(*state)

    def _move_effects(self) -> None:
        """Propose each study's effects afresh, or by a random walk, which frees the long tail of a zero cell."""
        point = self._point
        old = self._effects
        new = self._rng.standard_normal(old.shape)
        if self._sweeps % 2:
            new = old + _WALK_SD * new
            correction = np.zeros(1)
        else:
            correction = (squared_length(new) - squared_length(old)) / 2
        logits, terms = self._studies(point.mean, point.inverse, point.spread, point.offset + new)
        taken = accept(terms - point.terms + correction, self._rng)
        terms = np.where(taken, terms, point.terms)
        self._effects = np.where(taken, new, old)
        self._point = point._replace(
            log_density=point.log_density + (terms - point.terms).sum(axis=0),
            logits=np.where(taken, logits, point.logits),
            terms=terms,
        )

    def _relocate(self, coordinates: Floats) -> _Frame:
        """Take these coordinates of Σ, or new stand-ins, while μ and θ stay where they are."""
        frame = self._frame(coordinates)
        mean = self._point.mean
        whitened = transposed_times(invert_lower(frame.spread), self._point.logits - mean[:, None])
        self._effects = whitened - frame.pull + times(frame.weighted, mean[:, None])
        self._position = np.vstack([_standardised(frame, mean), coordinates])
        self._point = self._locate(frame, self._position[:3])
        return frame

    def _frame(self, coordinates: Floats) -> _Frame:
        heterogeneity = self._prior(coordinates)
        # Given μ, a study's logits have the covariance (Σ⁻¹ + diag ω)⁻¹ = spreadᵀ spread: (3, 3, studies, chains).
        spread = whitener(gram(heterogeneity.inverse)[:, :, None], self._curvature)
        weighted = spread * self._curvature
        pull = times(spread, self._slope)
        # With the studies' logits integrated out, each informs μ with the precision (Σ + diag(1/ω))⁻¹.
        precision = gram(heterogeneity.root) - np.einsum("kisc,kjsc->ijc", weighted, weighted)
        shift = transposed_times(heterogeneity.root, heterogeneity.centre) + self._slope.sum(axis=1)
        mean_spread = whitener(precision, self._curvature.sum(axis=1))
        mean_offset = times(mean_spread, shift - np.einsum("kisc,ksc->ic", weighted, pull))
        return _Frame(heterogeneity, spread, weighted, pull, mean_spread, mean_offset)

    def _locate(self, frame: _Frame, standardised_mean: Floats) -> Point:
        factor, inverse, log_prior, root, centre = frame.heterogeneity
        mean = transposed_times(frame.mean_spread, frame.mean_offset + standardised_mean)
        offset = frame.pull - times(frame.weighted, mean[:, None])
        logits, terms = self._studies(mean, inverse, frame.spread, offset + self._effects)
        # log density = Σ (log likelihood + log N(θ | μ, Σ)) + log priors + the log Jacobians of z → θ and x → μ
        studies = (terms + log_determinant(frame.spread)).sum(axis=0) + len(terms) * log_determinant(inverse)
        shared = log_prior - squared_length(times(root, mean) - centre) / 2 + log_determinant(frame.mean_spread)
        return Point(studies + shared, mean, factor, inverse, frame.spread, offset, logits, terms)

    def _studies(self, mean: Floats, inverse: Floats, spread: Floats, whitened: Floats) -> tuple[Floats, Floats]:
        """Each study's logits θ, and its term Σ (y θ − n log(1 + e^θ)) − (θ − μ)ᵀ Σ⁻¹ (θ − μ)/2."""
        deviations = transposed_times(spread, whitened)
        logits = deviations + mean[:, None]
        capped = np.minimum(logits, _CERTAIN)
        likelihood = self._successes * capped - self._trials * np.log(1 + np.exp(capped))
        return logits, likelihood.sum(axis=0) - squared_length(times(inverse[:, :, None], deviations)) / 2

    def _target(self, position: Floats) -> Point:
        return self._locate(self._frame(position[3:]), position[:3])


def _standardised(frame: _Frame, mean: Floats) -> Floats:
    return transposed_times(invert_lower(frame.mean_spread), mean) - frame.mean_offset
