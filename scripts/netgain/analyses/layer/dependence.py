"""Markers that go with the clinical predictors, and with each other.

A normal marker is M = mean(x) + residual. The clinical risk of a profile x already averages over M, so the mean only
moves that profile's intercept, and what the marker adds is its residual. A yes/no marker or a genotype cannot be split
in that way: its frequency differs from profile to profile, and the engine sums over those frequencies.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

import numpy as np
import pandas as pd
from scipy.special import softmax

from netgain.analyses.layer.markers import Gene, MarkerPanel
from netgain.analyses.layer.options import (
    TermEntry,
    Terms,
)
from netgain.analyses.layer.plan import CLINICAL_LOGIT
from netgain.core.arrays import Floats, Ints
from netgain.errors import InputError, listing

_SINGULAR = 1e-6
_EXACT_GROUPS = 32
_GROUP_WIDTH = 0.1  # in the marker's log odds; merging profiles this alike moves a gain by about 0.1%
_MAX_STEPS = 200


@dataclass(frozen=True)
class Covariates:
    """The whole population's profiles, in which the markers' overall frequencies and SDs hold.

    Attributes
    ----------
    values
        The predictors.
    logit, weight : (profiles,)
        The clinical score, and shares that sum to 1.
    design : (profiles, columns)
        What a study would fit the clinical model on, without the intercept.
    """

    values: pd.DataFrame
    logit: Floats
    weight: Floats
    design: Floats

    def column(self, name: str, key: str) -> Floats:
        """A predictor or the clinical logit, which must be a number that varies."""
        values = self.logit if name == CLINICAL_LOGIT and name not in self.values else self.values[name].to_numpy()
        if values.dtype.kind not in "fiub":
            raise InputError(f"{key} names {name!r}, which has categories. Name a number or a yes/no predictor.")
        if not np.ptp(values[self.weight > 0].astype(float)):
            raise InputError(f"{key} names {name!r}, which is the same for everyone, so nothing can go with it.")
        return values.astype(float)

    def standardised(self, values: Floats) -> Floats:
        """With mean 0 and SD 1; all 0 if they do not vary."""
        centred = values - self.weight @ values
        sd = np.sqrt(self.weight @ centred**2)
        return centred / sd if sd > _SINGULAR * np.abs(values).max() else np.zeros_like(centred)


@dataclass(frozen=True)
class Learned:
    """What a pilot study says of the markers.

    Attributes
    ----------
    trend
        Each term's mean in every profile, in its SD, or for a yes/no marker or a SNP its log odds.
    explained
        For a normal term, the share of its variance.
    residual_correlation
        For pairs of normal terms.
    residuals
        For a normal term, a sample of variance 1 from the shape of its residual.
    """

    trend: dict[str, Floats] = field(default_factory=dict)
    explained: dict[str, float] = field(default_factory=dict)
    residuals: dict[str, Floats] = field(default_factory=dict)
    residual_correlation: dict[tuple[str, str], float] = field(default_factory=dict)


@dataclass(frozen=True)
class MarkerLaw:
    """A panel in one population.

    Attributes
    ----------
    group : (profiles,)
        Which row of a gene's `by_group` each profile takes; None if no gene has any.
    means
        For each normal term, the part (profiles,) that its dosage leaves out.
    explained
        For each normal term, the share of its variance that the predictors explain.
    """

    panel: MarkerPanel
    group: Ints | None
    means: dict[str, Floats]
    explained: dict[str, float]


def marker_law(
    panel: MarkerPanel, terms: Terms, people: Covariates, effects: Mapping[str, float], learned: Learned
) -> MarkerLaw:
    """A panel of independent markers, made to depend on the profile and on each other as their `terms` say.

    Only the signs of `effects` are used: a marker with `explained` alone is taken to follow the clinical logit, on the
    side of its effect.
    """
    normal = {gene.name: gene for gene in panel.genes if gene.steps is not None}
    means: dict[str, Floats] = {}
    explained = {}
    for name in normal:
        if name in learned.explained:
            normal[name] = normal[name].shaped_like(learned.residuals[name])
            means[name] = learned.trend[name] - people.weight @ learned.trend[name]
            explained[name] = learned.explained[name]
        else:
            side = _side(name, terms, people, means, effects[name])
            means[name], explained[name] = _explained_part(name, terms, people, side)
    trends = {name: _log_odds(name, terms[name], people) for name in panel.terms if terms[name].odds_ratio_with}
    trends |= {name: trend for name, trend in learned.trend.items() if name in panel.terms and name not in normal}
    group, by_group = _groups(trends, people.weight)
    covariance = _residual_covariance(terms, people, means, explained, learned)
    mixed = {gene.terms[0]: gene for gene in _mixed(normal, covariance)}
    genes = []
    for gene in panel.genes:
        if gene.steps is None:
            genes.append(
                gene if group is None else _tilted(gene, by_group, np.bincount(group, people.weight).astype(float))
            )
        elif gene.name in mixed:
            genes.append(mixed[gene.name])
    return MarkerLaw(MarkerPanel(tuple(genes)), group, means, explained)


def _stated(terms: Terms, first: str, second: str) -> float | None:
    """The correlation of two terms, whichever of them gives it."""
    return terms[first].correlation.get(second, terms[second].correlation.get(first))


def _side(name: str, terms: Terms, people: Covariates, earlier: Mapping[str, Floats], effect: float) -> float:
    """+1 if the marker rises with the clinical risk: as a marker that it is correlated with does, or as its effect."""
    for other, mean in earlier.items():
        if along := (_stated(terms, name, other) or 0) * (people.weight @ (mean * people.standardised(people.logit))):
            return float(np.sign(along))
    return -1.0 if effect < 0 else 1.0


def _explained_part(name: str, terms: Terms, people: Covariates, side: float) -> tuple[Floats, float]:
    """A normal marker's mean in each profile, and the share of its variance that the predictors explain.

    With correlations r to predictors whose own correlations are C, the slopes are C^-1 r and that share is r' C^-1 r.
    """
    key = f"layer.terms.{name}"
    share = terms[name].explained
    given = terms[name].predictor_correlation
    if not given:
        return side * np.sqrt(share or 0) * people.standardised(people.logit), share or 0.0
    x = np.column_stack([people.standardised(people.column(other, f"{key}.correlation")) for other in given])
    among = x.T @ (people.weight[:, None] * x)
    wanted = np.array(list(given.values()))
    slopes = np.linalg.lstsq(among, wanted, rcond=_SINGULAR)[0]
    implied = float(wanted @ slopes)
    if implied > 1 - _SINGULAR or not np.allclose(among @ slopes, wanted, atol=1e-4):
        raise InputError(
            f"{key}.correlation is impossible: given how {listing(given)} go with each other, they would have to "
            "explain more than all of the marker's variance. Lower the correlations, or check their signs."
        )
    if share is not None and share < implied - 0.005:
        raise InputError(
            f"{key}.explained is {share:g}, but its correlations alone explain {implied:.2f}. Raise it or leave it out."
        )
    return x @ slopes, max(implied, share or 0)


def _residual_covariance(
    terms: Terms, people: Covariates, means: Mapping[str, Floats], explained: Mapping[str, float], learned: Learned
) -> pd.DataFrame:
    """Of the normal markers: a stated correlation, less the part that the predictors account for."""
    names = list(means)
    covariance = np.diag([1 - explained[name] for name in names])
    for (i, first), (j, second) in combinations(enumerate(names), 2):
        if (stated := _stated(terms, first, second)) is not None:
            covariance[i, j] = stated - people.weight @ (means[first] * means[second])
        else:
            scale = np.sqrt(covariance[i, i] * covariance[j, j])
            covariance[i, j] = scale * learned.residual_correlation.get((first, second), 0)
        covariance[j, i] = covariance[i, j]
    return pd.DataFrame(covariance, names, names)


def _mixed(normal: Mapping[str, Gene], covariance: pd.DataFrame) -> list[Gene]:
    """One gene for each set of normal markers whose residuals are linked, directly or through others."""
    linked = np.linalg.matrix_power(covariance.to_numpy() != 0, len(normal))
    genes = []
    for names in dict.fromkeys(tuple(covariance.index[row]) for row in linked):
        own = covariance.loc[list(names), list(names)].to_numpy()
        if np.linalg.eigvalsh(own)[0] < _SINGULAR:
            raise InputError(
                f"layer.terms.{names[-1]}.correlation is impossible: no markers can have the correlations given for "
                f"{listing(names)}, with each other and with the clinical predictors. Check their sizes and signs."
            )
        genes.append(Gene.mixed([normal[name] for name in names], np.linalg.cholesky(own)))
    return genes


def _log_odds(name: str, term: TermEntry, people: Covariates) -> Floats:
    """Of the marker, or of each allele, in each profile, up to a constant."""
    key = f"layer.terms.{name}.odds_ratio_with"
    return np.sum([np.log(ratio) * people.column(other, key) for other, ratio in term.odds_ratio_with.items()], axis=0)


def _groups(trends: Mapping[str, Floats], weight: Floats) -> tuple[Ints | None, dict[str, Floats]]:
    """Each profile's group, and each term's log odds in the groups. Many values are merged with their neighbours."""
    if not trends:
        return None, {}
    keys = [
        trend if len(np.unique(trend)) <= _EXACT_GROUPS else np.round((trend - weight @ trend) / _GROUP_WIDTH)
        for trend in trends.values()
    ]
    group = np.unique(np.column_stack(keys), axis=0, return_inverse=True)[1]
    counted = weight + 1e-300
    total = np.bincount(group, counted)
    return group, {
        name: np.bincount(group, counted * (trend - weight @ trend)) / total for name, trend in trends.items()
    }


def _tilted(gene: Gene, trends: Mapping[str, Floats], share: Floats) -> Gene:
    """The gene with p(class | group) in proportion to p(class) exp(dosage . (a + trend)), and its frequencies kept.

    That is a logistic model for a yes/no marker, and for each allele of a SNP, which stays in Hardy-Weinberg
    proportions within a group. Newton's method finds the constants a.
    """
    if not any(term in trends for term in gene.terms):
        return gene
    trend = np.column_stack([trends.get(term, np.zeros(len(share))) for term in gene.terms])
    target = gene.probability @ gene.dosage
    constant = np.zeros(len(gene.terms))
    reach = 1.0 + np.abs(trend).max()
    last = constant
    for _ in range(_MAX_STEPS):
        by_group = softmax(np.log(gene.probability) + (constant + trend) @ gene.dosage.T, axis=1)
        mean = by_group @ gene.dosage
        miss = target - share @ mean
        if np.abs(miss).max() < 1e-13:
            return replace(gene, probability=share @ by_group, by_group=by_group)
        spread = (gene.dosage.T * (share @ by_group)) @ gene.dosage - (mean.T * share) @ mean
        step = np.linalg.solve(spread + 1e-14 * np.eye(len(miss)), miss)
        if step @ last < 0:  # it overshot
            reach = min(reach, np.abs(last).max()) / 2
        last = step * min(1, reach / np.abs(step).max())
        constant = constant + last
    raise InputError(
        f"layer.terms.{gene.terms[0]}.odds_ratio_with is too extreme for its frequency. Use milder ratios."
    )
