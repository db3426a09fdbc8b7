"""Sampling until the diagnostics pass."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

Summary = TypeVar("Summary")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class SamplingRun(Generic[Summary]):
    """The last round's summary, and why sampling stopped. `draws` is per chain."""

    summary: Summary
    converged: bool
    draws: int
    rounds: int
    stop_reason: str


def run_until_converged(
    advance: Callable[[int], None],
    assess: Callable[[], tuple[Summary, bool]],
    *,
    draws: int,
    max_draws: int,
    max_rounds: int | None = None,
    doubling: bool = False,
    resample: bool = True,
    label: str = "sampler",
) -> SamplingRun[Summary]:
    """Continue the same warmed-up chains until they pass, or a limit is reached.

    Parameters
    ----------
    advance
        Adds that many draws to every chain, and stores them.
    assess
        Summarises all draws so far, and says whether they pass.
    draws, max_draws
        Per chain. The limits are counts, never a clock, so results do not depend on the machine.
    doubling
        Double the total each round (the last round may be short), in place of adding `draws`.
    """
    total = 0
    rounds = 0
    more = draws
    while True:
        advance(more)
        total = total + more
        rounds = rounds + 1
        summary, passed = assess()
        log.info("%s: %d draws per chain, %s", label, total, "converged" if passed else "not converged")
        more = min(total, max_draws - total) if doubling else draws
        stops = {
            "diagnostics_passed": passed,
            "auto_resample_off": not resample,
            "max_rounds_reached": rounds == max_rounds,
            "max_draws_reached": more <= 0 or total + more > max_draws,
        }
        if reason := next((name for name, met in stops.items() if met), None):
            if not passed:
                log.warning("%s stopped without converging (%s).", label, reason)
            return SamplingRun(summary, passed, total, rounds, reason)
