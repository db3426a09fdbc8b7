"""Moves of the population: exact draws given the subjects, and Metropolis moves that take the subjects along.

With few rows per subject the exact draws crawl, since the subjects pin the population and it pins them. Moving both
at once (interweaving; Yu and Meng 2011) frees them. Below, n is the number of subjects and B that of biomarkers; D is
a subject's deviations from the mean, parameters by biomarkers; T_P is `within` and T_B `between`.
"""

import math

from netgain.analyses.kinetics.sweep.arithmetic import (
    ONE,
    ZERO,
    add_scaled,
    cholesky,
    combine,
    copy,
    dot,
    exp,
    fill,
    inner,
    single,
    solve_lower,
    solve_upper,
    total_gain,
)
from netgain.analyses.kinetics.sweep.arrays import (
    LOG_ALPHA,
    SHIFT,
    ChainState,
    GroupPrior,
    PopulationDice,
    SlottedRows,
    Tally,
    Tuning,
    Work,
)
from netgain.analyses.kinetics.sweep.likelihood import log_likelihoods
from netgain.analyses.kinetics.sweep.subject_moves import bend
from netgain.core.arrays import Floats

_SMALL = single(0.05)
_SERIES = tuple(single(1 / math.factorial(power)) for power in (2, 3, 4))


@inner
def interweave(
    rows: SlottedRows,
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
    density = _subjects_density(chain.theta, rows.n_subjects, prior, chain, work)
    for move in range(dice.kinds.shape[1]):
        kind = dice.kinds[sweep, move]
        step = dice.steps[sweep, move]
        if kind == SHIFT:
            ratio = _shift(rows, prior, chain, work, tuning.response[kind], step)
        else:
            ratio = _stretch(rows, chain, work, tuning.response[kind], step, kind - 1)
        proposed = _subjects_density(work.candidate, rows.n_subjects, prior, chain, work)
        ratio += _likelihood_gain(rows, chain, work) + proposed - density
        tally.population[0, kind] += 1
        if ratio > dice.bars[sweep, move]:
            tally.population[1, kind] += 1
            _take_candidates(chain, work)
            density = proposed
        elif kind == SHIFT:
            for b in range(len(step)):
                for p in range(prior.size):
                    chain.mean[b, p] -= step[b, p]


@inner
def draw_population(
    n_subjects: int, prior: GroupPrior, dice: PopulationDice, chain: ChainState, work: Work, sweep: int
) -> None:
    """Each Kronecker factor is Wishart given the other, although their product has no conjugate form."""
    _subjects_density(chain.theta, n_subjects, prior, chain, work)
    _draw_precision(chain.within, work, dice.within[sweep])
    if prior.linked:
        _draw_between(prior, chain, work, dice.between[sweep])
        _trade_scale(prior, chain, dice.trade[sweep, 0], dice.trade[sweep, 1])
    _draw_mean(n_subjects, prior, chain, work, dice.mean[sweep])


@inner
def _deviations(theta: Floats, mean: Floats, n_subjects: int, out: Floats) -> None:
    for b in range(len(theta)):
        for p in range(theta.shape[1]):
            centre = single(mean[b, p])
            for i in range(theta.shape[2]):
                out[b, p, i] = theta[b, p, i] - centre
            fill(out[b, p, n_subjects:], ZERO)


@inner
def _subjects_density(theta: Floats, n_subjects: int, prior: GroupPrior, chain: ChainState, work: Work) -> float:
    """The log density of subjects at `theta`, with T_P integrated out: -(nu + nB)/2 log det(Ω + Σ D T_B D').

    Leaves the Cholesky factor of that matrix in `work.matrix`, and the deviations in `work.deviation`.
    """
    _deviations(theta, chain.mean, n_subjects, work.deviation)
    weighted = work.lanes[0]
    for p in range(prior.size):
        for q in range(p + 1):
            work.matrix[p, q] = prior.within_omega[p] if p == q else 0.0
        for b in range(len(theta)):
            fill(weighted, ZERO)
            for c in range(len(theta)):
                add_scaled(weighted, chain.between[b, c], work.deviation[c, p])
            for q in range(p + 1):
                work.matrix[p, q] += dot(weighted, work.deviation[b, q])
    return -(prior.within_nu + n_subjects * len(theta)) * cholesky(work.matrix, prior.size)


@inner
def _shift(
    rows: SlottedRows, prior: GroupPrior, chain: ChainState, work: Work, response: Floats, step: Floats
) -> float:
    """Add `step` to the mean, and its `response` to each subject. Returns the change in the mean's log prior.

    The responses average to the step, but those whose rows say least move most. A translation has Jacobian 1.
    """
    gain = 0.0
    for b in range(len(step)):
        for p in range(len(chain.within)):
            combine(work.candidate[b, p], step[b], response[b, p])
        bend(rows.decay_level[b], chain.theta[b], work.candidate[b])
        for p in range(len(chain.within)):
            add_scaled(work.candidate[b, p], 1.0, chain.theta[b, p])
            gain -= prior.mean_precision[p] * step[b, p] * (chain.mean[b, p] - prior.mean[b, p] + step[b, p] / 2)
            chain.mean[b, p] += step[b, p]
    return gain


@inner
def _stretch(rows: SlottedRows, chain: ChainState, work: Work, response: Floats, step: Floats, q: int) -> float:
    """Stretch the deviations of parameter `q` and shear the others along them. Returns the log Jacobian.

    With v a curve's `response` to the step, its deviation d becomes d + v d_q expm1(v_q)/v_q. The opposite step
    undoes that, and the log Jacobian is v_q. It is done in the walk's coordinates, unless q is log alpha,
    which is not one of them.
    """
    reach = work.lanes[0]
    log_jacobian = 0.0
    for b in range(len(step)):
        own = work.candidate[b]
        for p in range(len(chain.within)):
            combine(own[p], step[b], response[b, p])
        centre = single(chain.mean[b, q])
        present = chain.theta[b, q]
        along = own[q]
        for i in range(len(reach)):
            v = along[i]
            series = ONE + v * (_SERIES[0] + v * (_SERIES[1] + v * _SERIES[2]))
            reach[i] = (present[i] - centre) * (series if abs(v) < _SMALL else (exp(v) - ONE) / v)
            log_jacobian += v
        for p in range(len(chain.within)):
            for i in range(len(reach)):
                own[p, i] *= reach[i]
        if q != LOG_ALPHA:
            bend(rows.decay_level[b], chain.theta[b], own)
        for p in range(len(chain.within)):
            add_scaled(own[p], 1.0, chain.theta[b, p])
    return log_jacobian


@inner
def _likelihood_gain(rows: SlottedRows, chain: ChainState, work: Work) -> float:
    """The change in log likelihood if every subject went to `work.candidate`."""
    gain = 0.0
    for b in range(len(chain.tau)):
        log_likelihoods(rows, b, work.candidate[b], chain.tau[b], work.lanes, work.proposed[b])
        gain += total_gain(work.proposed[b], work.log_likelihood[b])
    return gain


@inner
def _take_candidates(chain: ChainState, work: Work) -> None:
    for b in range(len(chain.tau)):
        copy(work.log_likelihood[b], work.proposed[b])
        for p in range(len(chain.within)):
            copy(chain.theta[b, p], work.candidate[b, p])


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
def _draw_between(prior: GroupPrior, chain: ChainState, work: Work, bartlett: Floats) -> None:
    """T_B is Wishart given T_P, with the inverse scale Ω + Σ D' T_P D. Needs the present `work.deviation`."""
    count = len(chain.between)
    weighted = work.lanes[0]
    for b in range(count):
        for c in range(b + 1):
            work.matrix[b, c] = prior.between_omega[b] if b == c else 0.0
        for p in range(prior.size):
            combine(weighted, chain.within[p], work.deviation[b])
            for c in range(b + 1):
                work.matrix[b, c] += dot(weighted, work.deviation[c, p])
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
def _draw_mean(n_subjects: int, prior: GroupPrior, chain: ChainState, work: Work, normals: Floats) -> None:
    """All biomarkers' means are jointly normal, with the precision n Q + P0. Needs the present `work.deviation`.

    Their centre is the present mean plus inv(n Q + P0) (Q Σ d + P0 (m0 - mean)), for a prior of m0 and P0.
    """
    size = prior.size
    count = len(normals)
    sums = work.vectors[0]
    change = work.vectors[1]
    ones = work.lanes[0]
    fill(ones, ONE)
    for j in range(count):
        sums[j] = dot(ones, work.deviation[j // size, j % size])
    for j in range(count):
        b, p = divmod(j, size)
        pull = prior.mean_precision[p] * (prior.mean[b, p] - chain.mean[b, p])
        for c in range(len(chain.mean)):
            for q in range(size):
                precision = chain.between[b, c] * chain.within[p, q]
                pull += precision * sums[c * size + q]
                work.matrix[j, c * size + q] = n_subjects * precision
        work.matrix[j, j] += prior.mean_precision[p]
        change[j] = pull
    cholesky(work.matrix, count)
    solve_lower(work.matrix, count, change)
    for j in range(count):
        change[j] += normals[j]
    solve_upper(work.matrix, count, change)
    for j in range(count):
        chain.mean[j // size, j % size] += change[j]


@inner
def move_noise(
    rows: SlottedRows, prior: GroupPrior, chain: ChainState, work: Work, b: int, step: float, bar: float
) -> bool:
    """A step of log tau, which serves both kinds of noise and censored rows alike. Returns whether it was taken.

    Each exact row's density has a factor √tau, and the gamma prior of log tau is tau^shape exp(-rate tau):

        log ratio = change in log likelihood + (shape + rows/2) step - rate (change in tau)
    """
    tau = chain.tau[b] * math.exp(step)
    log_likelihoods(rows, b, chain.theta[b], tau, work.lanes, work.proposed[b])
    ratio = total_gain(work.proposed[b], work.log_likelihood[b])
    ratio += (prior.noise_shape + rows.n_exact[b] / 2) * step - prior.noise_rate * (tau - chain.tau[b])
    if ratio > bar:
        chain.tau[b] = tau
        copy(work.log_likelihood[b], work.proposed[b])
    return ratio > bar
