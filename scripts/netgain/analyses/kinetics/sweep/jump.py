"""The peak jump: propose another time of the peak for one subject, and the rest of a curve to suit it.

A subject whose level rises late has two explanations, noise or a peak months late, and no path of small steps joins
them. The jump draws the peaks from a wide normal, finds the best curves with those peaks by Gauss-Newton steps, and
draws the other ("free") parameters from the normal approximation there. Linked biomarkers jump together.

Peaks are held as deviations from the mean. Free parameters are held as offsets from their mean given the peaks, so
the two are independent under the population, and the offsets have the precision `free`.

Each lane makes a jump of its own, so they come in rounds of sixteen.
"""

import math

import numpy as np

from netgain.analyses.kinetics.sweep.arithmetic import cholesky, log, solve_lower, solve_upper
from netgain.analyses.kinetics.sweep.arrays import (
    LANES,
    LOG_T1,
    NO_ROW,
    SIZE,
    TIME,
    ChainState,
    GroupPrior,
    JumpDice,
    JumpWork,
    Lanes,
    SlottedRows,
)
from netgain.analyses.kinetics.sweep.lanes import one_by_one, where
from netgain.analyses.kinetics.sweep.likelihood import linearise
from netgain.core.arrays import Floats, Ints
from netgain.core.compiled import inlined, inner

# The first biomarker that jumps, how many do, how many free parameters each has, and which of them leads.
Movers = tuple[int, int, int, int]

# Of the proposal of the peaks, in the population's SDs: along the leading biomarker's peak, and across it.
_WIDE = 2.5
_NARROW = 1.3
_SEARCH_STEPS = 3
_LONGEST_STEP = 2.5  # in the population's SDs

# Places in `JumpWork.matrices`, and in its `vectors`.
_FREE, _BETWEEN_ROOT, _PRECISION, _CURVATURE = range(4)
_WITH_PEAK, _WITH_LEAD, _SLOPE, _GRADIENT, _CENTRE, _PEAKS, _OFFSETS, _WEIGHTS = range(8)


@inlined
def _parameter(free: int) -> int:
    return free if free < LOG_T1 else free + 1


@inner
def _covariances(precision: Floats, size: int, which: int, root: Floats, out: Floats) -> None:
    """Fill `out` with row `which` of the inverse of a `precision`, and `root` with its Cholesky factor."""
    for i in range(len(precision)):
        out[i] = 1.0 if i == which else 0.0
        for j in range(i + 1):
            root[i, j] = precision[i, j]
    cholesky(root, size)
    solve_lower(root, size, out)
    solve_upper(root, size, out)


@inner
def _prepare(chain: ChainState, work: JumpWork, movers: Movers) -> None:
    """What a round takes from the population.

    `_WITH_PEAK` is each parameter's covariance with log t1, and `_WITH_LEAD` each biomarker's with the leading one.
    """
    _, count, each, lead = movers
    matrices = work.matrices
    _covariances(chain.within, each + 1, np.int64(LOG_T1), matrices[_PRECISION], work.vectors[_WITH_PEAK])
    _covariances(chain.between, count, lead, matrices[_BETWEEN_ROOT], work.vectors[_WITH_LEAD])
    for i in range(count * each):
        b, f = divmod(i, each)
        for j in range(count * each):
            c, g = divmod(j, each)
            matrices[_FREE, i, j] = chain.between[b, c] * chain.within[_parameter(f), _parameter(g)]


@inner
def _gather(rows: SlottedRows, theta: Floats, work: JumpWork, subjects: Ints, b: int) -> None:
    """Copy these subjects' curves of biomarker `b`, and their rows, into the lanes of `work`.

    Slots are emptied as they come into use, so there are as many as the longest curve needs.
    """
    source = one_by_one(rows.slots)
    target = one_by_one(work.rows.slots)
    first = stop = work.rows.span[0, b, 0]
    for j in range(LANES):
        block, lane = divmod(subjects[j], LANES)
        for p in range(SIZE):
            one_by_one(work.theta)[b, p, j] = one_by_one(theta)[block, b, p, lane]
        own = first
        for slot in range(rows.span[block, b, 0], rows.span[block, b, 1]):
            if own == stop:
                work.rows.slots[own, TIME] = NO_ROW
                stop += 1
            for column in range(3):
                target[own, column, j] = source[slot, column, lane]
            own += 1
    work.rows.span[0, b, 1] = stop


@inner
def _expand(chain: ChainState, work: JumpWork, movers: Movers, offsets: Floats) -> Lanes:
    """The offsets' log posterior given the `_PEAKS`, up to a constant.

    Fills in its `_GRADIENT` and `_PRECISION`, and the curves themselves in `work.theta`.
    """
    first, count, each, _ = movers
    matrices = work.matrices
    vectors = work.vectors
    density = 0.0
    for i in range(count * each):
        pull = 0.0
        for j in range(count * each):
            free = matrices[_FREE, i, j]
            matrices[_PRECISION, i, j] = free
            pull -= free * offsets[j]
        vectors[_GRADIENT, i] = pull
        density += 0.5 * pull * offsets[i]
    for c in range(count):
        b = first + c
        theta = work.theta[b]
        along = vectors[_PEAKS, c] / vectors[_WITH_PEAK, LOG_T1]
        for p in range(SIZE):
            theta[p] = chain.mean[b, p] + along * vectors[_WITH_PEAK, p]
        for f in range(each):
            theta[_parameter(f)] += offsets[c * each + f]
        density += linearise(work.rows, np.int64(0), b, theta, chain.tau[b], vectors[_SLOPE], matrices[_CURVATURE])
        for f in range(each):
            vectors[_GRADIENT, c * each + f] += vectors[_SLOPE, _parameter(f)]
            for g in range(each):
                matrices[_PRECISION, c * each + f, c * each + g] += matrices[_CURVATURE, _parameter(f), _parameter(g)]
    return density


@inner
def _search(chain: ChainState, work: JumpWork, movers: Movers) -> Lanes:
    """Leave a normal approximation in `_CENTRE`, with its precision's factor L in `_PRECISION`. Returns log det L.

    It always starts from offsets of 0, so that it depends on the peaks alone and the way back can be worked out.
    """
    _, count, each, _ = movers
    size = count * each
    centre = work.vectors[_CENTRE]
    step = work.vectors[_GRADIENT]
    root = work.matrices[_PRECISION]
    for j in range(size):
        centre[j] = 0.0
    for _ in range(_SEARCH_STEPS):
        _expand(chain, work, movers, centre)
        cholesky(root, size)
        solve_lower(root, size, step)
        solve_upper(root, size, step)
        length = math.sqrt(_quadratic(work.matrices[_FREE], step, size))
        shrink = where(length > _LONGEST_STEP, _LONGEST_STEP / length, 1.0)
        for j in range(size):
            centre[j] += shrink * step[j]
    log_determinant = 0.0
    for j in range(size):
        log_determinant += log(root[j, j])
    return log_determinant


@inner
def _quadratic(matrix: Floats, vector: Floats, size: int) -> Lanes:
    """vector' matrix vector."""
    result = 0.0
    for i in range(size):
        for j in range(size):
            result += vector[i] * matrix[i, j] * vector[j]
    return result


@inner
def _squared_length(root: Floats, vector: Floats, size: int) -> Lanes:
    """vector' L L' vector."""
    result = 0.0
    for j in range(size):
        standard = 0.0
        for i in range(j, size):
            standard += root[i, j] * vector[i]
        result += standard * standard
    return result


@inner
def _peak_weight(work: JumpWork, movers: Movers) -> Lanes:
    """The log density of the `_PEAKS` under the population, less that under their proposal."""
    _, count, _, lead = movers
    peaks = work.vectors[_PEAKS]
    variance = work.vectors[_WITH_PEAK, LOG_T1]
    distance = _squared_length(work.matrices[_BETWEEN_ROOT], peaks, count) / variance
    along = peaks[lead] * peaks[lead] / (variance * work.vectors[_WITH_LEAD, lead])
    return 0.5 * (along / (_WIDE * _WIDE) + (distance - along) / (_NARROW * _NARROW) - distance)


@inner
def _present_weight(chain: ChainState, work: JumpWork, movers: Movers) -> Lanes:
    """log(posterior / q) at the curves in `work.theta`. For q, the search is made at their peaks."""
    first, count, each, _ = movers
    size = count * each
    offsets = work.vectors[_OFFSETS]
    with_peak = work.vectors[_WITH_PEAK]
    for c in range(count):
        theta = work.theta[first + c]
        mean = chain.mean[first + c]
        peak = theta[LOG_T1] - mean[LOG_T1]
        work.vectors[_PEAKS, c] = peak
        for f in range(each):
            p = _parameter(f)
            offsets[c * each + f] = theta[p] - mean[p] - peak * with_peak[p] / with_peak[LOG_T1]
    weight = _expand(chain, work, movers, offsets) + _peak_weight(work, movers) - _search(chain, work, movers)
    for j in range(size):
        offsets[j] -= work.vectors[_CENTRE, j]
    return weight + 0.5 * _squared_length(work.matrices[_PRECISION], offsets, size)


@inner
def _propose(chain: ChainState, work: JumpWork, movers: Movers, normals: Floats) -> Lanes:
    """Put new curves in `work.theta`, and return log(posterior / q) there.

    The peaks are a draw from the population, widened; then the leading one is widened further, and the others follow.
    """
    _, count, each, lead = movers
    size = count * each
    peaks = work.vectors[_PEAKS]
    with_lead = work.vectors[_WITH_LEAD]
    for c in range(count):
        peaks[c] = _NARROW * math.sqrt(work.vectors[_WITH_PEAK, LOG_T1]) * normals[size + c]
    solve_upper(work.matrices[_BETWEEN_ROOT], count, peaks)
    extra = (_WIDE / _NARROW - 1) * peaks[lead] / with_lead[lead]
    for c in range(count):
        peaks[c] += extra * with_lead[c]

    weight = _peak_weight(work, movers) - _search(chain, work, movers)
    offsets = work.vectors[_OFFSETS]
    for j in range(size):
        offsets[j] = normals[j]
        weight += 0.5 * normals[j] * normals[j]
    solve_upper(work.matrices[_PRECISION], size, offsets)
    for j in range(size):
        offsets[j] += work.vectors[_CENTRE, j]
    return weight + _expand(chain, work, movers, offsets)


@inner
def jump(rows: SlottedRows, prior: GroupPrior, dice: JumpDice, chain: ChainState, work: JumpWork, turn: int) -> None:
    """One round of jumps. The proposal q does not depend on where the subject is, so

    log ratio = log(posterior / q) at the new curves - log(posterior / q) at the old

    That lets a subject have several lanes. They are judged in order, each against the curves that the last one left.
    """
    subjects = dice.subjects[turn]
    biomarker = dice.biomarker[turn]
    first = 0 if prior.linked else biomarker
    count = len(chain.between) if prior.linked else 1
    movers = first, count, prior.size - 1, biomarker - first
    _prepare(chain, work, movers)
    for b in range(first, first + count):
        _gather(rows, chain.theta, work, subjects, b)
    work.vectors[_WEIGHTS, 0] = _present_weight(chain, work, movers)
    work.vectors[_WEIGHTS, 1] = _propose(chain, work, movers, dice.normals[turn])

    old = one_by_one(work.vectors)[_WEIGHTS, 0]
    new = one_by_one(work.vectors)[_WEIGHTS, 1]
    for j in range(LANES):
        if new[j] - old[j] > dice.bars[turn, j]:
            block, lane = divmod(subjects[j], LANES)
            for b in range(first, first + count):
                for p in range(SIZE):
                    one_by_one(chain.theta)[block, b, p, lane] = one_by_one(work.theta)[b, p, j]
            for later in range(j + 1, LANES):
                if subjects[later] == subjects[j]:
                    old[later] = new[j]
