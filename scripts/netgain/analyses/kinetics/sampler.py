"""The course of one fit: warm-up, the choice of noise, and sampling until the population's quantities have converged.

`chains` holds the chains and their draws, `group` feeds the compiled moves of `sweep`, and `tuning` tunes them.
"""

import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from netgain.analyses.kinetics.chains import Chains
from netgain.analyses.kinetics.convergence import AIM, CONVERGED
from netgain.analyses.kinetics.panel import Panel
from netgain.analyses.kinetics.posterior import CurvePosterior
from netgain.analyses.kinetics.priors import Priors, Wishart
from netgain.analyses.kinetics.re_exposure import late_rises, re_exposed
from netgain.analyses.kinetics.settings_typed import ChainSettings
from netgain.errors import InputError
from netgain.mcmc.diagnostics import diagnose
from netgain.mcmc.driver import run_until_converged

_PILOT_DRAWS = 30
_LONG_WARMUP = 3  # times the first: for data with late rises, and for chains that turn out to disagree
_PROGRESS_SECONDS = 15
_ON_SCREEN = {"progress": True}
_PROGRESS_DRAWS = 500  # per chain, for the R-hat that is shown on the way

log = logging.getLogger(__name__)


class _Sampling:
    """One set of chains, with one kind of noise."""

    def __init__(
        self, panel: Panel, priors: Priors, chains: int, t_noise: bool, rng: np.random.Generator, label: str
    ) -> None:
        self._panel = panel
        self._model = priors.model
        self._count = chains
        self._label = label
        self._chains = Chains(panel, priors, chains, t_noise, rng)
        self._discarded = 0
        self._reported = time.monotonic()

    def warm_up(self, draws: int) -> None:
        """Any draws so far become part of the warm-up."""
        self._discarded += self._chains.drawn + draws
        self._chains.forget()
        for done in self._now_and_then(self._chains.warm_up(draws)):
            log.info("%s: warm-up %d of %d", self._label, done, draws, extra=_ON_SCREEN)

    def has_late_rises(self) -> bool:
        self._advance(_PILOT_DRAWS)
        found = late_rises(self._panel, self._chains.population())
        self._chains.forget()
        return bool(found.any())

    def run(self, draws: int, max_draws: int, second_warmup: int) -> CurvePosterior:
        """Chains that disagree after their first `draws` may not have arrived. They start over, if the cap allows."""
        self._advance(draws)
        if second_warmup and 4 * draws <= max_draws and not self._present_rhat() <= CONVERGED.rhat:
            log.info("%s: the chains disagree, so the warm-up goes on", self._label)
            self.warm_up(second_warmup)

        total = 0

        def advance(more: int) -> None:
            nonlocal total
            total += more
            if total > self._chains.drawn:
                self._advance(total - self._chains.drawn)

        def assess() -> tuple[CurvePosterior, bool]:
            posterior = self._posterior()
            found = posterior.diagnostics
            log.info("%s: R-hat up to %.3f, bulk ESS down to %.0f", self._label, found.rhat.max(), found.ess_bulk.min())
            limits = CONVERGED if total >= max_draws else AIM
            return posterior, bool(limits.met(found.rhat, found.ess_bulk).all())

        run = run_until_converged(advance, assess, draws=draws, max_draws=max_draws, doubling=True, label=self._label)
        return run.summary

    def _advance(self, draws: int) -> None:
        target = self._chains.drawn + draws
        for done in self._now_and_then(self._chains.advance(draws)):
            rhat = self._present_rhat()
            log.info("%s: draw %d of %d, R-hat up to %.3f", self._label, done, target, rhat, extra=_ON_SCREEN)

    def _now_and_then(self, progress: Iterator[int]) -> Iterator[int]:
        for done in progress:
            if time.monotonic() - self._reported >= _PROGRESS_SECONDS:
                self._reported = time.monotonic()
                yield done

    def _present_rhat(self) -> float:
        population = self._chains.population()
        stored = len(population) // self._count
        if stored < 4:
            return np.nan
        kept = np.arange(len(population)).reshape(self._count, -1)[:, :: 1 + stored // _PROGRESS_DRAWS]
        _, values = population.take(kept.ravel()).quantities(self._model, self._panel.biomarkers)
        return float(diagnose(values.reshape(len(values), self._count, -1)).rhat.max())

    def _posterior(self) -> CurvePosterior:
        population = self._chains.population()
        keys, values = population.quantities(self._model, self._panel.biomarkers)
        values = values.reshape(len(keys), self._count, -1)
        subjects, noise_sd = self._chains.subjects()
        drawn = self._chains.drawn
        return CurvePosterior(population, keys, values, diagnose(values), subjects, noise_sd, self._discarded, drawn)


@contextmanager
def _within_floats(label: str) -> Iterator[None]:
    """Vague priors overflow in what only shapes the proposals, which is harmless. Nearly flat ones lose the chains."""
    try:
        with np.errstate(all="ignore"):
            yield
    except (FloatingPointError, np.linalg.LinAlgError):
        raise InputError(
            f"{label}: the priors are so vague that the chains drift beyond what numbers can hold. "
            "Tighten mean_precision, omega and nu, or use the default priors."
        ) from None


def sample(
    panel: Panel,
    priors: Priors,
    rng: np.random.Generator,
    settings: ChainSettings,
    *,
    noise: str = "normal",
    label: str = "kinetics",
) -> CurvePosterior:
    """The posterior of the hierarchical model `priors.model`. With a panel of no rows it is the prior.

    Parameters
    ----------
    settings
        The draws double until every population quantity meets `convergence.AIM`, or up to `max_draws`.
    noise : {"normal", "t", "auto"}
        "auto" is normal unless some subjects rise late. Under normal noise those split the posterior between late
        peaks and large noise, so the fit moves to t noise. The Kronecker model, in which a subject's other biomarkers
        can settle that, moves only if it fails to converge.
    label
        Names the fit in the log, which shows the progress of a long one.
    """
    chains = settings.chains
    warmup = settings.warmup
    max_draws = settings.max_draws
    draws = min(settings.draws, max_draws)
    long_warmup = _LONG_WARMUP * warmup

    def with_t_noise() -> CurvePosterior:
        log.info("%s: some subjects rise late, so the fit moves to t noise", label)
        sampling = _Sampling(panel, priors, chains, True, rng, label)
        sampling.warm_up(warmup + long_warmup)
        return sampling.run(draws, max_draws, second_warmup=0)

    with _within_floats(label):
        sampling = _Sampling(panel, priors, chains, noise == "t", rng, label)
        sampling.warm_up(warmup)
        if not sampling.has_late_rises():
            posterior = sampling.run(draws, max_draws, second_warmup=long_warmup)
        elif noise == "auto" and priors.model != "kronecker":
            return with_t_noise()
        else:
            sampling.warm_up(long_warmup)
            posterior = sampling.run(draws, max_draws, second_warmup=0)
        if noise != "auto" or posterior.converged or re_exposed(panel, posterior.population, posterior.subjects).empty:
            return posterior
        return with_t_noise()


def compile_moves() -> None:
    """Compile the moves, unless this installation has already, by one draw of a tiny study."""
    index = np.zeros(2, dtype=int)
    panel = Panel("all", 2, ("a",), np.arange(2), index, np.ones(2), np.zeros(2), index)
    priors = Priors("shared", np.zeros((1, 5)), np.ones(5), 1, 1, Wishart(np.ones(5), 7), None)
    _Sampling(panel, priors, 1, False, np.random.default_rng(0), "kinetics").warm_up(1)
