"""The compiled loops of `lattice`: a panel's joint table of (D, E), and the decisions of scores on it.

They share one file because numba notices an edit only to the file of the function that it caches. After an edit to
`kernel_arrays`, delete this folder's `__pycache__`.
"""

import math

import numpy as np

from netgain.analyses.sweeps.kernel_arrays import BLOCK, CLUMP, NODE, Lattice, Recentring, RiskBins, ScoreBatch, Scratch
from netgain.core.arrays import Floats, Ints
from netgain.core.compiled import inner, kernel

_NEGLIGIBLE = 1e-10
_SUBNORMAL = np.float32(1e-20)  # products of smaller masses are very slow on some processors
_HEAVY = 1e-3  # the errors of lighter points, which flag merged risks whole, cancel
_STRIDE = 2  # the mean risk is so smooth that every second node is enough
_unsigned = np.uint64  # an index that numba need not check for counting from the end


@kernel
def decide(
    lattice: Lattice,
    scores: ScoreBatch,
    recentring: Recentring,
    cases: Floats,
    share: Floats,
    bins: RiskBins | None,
    cuts: Floats,
    scratch: Scratch,
    out: Floats,
) -> None:
    """Fill `out`, (2, scores, cuts), with each score's true positives and share flagged.

    `cases` is (worlds, rows, profiles), and `bins` is None unless the profiles are merged risks.
    """
    tail = scratch.tail
    roots = scratch.roots
    clumps = 0
    for score in range(len(scores.panel)):
        panel = scores.panel[score]
        origin = scores.axes[score, 0]
        rise = scores.axes[score, 1]
        step = scores.axes[score, 2]
        if score == 0 or panel != scores.panel[score - 1]:
            _convolve(lattice.chance[panel], lattice.shift[panel], lattice.start[panel], scratch)
            clumps = _summarise(scratch.table, tail, scratch.clumps)
        if scores.is_new[score]:
            _score_law(scratch, clumps, origin / NODE, rise / NODE, step / NODE)
            _invert(scratch.nodes, recentring.curve, recentring.targets, scratch.levels, roots)
            for profile in range(len(share) - 1, -1, -1):
                root = roots[min(profile, len(recentring.targets) - 1)]
                roots[profile] = (root + recentring.offset[profile]) / step

        expected = cases[scores.world[score]]
        for cut in range(len(cuts)):
            needed = (cuts[cut] - origin) / step
            out[0, score, cut], out[1, score, cut] = _flag(tail, roots, needed, rise / step, expected, share)
            if bins is not None:
                _mend_split_bins(bins, tail, roots, needed, rise / step, expected, share, out[:, score, cut])


@inner
def _flag(tail: Floats, roots: Floats, cut: float, rise: float, cases: Floats, share: Floats) -> tuple[float, float]:
    """The true positives and the share flagged, where rise * row + column + roots[profile] >= cut is a flag."""
    width = tail.shape[1] - 1
    found = flagged = 0.0
    for row in range(len(tail)):
        if tail[row, 0] > _NEGLIGIBLE:
            needed = cut - rise * row
            # The roots ascend, so the profiles in which none of the row is flagged come first, and all of it last.
            none = some = 0
            for profile in range(len(roots)):
                none += roots[profile] <= needed - width
                some += roots[profile] < needed
            for profile in range(_unsigned(none), _unsigned(some)):
                mass = tail[row, min(np.uint32(np.int32(needed + 1 - roots[profile])), np.uint32(width))]
                found += mass * cases[row, profile]
                flagged += mass * share[profile]
            for profile in range(_unsigned(some), _unsigned(len(roots))):
                found += tail[row, 0] * cases[row, profile]
                flagged += tail[row, 0] * share[profile]
    return found, flagged


@inner
def _mend_split_bins(
    bins: RiskBins, tail: Floats, roots: Floats, cut: float, rise: float, cases: Floats, share: Floats, sums: Floats
) -> None:
    """Correct the two `sums` of `_flag` for the points that flag only a part of some bin."""
    for row in range(len(tail)):
        for column in range(tail.shape[1] - 1 if tail[row, 0] > _HEAVY else 0):
            mass = tail[row, column] - tail[row, column + 1]
            if mass > _HEAVY:
                profile, missed = _split_bin(bins, roots, cut - rise * row - column)
                sums[0] += mass * missed * cases[row, profile]
                sums[1] += mass * missed * share[profile]


@inner
def _convolve(chance: Floats, shift: Ints, start: int, scratch: Scratch) -> None:
    """Fill the scratch `table` with the law of two copies of each unit, (units, outcomes).

    `start` is the index at which the outcomes with the lowest shift, which is 0, land together. Each pass reads the
    law from old[low:high], and writes the next one to `new`.
    """
    old = scratch.work[0]
    new = scratch.work[1]
    pad = len(old) // 4
    low = pad
    high = pad + 1
    old[low] = 1
    two_outcomes = chance.shape[1] == 2
    # Null loci stand last. They add no row, so they cost least while the law has only one.
    for unit in range(len(chance) - 1, -1, -1):
        reach = 0
        for outcome in range(chance.shape[1]):
            reach = max(reach, shift[unit, outcome] * (2 if two_outcomes else 1))
        for _ in range(0 if reach == 0 else 1 if two_outcomes else 2):
            size = (high - low + reach + BLOCK - 1) // BLOCK * BLOCK
            _clear(old[low - reach : low])
            _clear(old[high : low + size])
            if two_outcomes:
                _add_genotype(old, low, chance[unit], shift[unit], new[pad : pad + size])
            else:
                _add_haplotype(old, low, chance[unit], shift[unit], new[pad : pad + size])
            low = pad
            high = pad + size
            while new[_unsigned(low)] < np.float32(_NEGLIGIBLE):
                low += 1
            while new[_unsigned(high - 1)] < np.float32(_NEGLIGIBLE):
                high -= 1
            start += low - pad
            old, new = new, old

    _clear(scratch.table)
    source = old[low + max(-start, 0) : high]
    target = scratch.table[max(start, 0) :]
    for i in range(min(len(source), len(target))):
        target[i] = source[i]


@inner
def _clear(values: Floats) -> None:
    for i in range(len(values)):
        values[i] = 0


@inner
def _add_genotype(law: Floats, low: int, chance: Floats, shift: Ints, out: Floats) -> None:
    """Both copies of a unit with two outcomes, in one pass."""
    neither = law[low - 2 * shift[0] :]
    one = law[low - shift[0] - shift[1] :]
    both = law[low - 2 * shift[1] :]
    q = chance[0]
    p = chance[1]
    for i in range(len(out)):
        mass = q * q * neither[i] + (q * p + p * q) * one[i] + p * p * both[i]
        out[i] = mass if mass > _SUBNORMAL else np.float32(0)


@inner
def _add_haplotype(law: Floats, low: int, chance: Floats, shift: Ints, out: Floats) -> None:
    """One copy of a unit: out[i] = Σ chance[outcome] law[low + i - shift[outcome]], four outcomes to a pass."""
    for first in range(0, len(chance), 4):
        p0 = chance[first]
        p1 = chance[first + 1]
        p2 = chance[first + 2]
        p3 = chance[first + 3]
        law0 = law[low - shift[first] :]
        law1 = law[low - shift[first + 1] :]
        law2 = law[low - shift[first + 2] :]
        law3 = law[low - shift[first + 3] :]
        if first == 0:
            for i in range(len(out)):
                mass = p0 * law0[i] + p1 * law1[i] + p2 * law2[i] + p3 * law3[i]
                out[i] = mass if mass > _SUBNORMAL else np.float32(0)
        elif p0 + p1 + p2 + p3 > 0:
            for i in range(len(out)):
                out[i] += p0 * law0[i] + p1 * law1[i] + p2 * law2[i] + p3 * law3[i]


@inner
def _summarise(table: Floats, tail: Floats, clumps: Floats) -> int:
    """Fill `tail` and `clumps` (see `Scratch`), and count the clumps that have any mass."""
    width = tail.shape[1] - 1
    count = 0
    for row in range(len(tail)):
        beyond = np.float32(0)
        tail[row, width] = 0
        for first in range(width - CLUMP, -1, -CLUMP):
            mass = mean = square = np.float32(0)
            for i in range(CLUMP - 1, -1, -1):
                point = table[_unsigned(row * width + first + i)]
                mass += point
                mean += point * np.float32(i)
                square += point * np.float32(i * i)
                tail[row, _unsigned(first + i)] = beyond + mass
            beyond += mass
            if mass > _NEGLIGIBLE:
                mean /= mass
                clumps[count, 0] = mass
                clumps[count, 1] = row
                clumps[count, 2] = first + mean
                clumps[count, 3] = square / mass - mean * mean
                count += 1
    return count


@inner
def _score_law(scratch: Scratch, count: int, origin: float, rise: float, step: float) -> None:
    """Fill `nodes` with the law of a score whose axes are given in nodes."""
    nodes = scratch.nodes
    clumps = scratch.clumps
    tail = scratch.tail
    _clear(nodes)
    origin += len(nodes) // 2
    if step * NODE * CLUMP <= 2:
        for i in range(count):
            place = origin + rise * clumps[i, 1] + step * clumps[i, 2]
            _spread(nodes, clumps[i, 0], place, step * step * clumps[i, 3])
    else:  # two moments do not describe a clump that is wider than the logistic curve's bend
        for row in range(len(tail)):
            for column in range(tail.shape[1] - 1):
                mass = np.float64(tail[row, column]) - tail[row, column + 1]
                if mass > _NEGLIGIBLE:
                    _spread(nodes, mass, origin + rise * row + step * column, 0.0)


@inner
def _spread(nodes: Floats, mass: float, mean: float, variance: float) -> None:
    """Share a mass among the three nearest nodes, keeping its mean and variance."""
    node = int(mean + 0.5)
    first = mass * (mean - node)
    second = first * (mean - node) + mass * variance
    nodes[_unsigned(node - 1)] += (second - first) / 2
    nodes[_unsigned(node)] += mass - second
    nodes[_unsigned(node + 1)] += (second + first) / 2


@inner
def _invert(nodes: Floats, curve: Floats, targets: Floats, levels: Floats, roots: Floats) -> None:
    """For each ascending target, the u at which the level, logit E curve(u + S), equals it.

    `nodes`, the law of S, and `curve` are on grids centred on 0. `levels` is filled where it is needed, on the grid
    of the curve, and read by cubic interpolation.
    """
    low = 0
    high = len(nodes)
    while nodes[_unsigned(low)] == 0:
        low += 1
    while nodes[_unsigned(high - 1)] == 0:
        high -= 1
    law = nodes[low : low + (high - low + BLOCK // 2 - 1) // (BLOCK // 2) * (BLOCK // 2)]
    total = 0.0
    for i in range(len(law)):
        total += law[i]
    zero = len(curve) // 2 + low - len(nodes) // 2  # the level of u = 0

    # The level rises by at most 1 for each unit of u, so these jumps close in on the lowest target.
    node = zero
    highest = len(curve) - len(law) - 4 * _STRIDE
    for _ in range(len(curve)):
        _fill_levels(law, total, curve, node - _STRIDE, levels)
        miss = (targets[0] - levels[node]) / (_STRIDE * NODE)
        if 0 <= miss < 2:
            break
        node = min(max(node + _STRIDE * math.floor(1.4 * miss), _STRIDE), highest)
    known = node + 2 * _STRIDE
    while levels[known - _STRIDE] <= targets[-1] and known < highest:
        _fill_levels(law, total, curve, known + _STRIDE, levels)
        known += 4 * _STRIDE

    for i in range(len(targets)):
        while levels[_unsigned(node + _STRIDE)] <= targets[i] and node < known - 2 * _STRIDE:
            node += _STRIDE
        roots[i] = NODE * (node - zero + _STRIDE * _crossing(levels[node - _STRIDE :], targets[i]))


@inner
def _fill_levels(law: Floats, total: float, curve: Floats, node: int, levels: Floats) -> None:
    """The levels at `node` and at the next three strides. Found together, they share each reading of the law."""
    values = curve[node:]
    first = second = third = fourth = 0.0
    for i in range(len(law)):
        first += law[i] * values[i]
        second += law[i] * values[i + _STRIDE]
        third += law[i] * values[i + 2 * _STRIDE]
        fourth += law[i] * values[i + 3 * _STRIDE]
    for mean in (first, second, third, fourth):
        levels[node] = math.log(max(mean, 1e-30) / max(total - mean, 1e-30))
        node += _STRIDE


@inner
def _crossing(levels: Floats, target: float) -> float:
    """Where, from 0 at the second of four levels to 1 at the third, the cubic through them meets `target`.

    With b and c the second differences at those two, the cubic is the chord less x (1 - x) ((2 - x) b + (1 + x) c) / 6.
    One Newton step from the chord's own crossing is enough.
    """
    rise = max(levels[2 * _STRIDE] - levels[_STRIDE], 1e-12)
    b = rise - (levels[_STRIDE] - levels[0])
    c = levels[3 * _STRIDE] - levels[2 * _STRIDE] - rise
    x = (target - levels[_STRIDE]) / rise
    sag = x * (1 - x) * ((2 - x) * b + (1 + x) * c) / 6
    slope = rise + (x - 0.5) * (b + c) / 2
    return min(max(x + sag / max(slope, 1e-12), 0.0), 1.0)


@inner
def _split_bin(bins: RiskBins, roots: Floats, needed: float) -> tuple[int, float]:
    """The bin that a cut splits, and the part of it that flagging whole bins by `roots` >= `needed` misses."""
    first = _rank(roots, needed)
    upper = min(max(first, 1), len(roots) - 1)
    slope = (bins.logit[upper] - bins.logit[upper - 1]) / max(roots[upper] - roots[upper - 1], 1e-12)
    missed = first - bins.places[_rank(bins.distinct, bins.logit[upper] + slope * (needed - roots[upper]))]
    return (first - 1 if missed > 0 else min(first, len(roots) - 1)), missed


@inner
def _rank(ascending: Floats, value: float) -> int:
    """As `np.searchsorted`, which takes numba a second to compile."""
    low = 0
    high = len(ascending)
    while low < high:
        middle = (low + high) // 2
        if ascending[middle] < value:
            low = middle + 1
        else:
            high = middle
    return low
