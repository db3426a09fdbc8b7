"""Moves of the population: exact draws given the subjects, and Metropolis moves that take the subjects along.

With few rows per subject the exact draws crawl, since the subjects pin the population and it pins them. Moving both
at once (interweaving; Yu and Meng 2011) frees them. Below, n is the number of subjects and B that of biomarkers; D is
a subject's deviations from the mean, parameters by biomarkers; T_P is `within` and T_B `between`.
"""

import math

from netgain.analyses.kinetics.sweep.arithmetic import cholesky, dot, exp, solve_lower, solve_upper
from netgain.analyses.kinetics.sweep.arrays import (
    LOG_ALPHA,
    SHIFT,
    SIZE,
    ChainState,
    GroupPrior,
    Lanes,
    PopulationDice,
    SlottedRows,
    Subjects,
    Tally,
    Tuning,
    Work,
)
from netgain.analyses.kinetics.sweep.lanes import copy, polynomial, total, where
from netgain.analyses.kinetics.sweep.likelihood import log_likelihood
from netgain.analyses.kinetics.sweep.subject_moves import bend
from netgain.core.arrays import Floats
from netgain.core.compiled import inner

_SMALL = 0.05
_SERIES = (1 / 24, 1 / 6, 1 / 2, 1.0)  # of expm1(v)/v


@inner
def interweave(
    rows: SlottedRows,
    subjects: Subjects,
    prior: GroupPrior,
    tuning: Tuning,
    dice: PopulationDice,
    chain: ChainState,
    work: Work,
    tally: Tally,
    sweep: int,
) -> None:
    """The shifts and stretches of one sweep. Each step is as likely as the opposite one, which undoes it, so

        log ratio = change in log likelihood + change in the subjects' log density + the move's own term

    where the last is the mean's prior for a shift, and the Jacobian for a stretch. T_P is integrated out, which lets
    it follow the subjects at no cost. So it is out of date afterwards, and `draw_population` must come next.
    """
    density = _subjects_density(chain.theta, subjects, prior, chain, work)
    for move in range(dice.kinds.shape[1]):
        kind = dice.kinds[sweep, move]
        step = dice.steps[sweep, move]
        ratio = _take_along(rows, subjects.decay_level, chain, work, tuning.response[kind], step, kind)
        if kind == SHIFT:
            ratio += _shift_mean(prior, chain.mean, step, 1.0)
        proposed = _subjects_density(work.candidate, subjects, prior, chain, work)
        tally.population[0, kind] += 1
        if ratio + proposed - density > dice.bars[sweep, move]:
            tally.population[1, kind] += 1
            copy(chain.theta, work.candidate)
            copy(work.log_likelihood, work.proposed)
            density = proposed
        elif kind == SHIFT:
            _shift_mean(prior, chain.mean, step, -1.0)


@inner
def draw_population(
    subjects: Subjects, prior: GroupPrior, dice: PopulationDice, chain: ChainState, work: Work, sweep: int
) -> None:
    """Each Kronecker factor is Wishart given the other, although their product has no conjugate form."""
    _subjects_density(chain.theta, subjects, prior, chain, work)
    _draw_precision(chain.within, work, dice.within[sweep])
    if prior.linked:
        _draw_between(subjects, prior, chain, work, dice.between[sweep])
        _trade_scale(prior, chain, dice.trade[sweep, 0], dice.trade[sweep, 1])
    _draw_mean(subjects, prior, chain, work, dice.mean[sweep])


@inner
def _deviations(theta: Floats, mean: Floats, real: Lanes, out: Floats) -> None:
    """Of one block."""
    for b in range(len(theta)):
        for p in range(SIZE):
            out[b, p] = real * (theta[b, p] - mean[b, p])


@inner
def _diagonal(out: Floats, values: Floats) -> None:
    """Fill the lower triangle of `out` with that of diag(values)."""
    for i in range(len(values)):
        for j in range(i):
            out[i, j] = 0.0
        out[i, i] = values[i]


@inner
def _subjects_density(theta: Floats, subjects: Subjects, prior: GroupPrior, chain: ChainState, work: Work) -> float:
    """The log density of subjects at `theta`, with T_P integrated out: -(nu + nB)/2 log det(Ω + Σ D T_B D').

    Leaves the Cholesky factor of that matrix in `work.matrix`.
    """
    count = len(chain.between)
    deviation = work.step
    matrix = work.matrix
    _diagonal(matrix, prior.within_omega)
    for block in range(len(theta)):
        _deviations(theta[block], chain.mean, subjects.real[block], deviation)
        for b in range(count):
            for p in range(SIZE):
                weighted = 0.0
                for c in range(count):
                    weighted += chain.between[b, c] * deviation[c, p]
                for q in range(p + 1):
                    matrix[p, q] += total(weighted * deviation[b, q])
    cholesky(matrix, prior.size)
    root_determinant = 1.0
    for p in range(prior.size):
        root_determinant *= matrix[p, p]
    return -(prior.within_nu + subjects.size * count) * math.log(root_determinant)


@inner
def _shift_mean(prior: GroupPrior, mean: Floats, step: Floats, sign: float) -> float:
    """Add `sign` times `step` to the `mean`. Returns the change in its log prior."""
    gain = 0.0
    for b in range(len(step)):
        for p in range(prior.size):
            change = sign * step[b, p]
            gain -= prior.mean_precision[p] * change * (mean[b, p] - prior.mean[b, p] + change / 2)
            mean[b, p] += change
    return gain


@inner
def _take_along(
    rows: SlottedRows, decay_level: Floats, chain: ChainState, work: Work, response: Floats, step: Floats, kind: int
) -> float:
    """Fill `work.candidate` and `work.proposed`. Returns the change in log likelihood, plus the log Jacobian.

    Let v be a curve's `response` to the `step`. The responses average to the step, but curves whose rows say least move
    most. A shift adds v to the curve, which has Jacobian 1.

    A stretch of parameter q shears the others along it: the deviation d becomes d + v d_q expm1(v_q)/v_q. The opposite
    step undoes that, and the log Jacobian is v_q.

    Both are done in the walk's coordinates, unless q is log alpha, which is not one of them.
    """
    q = kind - 1
    gain = 0.0
    for block in range(len(response)):
        for b in range(len(step)):
            theta = chain.theta[block, b]
            own = work.candidate[block, b]
            for p in range(SIZE):
                own[p] = dot(step[b], response[block, b, p])
            if kind != SHIFT:
                v = own[q]
                growth = where(abs(v) < _SMALL, polynomial(v, _SERIES), (exp(v) - 1.0) / v)
                reach = (theta[q] - chain.mean[b, q]) * growth
                for p in range(SIZE):
                    own[p] *= reach
                gain += total(v)
            if q != LOG_ALPHA:
                bend(decay_level[block, b], theta, own)
            for p in range(SIZE):
                own[p] += theta[p]
            proposed = log_likelihood(rows, block, b, own, chain.tau[b])
            work.proposed[block, b] = proposed
            gain += total(proposed - work.log_likelihood[block, b])
    return gain


@inner
def _draw_precision(out: Floats, work: Work, bartlett: Floats) -> None:
    """A Wishart draw, inv(L') A A' inv(L), where L L' is the inverse of its scale and `work.matrix` holds L."""
    size = len(bartlett)
    columns = work.vectors
    for j in range(size):
        for p in range(size):
            columns[j, p] = bartlett[p, j]
        solve_upper(work.matrix, size, columns[j])
    for p in range(size):
        for q in range(size):
            total = 0.0
            for j in range(size):
                total += columns[j, p] * columns[j, q]
            out[p, q] = total


@inner
def _draw_between(subjects: Subjects, prior: GroupPrior, chain: ChainState, work: Work, bartlett: Floats) -> None:
    """T_B is Wishart given T_P, with the inverse scale Ω + Σ D' T_P D."""
    count = len(chain.between)
    deviation = work.step
    _diagonal(work.matrix, prior.between_omega)
    for block in range(len(chain.theta)):
        _deviations(chain.theta[block], chain.mean, subjects.real[block], deviation)
        for b in range(count):
            for p in range(SIZE):
                weighted = dot(chain.within[p], deviation[b])
                for c in range(b + 1):
                    work.matrix[b, c] += total(weighted * deviation[c, p])
    cholesky(work.matrix, count)
    _draw_precision(chain.between, work, bartlett)


@inner
def _trade_scale(prior: GroupPrior, chain: ChainState, log_c: float, bar: float) -> None:
    """Move to (c T_B, T_P / c), which changes no subject's density and along which the exact draws crawl.

    Only the two Wishart priors and the Jacobian are left, for P parameters:

        2 log ratio = (B nu_B - P nu_P) log c - (c - 1) tr(Ω_B T_B) - (1/c - 1) tr(Ω_P T_P)
    """
    count = len(chain.between)
    c = math.exp(log_c)
    ratio = (count * prior.between_nu - prior.size * prior.within_nu) * log_c
    for b in range(count):
        ratio -= (c - 1) * prior.between_omega[b] * chain.between[b, b]
    for p in range(len(chain.within)):
        ratio -= (1 / c - 1) * prior.within_omega[p] * chain.within[p, p]
    if ratio / 2 > bar:
        for b in range(count):
            for other in range(count):
                chain.between[b, other] *= c
        for p in range(len(chain.within)):
            for q in range(len(chain.within)):
                chain.within[p, q] /= c


@inner
def _draw_mean(subjects: Subjects, prior: GroupPrior, chain: ChainState, work: Work, normals: Floats) -> None:
    """All biomarkers' means are jointly normal, with the precision n Q + P0.

    Their centre is the present mean plus inv(n Q + P0) (Q Σ d + P0 (m0 - mean)), for a prior of m0 and P0.
    """
    size = prior.size
    count = len(chain.mean)
    mean = chain.mean
    matrix = work.matrix
    change = work.vectors[0]
    for b in range(count):
        for p in range(size):
            change[b * size + p] = prior.mean_precision[p] * (prior.mean[b, p] - mean[b, p])
    for b in range(count):
        for p in range(size):
            j = b * size + p
            deviations = 0.0
            for block in range(len(chain.theta)):
                deviations += total(subjects.real[block] * (chain.theta[block, b, p] - mean[b, p]))
            for c in range(count):
                for q in range(size):
                    precision = chain.between[b, c] * chain.within[p, q]
                    change[c * size + q] += precision * deviations
                    matrix[j, c * size + q] = subjects.size * precision
            matrix[j, j] += prior.mean_precision[p]
    cholesky(matrix, len(normals))
    solve_lower(matrix, len(normals), change)
    for j in range(len(normals)):
        change[j] += normals[j]
    solve_upper(matrix, len(normals), change)
    for b in range(count):
        for p in range(size):
            mean[b, p] += change[b * size + p]


@inner
def move_noise(
    rows: SlottedRows, subjects: Subjects, prior: GroupPrior, chain: ChainState, work: Work, b: int, dice: Floats
) -> bool:
    """A step of log tau, which serves both kinds of noise and censored rows alike. Returns whether it was taken.

    Each exact row's density has a factor √tau, and the gamma prior of log tau is tau^shape exp(-rate tau):

        log ratio = change in log likelihood + (shape + rows/2) step - rate (change in tau)
    """
    step = dice[0]
    bar = dice[1]
    factor = math.exp(step)
    tau = chain.tau[b] * factor
    ratio = (prior.noise_shape + subjects.n_exact[b] / 2) * step - prior.noise_rate * (tau - chain.tau[b])
    for block in range(len(chain.theta)):
        present = work.log_likelihood[block, b]
        if subjects.only_squares[b]:
            proposed = factor * present
        else:
            proposed = log_likelihood(rows, block, b, chain.theta[block, b], tau)
        work.proposed[block, b] = proposed
        ratio += total(proposed - present)
    taken = ratio > bar
    if taken:
        chain.tau[b] = tau
        for block in range(len(chain.theta)):
            work.log_likelihood[block, b] = work.proposed[block, b]
    return taken
