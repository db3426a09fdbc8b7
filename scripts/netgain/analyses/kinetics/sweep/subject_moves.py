"""Metropolis steps of single subjects given the population, each subject accepted or rejected on its own.

Data fix the rate of decay at the log level y where they lie, log alpha + k y. That makes a curved ridge of log alpha
and log k, the more so the further y is from 0. So steps are drawn with that rate in the place of log alpha: these
are the walk's coordinates. The map has Jacobian 1.
"""

import math

import numpy as np

from netgain.analyses.kinetics.sweep.arithmetic import dot, exp, log1p
from netgain.analyses.kinetics.sweep.arrays import (
    LOG_ALPHA,
    LOG_K,
    SIZE,
    ChainState,
    Lanes,
    SlottedRows,
    SubjectDice,
    Tuning,
    Work,
)
from netgain.analyses.kinetics.sweep.lanes import where
from netgain.analyses.kinetics.sweep.likelihood import log_likelihood
from netgain.core.arrays import Floats
from netgain.core.compiled import inlined, inner

_LOG_SHORTEST = math.log(0.1)


@inner
def walk(
    rows: SlottedRows,
    decay_level: Floats,
    tuning: Tuning,
    dice: SubjectDice,
    chain: ChainState,
    work: Work,
    accepted: Floats,
    sweep: int,
) -> None:
    """Random-walk steps of each curve, shaped like its posterior. Adds the share that were taken to `accepted`."""
    _, turns, count, blocks, _ = dice.walk.shape
    for turn in range(turns):
        for b in range(count):
            for block in range(blocks):
                for p in range(SIZE):
                    step = 0.0
                    for q in range(SIZE):  # adding a half makes the integers symmetric about 0
                        step += tuning.walk_root[block, b, p, q] * (dice.walk[sweep, turn, b, block, q] + 0.5)
                    work.step[b, p] = step
                uniform = dice.walk_verdicts[sweep, turn, b, block]
                accepted[block, b] += _judge(rows, decay_level, chain, work, block, b, b + 1, uniform) / turns


@inner
def archive_step(
    rows: SlottedRows, decay_level: Floats, tuning: Tuning, dice: SubjectDice, chain: ChainState, work: Work, sweep: int
) -> None:
    """A step of ±γ times the difference of two of the subject's earlier positions (ter Braak and Vrugt 2008).

    Such steps follow ridges, move a subject's biomarkers together and, as γ is log-uniform from 0.1 to 1, at times
    reach another mode. Each subject needs a sign of its own: it is accepted on its own, so its step must be as likely
    as the opposite one whatever the other subjects' steps are.
    """
    first = tuning.archive[dice.snapshots[sweep, 0]]
    second = tuning.archive[dice.snapshots[sweep, 1]]
    blocks, count, _ = first.shape
    for block in range(blocks):
        signed = 2.0 * dice.archive[sweep, block, 0] - 1.0
        length = exp(_LOG_SHORTEST * abs(signed))
        factor = where(signed < 0.0, -length, length)
        for b in range(count):
            for p in range(SIZE):
                work.step[b, p] = factor * (first[block, b, p] - second[block, b, p])
        _judge(rows, decay_level, chain, work, block, np.int64(0), count, dice.archive[sweep, block, 1])


@inlined
def bend(decay_level: Lanes, theta: Floats, step: Floats) -> None:
    """Turn one curve's `step` from the walk's coordinates into a step of `theta`."""
    log_k = theta[LOG_K]
    step[LOG_ALPHA] -= decay_level * (exp(log_k + step[LOG_K]) - exp(log_k))


@inner
def _judge(
    rows: SlottedRows,
    decay_level: Floats,
    chain: ChainState,
    work: Work,
    block: int,
    first: int,
    last: int,
    uniform: Lanes,
) -> Lanes:
    """Take `work.step` for biomarkers `first` up to `last`, where it is accepted. Returns 1 there, and 0 elsewhere.

    The steps are symmetric, so the ratio is that of the posterior. With d the subject's deviation from the mean, s
    the step and Q = kron(between, within):

        log ratio = change in log likelihood - s' Q (d + s/2)
    """
    theta = chain.theta[block]
    candidate = work.candidate[block]
    present = work.log_likelihood[block]
    proposed = work.proposed[block]
    step = work.step
    ratio = 0.0
    for b in range(first, last):
        bend(decay_level[block, b], theta[b], step[b])
        for p in range(SIZE):
            candidate[b, p] = theta[b, p] + step[b, p]
        proposed[b] = log_likelihood(rows, block, b, candidate[b], chain.tau[b])
        ratio += proposed[b] - present[b]

    for b in range(first, last):
        for p in range(SIZE):
            push = dot(chain.within[p], step[b])
            for c in range(len(theta)):
                halfway = theta[c, p] - chain.mean[c, p]
                if first <= c < last:
                    halfway += 0.5 * step[c, p]
                ratio -= chain.between[b, c] * halfway * push

    taken = ratio > log1p(-uniform)
    for b in range(first, last):
        present[b] = where(taken, proposed[b], present[b])
        for p in range(SIZE):
            theta[b, p] = where(taken, candidate[b, p], theta[b, p])
    return where(taken, 1.0, 0.0)
