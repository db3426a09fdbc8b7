"""A benchmark without loci: a normal true score G, estimated by a normal score Z with some accuracy."""

import math
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, product
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.optimize import brentq
from scipy.special import expit, ndtr

from netgain.analyses.sweeps.clinical import ClinicalRule, risks
from netgain.analyses.sweeps.options import PolygenicGrid
from netgain.core.arrays import Floats
from netgain.core.auc import weighted_auc
from netgain.core.monte_carlo import denoised, ratio
from netgain.core.net_benefit import net_benefit

MAX_OR_PER_SD = 100
ACCURACIES = [step / 20 for step in range(21)]
_AUCS = ["auc_score_alone", "baseline_auc", "auc"]
COLUMNS = {
    "gain": ["scheme", "or_per_sd", "accuracy", "threshold", "gain", "number_needed_to_test", "ratio", *_AUCS],
    "needed": ["scheme", "threshold", "mcid", "perfect_gain", "or_per_sd_needed", *_AUCS, "mcid_rule"],
    "discovery": [
        *("scheme", "or_per_sd", "threshold", "effective_loci", "accuracy_needed", "n_effective", "cases_balanced"),
        *("study", "study_accuracy"),
    ],
}

_REACH = 7.5
_NODES = np.linspace(-_REACH, _REACH, 121)
_CHANCE = np.exp(-(_NODES**2) / 2) / np.exp(-(_NODES**2) / 2).sum()
_LEGENDRE = np.polynomial.legendre.leggauss(24)


def _density(z: Floats) -> Floats:
    return np.exp(-z * z / 2) / math.sqrt(2 * math.pi)


def effective_size(accuracy: float, log_or: float, loci: float) -> float:
    """The n π (1 - π) of a discovery study whose score has that correlation with the true one.

    >>> round(2 * effective_size(0.9, math.log(4), 1000), 1)
    4436.6
    """
    return loci * accuracy**2 / (log_or**2 * (1 - accuracy**2)) if accuracy != 1 else math.inf


def study_accuracy(size: float, log_or: float, loci: float) -> float:
    """The inverse of `effective_size`."""
    return math.sqrt(size * log_or**2 / (size * log_or**2 + loci))


class _Truth(NamedTuple):
    """Each profile's `intercept` and its risk averaged over G, and the clinical rule's net benefit."""

    intercept: Floats
    marginal: Floats
    clinical: Floats


@dataclass(frozen=True)
class Polygenic:
    """True risk expit(η + a + β G) with β = `log_or` per SD, and the rule that uses β α Z for accuracy α."""

    rule: ClinicalRule
    scheme: str
    _truths: dict[float, _Truth] = field(default_factory=dict)

    def intercept(self, log_or: float) -> Floats:
        """Each profile's logit where a normal score with that effect per SD is 0."""
        return self.rule.intercepts(log_or * _NODES, _CHANCE, self.scheme)

    def _truth(self, log_or: float) -> _Truth:
        if log_or not in self._truths:
            intercept = self.intercept(log_or)
            marginal = _CHANCE @ risks(intercept, log_or * _NODES)
            self._truths[log_or] = _Truth(intercept, marginal, self.rule.net_benefit(marginal, self.rule.risk))
        return self._truths[log_or]

    def gain(self, log_or: float, accuracy: float, which: int | slice = slice(None)) -> Floats:
        """Net benefit over the clinical rule's at the thresholds `which`; exactly 0 for a constant score."""
        rule = self.rule
        thresholds = rule.thresholds[which]
        if not log_or * accuracy:
            return np.zeros_like(thresholds)
        truth = self._truth(log_or)
        scored = truth.intercept if accuracy == 1 else self.intercept(log_or * accuracy)
        cut = (rule.cuts[which][..., None] - scored) / (log_or * accuracy)
        tp = _true_positives(truth.intercept, log_or, accuracy, cut) @ rule.share
        return denoised(net_benefit(tp, ndtr(-cut) @ rule.share - tp, thresholds) - truth.clinical[which])

    def aucs(self, log_or: float) -> list[float]:
        """The AUC of G alone, of the clinical score, and of both."""
        rule = self.rule
        intercept, marginal, _ = self._truth(log_or)
        clinical = float(weighted_auc(rule.share, marginal, rule.logit))
        if log_or < 1e-6:
            return [0.5, clinical, clinical]

        def on_grid(step: float) -> Floats:
            g = step * np.arange(-round(_REACH / step), round(_REACH / step) + 1)
            alone = weighted_auc(_density(g), risks(intercept, log_or * g) @ rule.share, g)
            # Every profile takes its scores from one grid, so that the error is that of a single trapezoid rule.
            g = g[:, None] - intercept / log_or % step
            score = (intercept + log_or * g).ravel()
            return np.array([alone, weighted_auc((_density(g) * rule.share).ravel(), expit(score), score)])

        step = 0.2 / max(1, log_or / 2)
        alone, both = (4 * on_grid(step / 2) - on_grid(step)) / 3  # Richardson's extrapolation
        return [alone, clinical, both]

    def or_per_sd_needed(self, index: int) -> float:
        """The lowest odds ratio at which a perfect score reaches the MCID of that threshold; NaN if none does."""
        mcid = self.rule.mcid[index]

        def surplus(log_or: float) -> float:
            return float(self.gain(log_or, 1, index) - mcid)

        grid = np.linspace(0, math.log(MAX_OR_PER_SD), 24)
        for low, high in pairwise(grid if mcid else []):
            if surplus(high) >= 0:
                return math.exp(brentq(surplus, low, high, xtol=1e-11))
        return math.nan

    def accuracy_needed(self, log_or: float, index: int) -> float:
        """The accuracy that reaches the MCID of that threshold; NaN if a perfect score falls short."""
        mcid = self.rule.mcid[index]

        @cache
        def surplus(squared_accuracy: float) -> float:
            """Nearly linear in its argument."""
            return float(self.gain(log_or, math.sqrt(squared_accuracy), index) - mcid)

        return math.sqrt(brentq(surplus, 0, 1, xtol=1e-11)) if mcid and surplus(1.0) >= 0 else math.nan


def _true_positives(intercept: Floats, log_or: float, accuracy: float, cut: Floats) -> Floats:
    """E[risk(G), Z >= cut] by profile: one integral over G, in pieces that end where its integrand bends.

    That is ∫ φ(g) expit(intercept + β g) Φ((α g - cut) / √(1 - α²)) dg. `edges` is (..., profiles, pieces + 1).
    """
    noise = math.sqrt(1 - accuracy**2)
    bends = [(cut + side * _REACH * noise) / accuracy for side in ((-1, 0, 1) if noise else (0,))]
    edges = np.stack(np.broadcast_arrays(*bends, -intercept / log_or, 0, _REACH), axis=-1)
    edges = np.sort(np.clip(np.maximum(edges, bends[0][..., None]), -_REACH, _REACH), axis=-1)
    half = np.diff(edges, axis=-1) / 2
    pieces = np.nonzero(half)
    g = (edges[pieces] + half[pieces])[:, None] + half[pieces][:, None] * _LEGENDRE[0]
    integrand = _density(g) / (1 + np.exp(-intercept[pieces[-2], None] - log_or * g))
    if noise:
        integrand *= ndtr((accuracy * g - cut[pieces[:-1]][:, None]) / noise)
    half[pieces] *= integrand @ _LEGENDRE[1]
    return half.sum(axis=-1)


def polygenic_tables(rule: ClinicalRule, settings: PolygenicGrid | None) -> dict[str, pd.DataFrame]:
    """The tables `gain`, `needed` and `discovery`; without `settings`, their headers."""
    rows: dict[str, list[list[Any]]] = {name: [] for name in COLUMNS}
    if settings:
        odds_ratios = sorted({*settings.or_per_sd, *settings.curves_at})
        for scheme in settings.scheme:
            model = Polygenic(rule, scheme)
            for odds_ratio in odds_ratios:
                accuracies = ACCURACIES if odds_ratio in settings.curves_at else [1.0]
                rows["gain"] += [row for accuracy in accuracies for row in _gain_rows(model, odds_ratio, accuracy)]
                rows["discovery"] += _discovery_rows(model, odds_ratio, settings)
            for index, threshold in enumerate(rule.thresholds):
                needed = model.or_per_sd_needed(index)
                aucs = [math.nan] * 3 if math.isnan(needed) else model.aucs(math.log(needed))
                target = rule.mcid[index], rule.perfect_gain[index]
                rows["needed"].append([scheme, threshold, *target, needed, *aucs, str(rule.standard.rule(*target))])
    return {name: pd.DataFrame(rows[name], columns=columns) for name, columns in COLUMNS.items()}


def _gain_rows(model: Polygenic, odds_ratio: float, accuracy: float) -> list[list[Any]]:
    rule = model.rule
    log_or = math.log(odds_ratio)
    gain = model.gain(log_or, accuracy)
    aucs = model.aucs(log_or) if accuracy == 1 else [math.nan] * 3
    columns = (rule.thresholds, gain, ratio(1, gain), ratio(gain, rule.mcid))
    return [[model.scheme, odds_ratio, accuracy, *values, *aucs] for values in zip(*columns, strict=True)]


def _discovery_rows(model: Polygenic, odds_ratio: float, settings: PolygenicGrid) -> list[list[Any]]:
    log_or = math.log(odds_ratio)
    sizes = {name: study.effective_size for name, study in settings.studies.items()}
    rows = []
    for index, threshold in enumerate(model.rule.thresholds):
        accuracy = model.accuracy_needed(log_or, index)
        for loci, (study, size) in product(settings.effective_loci, sizes.items() or [(None, math.nan)]):
            needed = effective_size(accuracy, log_or, loci) if log_or else math.nan
            reached = study_accuracy(size, log_or, loci)
            rows.append([model.scheme, odds_ratio, threshold, loci, accuracy, needed, 2 * needed, study, reached])
    return rows
