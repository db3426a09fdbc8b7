"""Net benefit of scores with unequal weights, from the joint law of D and S on a lattice.

Write S = γ D + E with E uncorrelated with D. Only E is rounded, and it is narrow, so a few thousand points hold
the whole law. The lattice is then stretched and sheared until E S, Var S and Cov(S, D) are exact again.
"""

import math

import numpy as np
from scipy.special import expit, logit

from netgain.analyses.sweeps import kernels
from netgain.analyses.sweeps.clinical import ClinicalRule, risks
from netgain.analyses.sweeps.genotypes import DosageLaw, Panels, chromosome
from netgain.analyses.sweeps.kernel_arrays import BLOCK, CLUMP, NODE, Lattice, Recentring, RiskBins, ScoreBatch, Scratch
from netgain.core.arrays import Floats, Ints
from netgain.core.net_benefit import net_benefit

_POINTS = 4000
_COLUMNS_PER_ROOT_LOCUS = 22  # keeps a typical locus's error at three steps or more in a large panel
_SPAN_SD = 4.5
_FINEST_STEP = 1e-7
_CURVE_REACH = 80  # logits beyond which every profile's risk is 0 or 1
_CERTAIN = 20.0  # a clinical logit beyond which no score changes the decision


def lay_out(panels: Panels, law: DosageLaw) -> Lattice:
    """Round the panels' outcomes to lattices whose rows are the values of D in `law`."""
    chance, dosage, score = chromosome(panels)
    rows = law.dosage.shape[1]
    columns = max(_POINTS / rows, _COLUMNS_PER_ROOT_LOCUS * math.sqrt(panels.n_causal))
    width = CLUMP * math.ceil(columns / CLUMP)

    def unit_means(values: Floats) -> Floats:
        return np.einsum("uop,uop->up", chance, values)

    mean_dosage = unit_means(np.broadcast_to(dosage, chance.shape))
    weighted_dosage = chance * (dosage - mean_dosage[:, None])
    dosage_variance = 2 * np.einsum("uop,uo->p", weighted_dosage, dosage[..., 0])

    def regression(values: Floats) -> tuple[Floats, Floats, Floats]:
        """A sum over both chromosomes: its mean, its slope on D, and its variance about that line."""
        means = unit_means(values)
        variance = 2 * (np.einsum("uop,uop,uop->p", chance, values, values) - np.einsum("up,up->p", means, means))
        slope = 2 * np.einsum("uop,uop->p", weighted_dosage, values) / dosage_variance
        return 2 * means.sum(axis=0), slope, np.maximum(variance - slope**2 * dosage_variance, 0)

    # E = S - γ D, in whole steps.
    _, slope, variance = regression(score)
    residual = score - slope * dosage
    reach = _SPAN_SD * np.sqrt(variance) + 2 * np.abs(residual).max(axis=(0, 1))
    step = np.maximum(2 * reach / width, _FINEST_STEP)
    column = np.rint(residual / step)

    # The axes under which the rounded E gives S its exact mean, variance and covariance with D.
    mean_column, column_slope, column_variance = regression(column)
    step = np.where(column_variance > 1e-6, np.sqrt(variance / np.maximum(column_variance, 1e-6)), step)
    step = np.maximum(step, _FINEST_STEP)
    rise = slope - step * column_slope
    first_column = np.rint(mean_column) - width // 2
    origin = rise * (law.dosage[0, 0] - 2 * mean_dosage.sum(axis=0)) + step * (first_column - mean_column)

    shift = (column + width * dosage).astype(np.int32)
    lowest = shift.min(axis=1, keepdims=True)
    shift -= lowest
    return Lattice(
        chance=np.ascontiguousarray(chance.transpose(2, 0, 1), dtype=np.float32),
        shift=np.ascontiguousarray(shift.transpose(2, 0, 1)),
        start=(2 * lowest.sum(axis=(0, 1)) - first_column - width * law.dosage[0, 0]).astype(np.int64),
        axes=np.column_stack([origin, rise, step]),
        rows=rows,
        width=width,
    )


def tabulate_recentring(rule: ClinicalRule, scheme: str) -> Recentring:
    """The equations whose roots recentre any score under that scheme."""
    half = round(_CURVE_REACH / NODE)
    grid = NODE * np.arange(-half, half + 1)
    if scheme == "profile":
        return Recentring(expit(grid), np.clip(rule.logit, -_CERTAIN, _CERTAIN), np.zeros_like(rule.logit))
    target = np.clip(logit([rule.share @ rule.risk]), -_CERTAIN, _CERTAIN)
    return Recentring(risks(rule.logit, grid) @ rule.share, target, rule.logit)


def score_net_benefit(
    rule: ClinicalRule,
    recentring: Recentring,
    lattice: Lattice,
    true_risk: Floats,
    *,
    panel: Ints,
    world: Ints,
    axes: Floats,
) -> Floats:
    """Net benefit of each recentred score, (scores, thresholds).

    A score has the joint law of the lattice's `panel` with its own `axes`, and is judged under the `world` of
    `true_risk`, which is (worlds, rows, profiles).
    """
    order = np.lexsort((*axes.T, panel))
    is_new = np.ones(len(order), dtype=bool)
    is_new[1:] = (np.diff(panel[order]) != 0) | np.diff(axes[order], axis=0).any(axis=1)
    scores = ScoreBatch(panel[order], world[order], axes[order], is_new)
    half = math.ceil((np.abs(axes) @ [1, lattice.rows, lattice.width]).max() / NODE) + BLOCK
    curve = np.concatenate(
        [np.full(2 * half, recentring.curve[0]), recentring.curve, np.full(2 * half, recentring.curve[-1])]
    )
    merged = 1 < len(rule.share) < len(rule.bins.distinct)
    sums = np.empty((2, len(order), len(rule.cuts)))
    kernels.decide(
        lattice,
        scores,
        recentring._replace(curve=curve),
        true_risk * rule.share,
        rule.share,
        RiskBins(rule.logit, rule.bins.distinct, rule.bins.places) if merged else None,
        rule.cuts,
        _scratch(lattice, nodes=2 * half + 1, levels=len(curve), profiles=len(rule.share)),
        sums,
    )
    tp, flagged = sums[:, np.argsort(order)]
    return net_benefit(tp, flagged - tp, rule.thresholds)


def _scratch(lattice: Lattice, *, nodes: int, levels: int, profiles: int) -> Scratch:
    points = lattice.rows * lattice.width
    # A pass reads up to two spans either side of a vector, which is at most all spans of both chromosomes long.
    spans = int(lattice.shift.max(axis=0).max(axis=1).sum())
    return Scratch(
        work=np.empty((2, 8 * (spans + BLOCK)), dtype=np.float32),
        table=np.empty(points, dtype=np.float32),
        tail=np.empty((lattice.rows, lattice.width + 1), dtype=np.float32),
        clumps=np.empty((points // CLUMP, 4)),
        nodes=np.empty(nodes),
        levels=np.empty(levels),
        roots=np.empty(profiles),
    )
