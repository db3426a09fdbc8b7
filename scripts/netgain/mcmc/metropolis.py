"""Metropolis-Hastings moves for many chains at once. Positions have shape (dimensions, chains)."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np

from netgain.core.arrays import Bools, Floats

# A position's log density, then any arrays that the caller wants kept in step with it (chains last).
State = tuple[Floats, ...]


def accept(log_ratio: Floats, rng: np.random.Generator) -> Bools:
    """Accept each proposal with probability exp(log_ratio). A ratio that is not finite is rejected."""
    return np.isfinite(log_ratio) & (log_ratio > -rng.standard_exponential(log_ratio.shape))


@dataclass(frozen=True)
class BlockProposal:
    """A multivariate t at the mean and covariance of earlier draws, and a random walk of the same shape."""

    mean: Floats
    factor: Floats
    inverse_factor: Floats
    df: float = 6.0

    @classmethod
    def fit(cls, draws: Floats, *, df: float = 6.0) -> Self:
        """From draws of shape (dimensions, ...), pooled over chains."""
        flat = draws.reshape(len(draws), -1)
        covariance = np.atleast_2d(np.cov(flat))
        factor = np.linalg.cholesky(covariance + np.diag(1e-9 * np.diag(covariance) + 1e-14))
        return cls(flat.mean(axis=1, keepdims=True), factor, np.linalg.inv(factor), df)

    def draw(self, chains: int, rng: np.random.Generator) -> Floats:
        spread = np.sqrt(self.df / rng.chisquare(self.df, chains))
        return self.mean + self.factor @ rng.standard_normal((len(self.mean), chains)) * spread

    def log_density(self, position: Floats) -> Floats:
        """Up to a constant."""
        distance = np.square(self.inverse_factor @ (position - self.mean)).sum(axis=0)
        return -(self.df + len(self.mean)) / 2 * np.log1p(distance / self.df)

    def walk(self, position: Floats, scale: float, rng: np.random.Generator) -> Floats:
        return position + scale * (self.factor @ rng.standard_normal(position.shape))


def move(
    position: Floats,
    state: State,
    candidate: Floats,
    target: Callable[[Floats], State],
    rng: np.random.Generator,
    correction: Floats | float = 0.0,
) -> tuple[Floats, State]:
    """Accept or reject `candidate` chain by chain; `correction` is log q(position) - log q(candidate)."""
    with np.errstate(all="ignore"):
        proposed = target(candidate)
        taken = accept(proposed[0] - state[0] + correction, rng)
    kept = tuple(np.where(taken, new, old) for new, old in zip(proposed, state, strict=True))
    return np.where(taken, candidate, position), kept


def block_move(
    position: Floats,
    state: State,
    target: Callable[[Floats], State],
    proposal: BlockProposal,
    rng: np.random.Generator,
    *,
    walk_scale: float = 0.6,
) -> tuple[Floats, State]:
    """An independence move, which crosses the bulk at once, then a random walk, which frees the tails.

    `state` is `target(position)`. The target's log density is -inf outside its support.
    """
    candidate = proposal.draw(position.shape[1], rng)
    correction = proposal.log_density(position) - proposal.log_density(candidate)
    position, state = move(position, state, candidate, target, rng, correction)
    return move(position, state, proposal.walk(position, walk_scale, rng), target, rng)
