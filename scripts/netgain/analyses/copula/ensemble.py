"""Many matrices fit the paper about equally well: draws from exp(-chi2 / 2) on the structure's box.

The z-scores are almost quadratic in the parameters. So the chains roam on a cheap quadratic stand-in, and each
long move is then accepted or rejected with the real chi-square, which keeps the target exact.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit, logit

from netgain.analyses.copula.distribution import Ensemble
from netgain.analyses.copula.fit import COARSE, EXACT, FINE, jacobian, probabilities, residuals
from netgain.analyses.copula.structure import Structure, is_sound
from netgain.analyses.copula.targets import Targets
from netgain.core.arrays import Floats
from netgain.errors import InputError
from netgain.mcmc.diagnostics import Diagnostics, diagnose
from netgain.mcmc.driver import run_until_converged
from netgain.mcmc.metropolis import BlockProposal, State, block_move, move

RHAT_MAX = 1.01
ESS_MIN = 1000
_CHAINS = 64
_DRAWS = 100
_MAX_DRAWS = 800
_WARMUP = 5
_ROAMING_STEPS = 16
_TRACED_CHAINS = 4


@dataclass
class _Sampler:
    """Positions are (parameters, chains), on the logit scale of the box."""

    structure: Structure
    targets: Targets
    best: Floats
    rng: np.random.Generator

    def __post_init__(self) -> None:
        # The error of the coarse integral is almost the same across the box, so that at the best fit corrects it.
        exact, rough = (residuals(self.structure, self.best, self.targets, n) for n in (EXACT, COARSE))
        self._correction = (exact - rough)[:-1]
        slopes = jacobian(self.structure, self.best, self.targets, COARSE)[:-1]
        self._pairs = np.triu_indices(len(self.best) + 1)
        # The first stand-in is the tangent at the best fit.
        self._weights = np.zeros((len(self._pairs[0]), len(slopes)))
        self._weights[: len(self.best) + 1] = [exact[:-1], *slopes.T]
        self.draws = np.empty((len(self.best), _CHAINS, 0))

    def theta(self, position: Floats) -> Floats:
        return self.structure.lower + (self.structure.upper - self.structure.lower) * expit(position.T)

    def z_scores(self, theta: Floats) -> Floats:
        return residuals(self.structure, theta, self.targets, COARSE)[..., :-1] + self._correction

    def _approximate(self, position: Floats) -> State:
        """Log density under the stand-in: -Σ z² / 2, plus the log Jacobian of the logit scale; -inf if unsound."""
        theta = self.theta(position)
        volume = -(np.logaddexp(0, position) + np.logaddexp(0, -position)).sum(axis=0)
        sound = is_sound(self.structure.matrix(theta))
        return (np.where(sound, volume - np.square(self._stand_in(theta)).sum(axis=-1) / 2, -np.inf),)

    def _error(self, position: Floats) -> State:
        """Log of the real density over the stand-in's."""
        theta = self.theta(position)
        return ((np.square(self._stand_in(theta)) - np.square(self.z_scores(theta))).sum(axis=-1) / 2,)

    def warm_up(self) -> None:
        """Explore the stand-in with many chains, and refit it where they went, three times over."""
        size = len(self.best)
        position = self._start(max(400, 3 * (size + 1) * (size + 2) // 2))
        for _ in range(3):
            state = self._approximate(position)
            for _ in range(6):
                self._proposal = BlockProposal.fit(position)
                for _ in range(5):
                    position, state = block_move(position, state, self._approximate, self._proposal, self.rng)
            theta = self.theta(position)
            self._weights[:] = np.linalg.lstsq(self._quadratic(theta), self.z_scores(theta))[0]
        self._position = position[:, :_CHAINS]
        self.advance(_WARMUP)
        self.draws = self.draws[..., :0]

    def _start(self, count: int) -> Floats:
        share = (self.best - self.structure.lower) / (self.structure.upper - self.structure.lower)
        tried = logit(np.clip(share, 0.02, 0.98))[:, None] + self.rng.normal(0, 0.5, (len(share), 10 * count))
        sound = np.flatnonzero(np.isfinite(self._approximate(tried)[0]))
        if len(sound) < 5 * len(share):
            raise InputError("copula.ensemble: the structure gives no valid correlation matrix. Widen its bounds.")
        return tried[:, np.resize(sound, count)]

    def _quadratic(self, theta: Floats) -> Floats:
        """Every product of two of 1 and the parameters' distances from the best fit: (chains, pairs)."""
        terms = np.column_stack([np.ones(len(theta)), theta - self.best])
        return terms[:, self._pairs[0]] * terms[:, self._pairs[1]]

    def _stand_in(self, theta: Floats) -> Floats:
        return self._quadratic(theta) @ self._weights

    def advance(self, count: int) -> None:
        """Add `count` draws to each chain. Each roams on the stand-in, and is then judged by the real density."""
        position = self._position
        error = self._error(self._position)
        kept = []
        for _ in range(count):
            candidate = position
            state = self._approximate(position)
            for _ in range(_ROAMING_STEPS):
                candidate, state = block_move(candidate, state, self._approximate, self._proposal, self.rng)
            # Closing with the move that opened makes the sequence a palindrome, and so reversible.
            fresh = self._proposal.draw(_CHAINS, self.rng)
            correction = self._proposal.log_density(candidate) - self._proposal.log_density(fresh)
            candidate, state = move(candidate, state, fresh, self._approximate, self.rng, correction)
            position, error = move(position, error, candidate, self._error, self.rng)
            kept.append(self.theta(position).T)
        self._position = position
        self.draws = np.concatenate([self.draws, np.stack(kept, axis=-1)], axis=-1)

    def assess(self) -> tuple[Diagnostics, bool]:
        found = diagnose(self.draws)
        return found, bool(found.passed(RHAT_MAX, ESS_MIN).all())


def sample_ensemble(
    structure: Structure, best: Floats, targets: Targets, members: int, rng: np.random.Generator
) -> tuple[Ensemble, dict[str, pd.DataFrame]]:
    """Sample until R-hat and ESS pass, and keep `members` evenly spaced draws; with the result tables."""
    sampler = _Sampler(structure, targets, best, rng)
    sampler.warm_up()
    run = run_until_converged(
        sampler.advance, sampler.assess, draws=_DRAWS, max_draws=_MAX_DRAWS, doubling=True, label="copula ensemble"
    )
    draws = sampler.draws.reshape(len(best), -1)
    chosen = draws[:, np.linspace(0, draws.shape[1] - 1, members).astype(int)].T
    shares = probabilities(structure, chosen, targets, FINE)
    quantiles = dict(zip(("q05", "median", "q95"), np.quantile(draws, [0.05, 0.5, 0.95], axis=1), strict=True))
    found = {"rhat": run.summary.rhat, "ess": run.summary.ess_bulk, "ess_tail": run.summary.ess_tail}
    steps = np.arange(0, run.draws, run.draws // _DRAWS)
    index = pd.MultiIndex.from_product([structure.names, range(1, _TRACED_CHAINS + 1), steps + 1])
    traces = pd.Series(sampler.draws[:, :_TRACED_CHAINS, steps].ravel().round(4), index, name="value")
    parameters = dict(zip(structure.names, chosen.T, strict=True))
    chi2 = np.square(targets.z_scores(shares)).sum(axis=-1)
    tables = {
        "ensemble": pd.DataFrame({"parameter": structure.names, **quantiles, **found, "converged": run.converged}),
        "ensemble_members": pd.DataFrame({"member": np.arange(1, members + 1), **parameters, "chi2": chi2}),
        "ensemble_traces": traces.rename_axis(["parameter", "chain", "draw"]).reset_index(),
    }
    return Ensemble(targets.profiles, targets.logit, probabilities(structure, best, targets), shares), tables
