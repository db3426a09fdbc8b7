"""The peak jump: propose another time of the peak for one subject, and the rest of a curve to suit it.

A subject whose level rises late has two explanations, noise or a peak months late, and no path of small steps joins
them. The jump draws the peaks from a wide normal, finds the best curves with those peaks by Gauss-Newton steps, and
draws the other ("free") parameters from the normal approximation there. Linked biomarkers jump together.

Peaks are held as deviations from the mean. Free parameters are held as offsets from their mean given the peaks, so
the two are independent under the population, and the offsets have the precision `free`.
"""

import math

from netgain.analyses.kinetics.sweep.arithmetic import cholesky, inlined, inner, solve_lower, solve_upper
from netgain.analyses.kinetics.sweep.arrays import LOG_T1, SIZE, ChainState, GroupPrior, JumpWork, SlottedRows
from netgain.analyses.kinetics.sweep.likelihood import linearise
from netgain.core.arrays import Floats

# Of the proposal of the peaks, in the population's SDs: along the leading biomarker's peak, and across it.
_WIDE = 2.5
_NARROW = 1.3
_SEARCH_STEPS = 3
_LONGEST_STEP = 2.5  # in the population's SDs

# Places in `JumpWork.matrices`, and in its `vectors`.
_FREE, _BETWEEN_ROOT, _BETWEEN_INVERSE, _PRECISION, _CURVATURE = range(5)
_WITH_PEAK, _THETA, _SLOPE, _GRADIENT, _CENTRE, _OLD_PEAKS, _OLD_OFFSETS, _NEW_PEAKS, _NEW_OFFSETS = range(9)


@inlined
def _parameter(free: int) -> int:
    return free if free < LOG_T1 else free + 1


@inner
def _quadratic(matrix: Floats, vector: Floats, size: int) -> float:
    total = 0.0
    for i in range(size):
        for j in range(size):
            total += vector[i] * matrix[i, j] * vector[j]
    return total


@inner
def _invert(matrix: Floats, size: int, root: Floats, out: Floats) -> None:
    """Leaves the Cholesky factor in `root`."""
    for i in range(size):
        for j in range(size):
            root[i, j] = matrix[i, j]
            out[i, j] = 1.0 if i == j else 0.0
    cholesky(root, size)
    for i in range(size):
        solve_lower(root, size, out[i])
        solve_upper(root, size, out[i])


@inner
def prepare_jumps(prior: GroupPrior, chain: ChainState, work: JumpWork) -> None:
    """What all jumps under the present population share. `_WITH_PEAK` is each parameter's covariance with log t1."""
    matrices = work.matrices
    _invert(chain.within, prior.size, matrices[_PRECISION], matrices[_CURVATURE])
    for p in range(SIZE):
        work.vectors[_WITH_PEAK, p] = matrices[_CURVATURE, LOG_T1, p] if p < prior.size else 0.0
    count = len(chain.between) if prior.linked else 1
    _invert(chain.between, count, matrices[_BETWEEN_ROOT], matrices[_BETWEEN_INVERSE])
    each = prior.size - 1
    for i in range(count * each):
        for j in range(count * each):
            within = chain.within[_parameter(i % each), _parameter(j % each)]
            matrices[_FREE, i, j] = chain.between[i // each, j // each] * within


@inlined
def _curve(chain: ChainState, work: JumpWork, b: int, peak: float, offsets: Floats, each: int) -> None:
    """Fill in `_THETA`, the five parameters of biomarker `b`, from its peak and its `each` offsets."""
    theta = work.vectors[_THETA]
    with_peak = work.vectors[_WITH_PEAK]
    for p in range(SIZE):
        theta[p] = chain.mean[b, p] + peak * with_peak[p] / with_peak[LOG_T1]
    for f in range(each):
        theta[_parameter(f)] += offsets[f]


@inner
def _expand(
    rows: SlottedRows, chain: ChainState, work: JumpWork, who: tuple[int, int, int, int], peaks: Floats, offsets: Floats
) -> float:
    """The offsets' log posterior given the peaks, up to a constant. Fills in its `_GRADIENT` and `_PRECISION`."""
    subject, first, count, each = who
    free = work.matrices[_FREE]
    precision = work.matrices[_PRECISION]
    curvature = work.matrices[_CURVATURE]
    gradient = work.vectors[_GRADIENT]
    slope = work.vectors[_SLOPE]
    total = 0.0
    for i in range(count * each):
        pull = 0.0
        for j in range(count * each):
            precision[i, j] = free[i, j]
            pull -= free[i, j] * offsets[j]
        gradient[i] = pull
        total += pull * offsets[i] / 2
    for c in range(count):
        b = first + c
        _curve(chain, work, b, peaks[c], offsets[c * each :], each)
        total += linearise(rows, b, subject, work.vectors[_THETA], chain.tau[b], slope, curvature)
        for f in range(each):
            gradient[c * each + f] += slope[_parameter(f)]
            for g in range(each):
                precision[c * each + f, c * each + g] += curvature[_parameter(f), _parameter(g)]
    return total


@inner
def _search(
    rows: SlottedRows, chain: ChainState, work: JumpWork, who: tuple[int, int, int, int], peaks: Floats
) -> float:
    """Leave a normal approximation in `_CENTRE`, with its precision's factor L in `_PRECISION`. Returns log det L.

    It always starts from offsets of 0, so that it depends on the peaks alone and the way back can be worked out.
    """
    size = who[2] * who[3]
    centre = work.vectors[_CENTRE]
    step = work.vectors[_GRADIENT]
    root = work.matrices[_PRECISION]
    for j in range(size):
        centre[j] = 0.0
    log_determinant = 0.0
    for _ in range(_SEARCH_STEPS):
        _expand(rows, chain, work, who, peaks, centre)
        log_determinant = cholesky(root, size)
        solve_lower(root, size, step)
        solve_upper(root, size, step)
        length = math.sqrt(_quadratic(work.matrices[_FREE], step, size))
        shrink = _LONGEST_STEP / length if length > _LONGEST_STEP else 1.0
        for j in range(size):
            centre[j] += shrink * step[j]
    return log_determinant


@inner
def _peak_weight(chain: ChainState, work: JumpWork, peaks: Floats, count: int, lead: int) -> float:
    """The log density of the peaks under the population, less that under their proposal."""
    variance = work.vectors[_WITH_PEAK, LOG_T1]
    distance = _quadratic(chain.between, peaks, count) / variance
    along = peaks[lead] * peaks[lead] / (variance * work.matrices[_BETWEEN_INVERSE, lead, lead])
    return (along / (_WIDE * _WIDE) + (distance - along) / (_NARROW * _NARROW) - distance) / 2


@inner
def _propose_peaks(work: JumpWork, count: int, lead: int, normals: Floats, peaks: Floats) -> None:
    """A draw from the population, widened; then the leading peak widened further, with the others following it."""
    covariance = work.matrices[_BETWEEN_INVERSE]
    for c in range(count):
        peaks[c] = _NARROW * math.sqrt(work.vectors[_WITH_PEAK, LOG_T1]) * normals[c]
    solve_upper(work.matrices[_BETWEEN_ROOT], count, peaks)
    extra = (_WIDE / _NARROW - 1) * peaks[lead] / covariance[lead, lead]
    for c in range(count):
        peaks[c] += extra * covariance[lead, c]


@inner
def jump(
    rows: SlottedRows,
    prior: GroupPrior,
    chain: ChainState,
    work: JumpWork,
    subject: int,
    biomarker: int,
    normals: Floats,
    bar: float,
) -> None:
    """One jump, led by `biomarker`. The proposal q does not depend on where the subject is, so

    log ratio = log(posterior / q) at the new curves - log(posterior / q) at the old

    and q at the old curves needs the same search, at the old peaks.
    """
    first = 0 if prior.linked else biomarker
    count = len(chain.between) if prior.linked else 1
    each = prior.size - 1
    size = count * each
    who = subject, first, count, each
    lead = biomarker - first
    centre = work.vectors[_CENTRE]
    root = work.matrices[_PRECISION]

    peaks = work.vectors[_OLD_PEAKS]
    offsets = work.vectors[_OLD_OFFSETS]
    with_peak = work.vectors[_WITH_PEAK]
    for c in range(count):
        peaks[c] = chain.theta[first + c, LOG_T1, subject] - chain.mean[first + c, LOG_T1]
        for f in range(each):
            p = _parameter(f)
            deviation = chain.theta[first + c, p, subject] - chain.mean[first + c, p]
            offsets[c * each + f] = deviation - peaks[c] * with_peak[p] / with_peak[LOG_T1]
    old = _expand(rows, chain, work, who, peaks, offsets) + _peak_weight(chain, work, peaks, count, lead)
    old -= _search(rows, chain, work, who, peaks)
    for j in range(size):
        standard = 0.0
        for i in range(j, size):
            standard += root[i, j] * (offsets[i] - centre[i])
        old += standard * standard / 2

    peaks = work.vectors[_NEW_PEAKS]
    offsets = work.vectors[_NEW_OFFSETS]
    _propose_peaks(work, count, lead, normals[size:], peaks)
    new = _peak_weight(chain, work, peaks, count, lead) - _search(rows, chain, work, who, peaks)
    for j in range(size):
        offsets[j] = normals[j]
        new += normals[j] * normals[j] / 2
    solve_upper(root, size, offsets)
    for j in range(size):
        offsets[j] += centre[j]
    new += _expand(rows, chain, work, who, peaks, offsets)

    if new - old > bar:
        for c in range(count):
            _curve(chain, work, first + c, peaks[c], offsets[c * each :], each)
            for p in range(SIZE):
                chain.theta[first + c, p, subject] = work.vectors[_THETA, p]
