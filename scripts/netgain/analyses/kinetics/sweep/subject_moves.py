"""Metropolis steps of single subjects given the population, each subject accepted or rejected on its own.

Data fix the rate of decay at the log level y where they lie, log alpha + k y. That makes a curved ridge of log alpha
and log k, the more so the further y is from 0. So steps are drawn with that rate in the place of log alpha: these
are the walk's coordinates. The map has Jacobian 1.
"""

import math

import numpy as np

from netgain.analyses.kinetics.sweep.arithmetic import (
    HALF,
    ONE,
    TWO,
    ZERO,
    add_scaled,
    combine,
    exp,
    fill,
    inner,
    log,
    single,
)
from netgain.analyses.kinetics.sweep.arrays import LOG_ALPHA, LOG_K, SIZE, ChainState, SlottedRows, Tuning, Work
from netgain.analyses.kinetics.sweep.likelihood import log_likelihoods
from netgain.core.arrays import Floats, Ints

_LOG_SHORTEST = single(math.log(0.1))


@inner
def walk(
    rows: SlottedRows, tuning: Tuning, chain: ChainState, work: Work, b: int, draws: Ints, uniforms: Floats
) -> None:
    """A random-walk step of biomarker `b`'s curves, shaped like each curve's posterior."""
    for p in range(len(draws)):
        _shaped(work.step[b, p], tuning.walk_root[b, p], draws)
    _judge(rows, chain, work, b, b + 1, uniforms)


@inner
def archive_step(
    rows: SlottedRows, tuning: Tuning, chain: ChainState, work: Work, snapshots: Ints, uniforms: Floats
) -> None:
    """A step of ±γ times the difference of two of the subject's earlier positions (ter Braak and Vrugt 2008).

    Such steps follow ridges, move a subject's biomarkers together and, as γ is log-uniform from 0.1 to 1, at times
    reach another mode. Each subject needs a sign of its own: it is accepted on its own, so its step must be as likely
    as the opposite one whatever the other subjects' steps are.
    """
    _differences(tuning.archive[snapshots[0]], tuning.archive[snapshots[1]], uniforms[0], work.lanes[0], work.step)
    _judge(rows, chain, work, np.int64(0), len(chain.tau), uniforms[1])


@inner
def bend(decay_level: Floats, theta: Floats, step: Floats) -> None:
    """Turn one biomarker's `step` from the walk's coordinates into a step of `theta`."""
    for i in range(len(decay_level)):
        log_k = theta[LOG_K, i]
        step[LOG_ALPHA, i] -= decay_level[i] * (exp(log_k + step[LOG_K, i]) - exp(log_k))


@inner
def _shaped(out: Floats, root: Floats, draws: Ints) -> None:
    """Adding a half makes the integers symmetric about 0."""
    for i in range(len(out)):
        total = ZERO
        for q in range(SIZE):
            total += root[q, i] * (single(draws[q, i]) + HALF)
        out[i] = total


@inner
def _differences(first: Floats, second: Floats, uniforms: Floats, factor: Floats, out: Floats) -> None:
    for i in range(len(factor)):
        signed = TWO * uniforms[i] - ONE
        length = exp(_LOG_SHORTEST * abs(signed))
        factor[i] = length if signed >= ZERO else -length
    for b in range(len(out)):
        for p in range(out.shape[1]):
            for i in range(len(factor)):
                out[b, p, i] = factor[i] * (first[b, p, i] - second[b, p, i])


@inner
def _judge(rows: SlottedRows, chain: ChainState, work: Work, first: int, last: int, uniforms: Floats) -> None:
    """Take `work.step` for biomarkers `first` up to `last`, where it is accepted. `work.lanes[0]` is 1 there.

    The steps are symmetric, so the ratio is that of the posterior. With d the subject's deviation from the mean, s
    the step and Q = kron(between, within):

        log ratio = change in log likelihood - s' Q (d + s/2)
    """
    theta = chain.theta
    step = work.step
    ratio = work.lanes[7]
    _, size, width = theta.shape
    fill(ratio, ZERO)
    for b in range(first, last):
        bend(rows.decay_level[b], theta[b], step[b])
        for p in range(size):
            for i in range(width):
                work.candidate[b, p, i] = theta[b, p, i] + step[b, p, i]
        log_likelihoods(rows, b, work.candidate[b], chain.tau[b], work.lanes, work.proposed[b])
        add_scaled(ratio, 1.0, work.proposed[b])
        add_scaled(ratio, -1.0, work.log_likelihood[b])

    push = work.lanes[0]
    pull = work.lanes[1]
    for b in range(first, last):
        for p in range(size):
            combine(push, chain.within[p], step[b])
            fill(pull, ZERO)
            for c in range(len(theta)):
                weight = single(chain.between[b, c])
                mean = single(chain.mean[c, p])
                moved = HALF if first <= c < last else ZERO
                for i in range(width):
                    pull[i] += weight * (theta[c, p, i] - mean + moved * step[c, p, i])
            for i in range(width):
                ratio[i] -= push[i] * pull[i]

    taken = work.lanes[0]
    for i in range(width):
        taken[i] = ONE if ratio[i] > log(ONE - uniforms[i]) else ZERO
    for b in range(first, last):
        _take(work.log_likelihood[b], work.proposed[b], taken)
        for p in range(size):
            _take(theta[b, p], work.candidate[b, p], taken)


@inner
def _take(present: Floats, proposed: Floats, taken: Floats) -> None:
    for i in range(len(present)):
        new = proposed[i]
        old = present[i]
        present[i] = new if taken[i] > ZERO else old
