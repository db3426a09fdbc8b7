"""Value of information. Each value is a mean opportunity loss within draws, so it is never negative.

Utilities have the strategies on their first axis, and (chains, draws) on their last two.
"""

from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from netgain.analyses.meta.population import LogitPopulation
from netgain.analyses.meta.quantities import probability, setting_utilities, utilities
from netgain.core.arrays import Floats, batches
from netgain.errors import InputError
from netgain.mcmc.diagnostics import MANY_CHAINS, mcse_by_chain

_PREVALENCE_NODES = 20
_ACCURACY_NODES = 12
_GRID_ACCURACY_NODES = 8
_SETTINGS_PER_DRAW = 32
_GRID_POINTS = (241, 481, 961, 1921, 3841)
_GRID_DRAWS = 10_000
_GRID_THINNING = 3
_MASS_ERROR = 0.001


@dataclass(frozen=True)
class PosteriorMean:
    """A posterior mean and its Monte Carlo error."""

    value: float
    mcse: float

    @classmethod
    def of(cls, draws: Floats) -> Self:
        return cls(float(draws.mean()), float(mcse_by_chain(draws)))

    @property
    def sigma(self) -> float:
        """How many errors the value lies from 0."""
        return abs(self.value) / self.mcse if self.mcse else np.inf

    def passes(self, sigma_min: float, tolerance: float) -> bool:
        return self.sigma >= sigma_min or self.mcse <= tolerance


@dataclass(frozen=True)
class Decision:
    """The best strategy on average, its lead over the next, and the mean loss from not knowing the draw."""

    expected: list[PosteriorMean]
    winner: int
    gap: PosteriorMean
    evpi: PosteriorMean

    @classmethod
    def of(cls, utility: Floats) -> Self:
        expected = [PosteriorMean.of(strategy) for strategy in utility]
        winner, runner_up, _ = sorted(range(3), key=lambda strategy: -expected[strategy].value)
        gap = utility[winner] - utility[runner_up]
        loss = utility.max(axis=0) - utility[winner]
        return cls(expected, winner, PosteriorMean.of(gap), PosteriorMean.of(loss))

    @property
    def current(self) -> float:
        return self.expected[self.winner].value


@cache
def _normal_rule(nodes: int) -> tuple[Floats, Floats]:
    """Gauss-Hermite nodes, as a column, and weights for the mean over a standard normal."""
    scores, weights = hermegauss(nodes)
    return scores[:, None], weights / weights.sum()


def _mean_accuracy(population: LogitPopulation, score: Floats, nodes: int) -> list[Floats]:
    """Mean sensitivity and specificity of the settings whose prevalence has these (points, draws) scores."""
    scores, weights = _normal_rule(nodes)
    return [weights @ probability(mean[:, None] + sd * scores) for mean, sd in population.accuracy_given(score)]


def expected_shares(population: LogitPopulation) -> Floats:
    """(3, chains, draws) prevalence, true positives and false positives, averaged over all settings."""
    # E[p], E[p sensitivity] and E[(1 − p)(1 − specificity)], by quadrature over the prevalence p: (nodes, draws)
    flat = population.flat()
    scores, weights = _normal_rule(_PREVALENCE_NODES)
    shares = np.empty_like(flat.mean)
    for part in batches(shares.shape[1], _PREVALENCE_NODES * _ACCURACY_NODES):
        some = flat.select(part)
        prevalence = probability(some.mean[0] + some.factor[0, 0] * scores)
        sensitivity, specificity = _mean_accuracy(some, scores, _ACCURACY_NODES)
        shares[:, part] = weights @ np.array(
            [prevalence, prevalence * sensitivity, (1 - prevalence) * (1 - specificity)]
        )
    return shares.reshape(population.mean.shape)


def population_decision(population: LogitPopulation, threshold: float) -> Decision:
    """One strategy for all settings. Its `evpi` is the value of knowing their distribution."""
    prevalence, tp, fp = expected_shares(population)
    return Decision.of(utilities(prevalence, tp, fp, threshold))


def cluster_evpi(population: LogitPopulation, threshold: float, winner: int, rng: np.random.Generator) -> PosteriorMean:
    """The value of knowing each setting's own prevalence and accuracy, by simulating settings in mirrored pairs."""
    flat = population.flat()
    loss = np.zeros(flat.mean.shape[1])
    for part in batches(len(loss), _SETTINGS_PER_DRAW):
        some = LogitPopulation(flat.mean[:, None, part], flat.factor[:, :, None, part])
        scores = rng.standard_normal((3, _SETTINGS_PER_DRAW // 2, part.stop - part.start))
        utility = setting_utilities(some.setting(np.concatenate([scores, -scores], axis=1)), threshold)
        loss[part] = (utility.max(axis=0) - utility[winner]).mean(axis=0)
    return PosteriorMean.of(loss.reshape(population.mean.shape[1:]))


def prevalence_evppi(population: LogitPopulation, threshold: float, winner: int) -> PosteriorMean:
    """The value of knowing each setting's prevalence and nothing else.

    On a grid of logit prevalence, each strategy's utility is averaged over the draws with their densities as
    weights, and only then is the best one chosen. The error is that among chains with this choice held fixed.
    """
    chains, draws = population.mean.shape[1:]
    thinned = population.select(slice(None, None, int(np.clip(chains * draws // _GRID_DRAWS, 1, _GRID_THINNING))))
    flat = thinned.flat()
    grid, widths = _prevalence_grid(flat)
    prevalence = probability(grid)
    total = flat.mean.shape[1]
    # Too few chains are cut into stretches, whose means are nearly independent too.
    groups = min(chains * -(-MANY_CHAINS // chains), total)
    edges = np.arange(groups + 1) * total // groups
    # sums[group, strategy, point] = Σ over the group's draws of utility(point) × density(point)
    sums = np.zeros((groups, 3, len(grid)))
    for group in range(groups):
        members = flat.select(slice(edges[group], edges[group + 1]))
        for part in batches(members.mean.shape[1], len(grid) * _GRID_ACCURACY_NODES, cells=100_000):
            some = members.select(part)
            score = some.prevalence_score(grid)
            sensitivity, specificity = _mean_accuracy(some, score, _GRID_ACCURACY_NODES)
            utility = utilities(prevalence, prevalence * sensitivity, (1 - prevalence) * (1 - specificity), threshold)
            sums[group] += np.vecdot(utility, _density(some, score))
    best = sums.sum(axis=0).argmax(axis=0)
    gains = (sums[:, best, np.arange(len(grid))] - sums[:, winner]) @ widths
    return PosteriorMean(max(gains.sum() / total, 0.0), (gains / np.diff(edges)).std(ddof=1) / np.sqrt(groups))


def _density(population: LogitPopulation, score: Floats) -> Floats:
    # The cap keeps the exponential clear of the subnormal numbers, on which it is slow.
    return np.exp(np.minimum(score * score, 1000) / -2) / (np.sqrt(2 * np.pi) * population.factor[0, 0])


def _prevalence_grid(flat: LogitPopulation) -> tuple[Floats, Floats]:
    """A column of logits and their widths, on which the predictive density integrates to 1.

    The points are dense where the settings are and thin out in the tails, so they suit near-identical prevalences
    as well as the very long tails of two or three studies.
    """
    mean = flat.mean[0]
    sd = flat.factor[0, 0]
    centre = np.median(mean)
    scale = np.hypot(np.median(sd), np.median(np.abs(mean - centre)))
    reach = np.arcsinh((np.abs(mean - centre) + 7 * sd).max() / scale)
    for points in _GRID_POINTS:
        steps = np.linspace(-reach, reach, points)
        grid = centre + scale * np.sinh(steps)[:, None]
        widths = scale * np.cosh(steps) * (steps[1] - steps[0])
        parts = map(flat.select, batches(len(mean), points))
        mass = sum((widths @ _density(some, some.prevalence_score(grid))).sum() for some in parts) / len(mean)
        if abs(mass - 1) <= _MASS_ERROR:
            return grid, widths
    raise InputError(
        "The prior holds the variance of prevalence so near 0 that the value of knowing a prevalence cannot be "
        "computed. Widen the prior, or set voi: false."
    )
