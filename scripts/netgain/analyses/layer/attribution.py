"""Each term's share of a score's gain: exact Shapley values over every subset of the panel."""

import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from netgain.analyses.layer.engine import Layer, Measures, Worlds
from netgain.analyses.layer.gain import benefit
from netgain.analyses.layer.markers import Gene, MarkerPanel
from netgain.core.arrays import Floats, Ints
from netgain.core.monte_carlo import Columns, denoised, long_form, means, medians
from netgain.core.net_benefit import cuts_at

_WORLDS_TOGETHER = 40  # most subsets have few classes
_SHIFTS_HELD = 20_000_000

# A gene with some of its terms, and what averages over the rest.
_Option = tuple[Gene, Floats | None]


def subset_gains(layer: Layer, thresholds: Sequence[float]) -> Floats:
    """Gain over the clinical score (worlds, scores, thresholds, subsets) with the other terms' weights at 0.

    Bit j of a subset's number says whether it holds term j. The truth keeps every term. A subset's score
    sees only its own terms, so it is recentred on their classes alone, and the truth is averaged onto them.
    """
    held = 2 ** len(layer.panel.terms) * len(layer.population.logit) * (1 + len(layer.scores))
    parts = layer.split(max(1, _SHIFTS_HELD // held))
    return np.concatenate([_subset_gains(part, np.asarray(thresholds, dtype=float)) for part in parts])


def _subset_gains(layer: Layer, thresholds: Floats) -> Floats:
    options = [[gene.keeping(terms) for terms in _subsets(gene.terms)] for gene in layer.panel.genes]
    panels = [MarkerPanel(tuple(gene for gene, _ in choice)) for choice in itertools.product(*options)]
    numbers = [sum(2 ** layer.panel.terms.index(term) for term in panel.terms) for panel in panels]
    classes = sum(len(panel.probability) for panel in panels)
    rules = [layer.rules_on(panel, classes) if panel.terms else {} for panel in panels]
    cuts = cuts_at(thresholds)

    def measure(worlds: Worlds) -> Measures:
        weight = worlds.weights[:, -1:]
        shape = worlds.risk.shape[:2]
        flagged = (layer.population.logit[:, None] >= cuts).astype(float)
        clinical = weight @ benefit(flagged, flagged * worlds.mean_risk[..., None], thresholds)
        gains = np.zeros((shape[0], 1 + len(layer.scores), len(cuts), len(panels)))
        # With the classes first, averaging over a gene is one matrix product.
        by_class = np.ascontiguousarray(worlds.risk.reshape(1, math.prod(shape), -1).transpose(0, 2, 1))
        for number, scores, averaged in zip(
            numbers, rules, _averages(by_class, options, layer.population.group), strict=True
        ):
            risk = np.ascontiguousarray(averaged[:, 0].T).reshape(*shape, -1)
            for index, rule in enumerate(scores.values()):
                tally = rule.take(worlds.part).tally(risk, worlds.mean_risk, cuts)
                net = benefit(weight @ tally.flagged, weight @ tally.cases, thresholds)
                gains[:, index, :, number] = (net - clinical)[:, 0]
        return {"gains": gains}

    return denoised(layer.over_worlds(measure, together=_WORLDS_TOGETHER)["gains"])


def _subsets(terms: Sequence[str]) -> list[tuple[str, ...]]:
    return [subset for size in range(len(terms) + 1) for subset in itertools.combinations(terms, size)]


def _averages(risk: Floats, options: Sequence[Sequence[_Option]], group: Ints | None) -> Iterator[Floats]:
    """`risk` (classes of the genes done, classes of the rest, cells) under each choice of options, gene by gene.

    The cells are worlds times profiles, and `group` is that of each profile.
    """
    if not options:
        yield risk
        return
    done, _, cells = risk.shape
    for gene, average in options[0]:
        if average is None:
            averaged = risk
        elif group is None or len(average) == 1:
            averaged = average[0] @ risk.reshape(done, average.shape[2], -1)
        else:
            by_profile = risk.reshape(done, average.shape[2], -1, len(group))
            averaged = np.einsum("xkc,dcrx->dkrx", average[group], by_profile)
        yield from _averages(averaged.reshape(done * len(gene.probability), -1, cells), options[1:], group)


def shapley_values(gains: Floats) -> Floats:
    """From gains v (..., subsets) to (..., terms): φ_j = Σ (v(S + j) - v(S)) / (k C(k - 1, |S|)) over S without j.

    >>> shapley_values(np.array([0.0, 1.0, 2.0, 5.0]))
    array([2., 3.])
    """
    subsets = np.arange(gains.shape[-1])
    terms = int(subsets[-1]).bit_length()
    chance = np.array([1 / (terms * math.comb(terms - 1, size)) for size in range(terms)])
    values = []
    for bit in 2 ** np.arange(terms):
        without = subsets[subsets & bit == 0]
        values.append(denoised(gains[..., without + bit] - gains[..., without]) @ chance[np.bitwise_count(without)])
    return np.stack(values, axis=-1)


def attribution_table(layer: Layer, thresholds: Sequence[float]) -> Columns:
    """By score, threshold and term: its Shapley value and share, its gain alone, and the loss if it is left out."""
    gains = subset_gains(layer, thresholds)
    shapley = shapley_values(gains)
    total = gains[..., -1:]
    bits = 2 ** np.arange(len(layer.panel.terms))
    columns = medians(shapley=shapley) | means(shapley_mean=shapley)
    mean_gain = np.where(total.mean(axis=0) != 0, total.mean(axis=0), np.nan)
    share = shapley.mean(axis=0) / mean_gain
    columns |= {"share": share, "share_mcse": means(share=(shapley - share * total) / mean_gain)["share_mcse"]}
    columns |= medians(alone=gains[..., bits], leave_out=denoised(total - gains[..., -1 - bits]))
    gene = np.repeat(np.arange(len(layer.panel.genes)), [len(gene.terms) for gene in layer.panel.genes])
    by_gene = shapley @ (gene[:, None] == np.arange(gene[-1] + 1))
    leads = by_gene >= by_gene.max(axis=-1, keepdims=True) - 1e-14
    columns |= means(p_largest=(leads / leads.sum(axis=-1, keepdims=True))[..., gene])
    axes = {"score": ["ceiling", *layer.scores], "threshold": thresholds, "term": layer.panel.terms}
    return long_form(axes, {"gene": layer.panel.gene_of_term} | columns)
