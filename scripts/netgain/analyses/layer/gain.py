"""The gain in net benefit of each score over a comparator, against the gain that would matter."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from netgain.analyses.layer.engine import Layer, Measures, Worlds
from netgain.core.arrays import Floats
from netgain.core.mcid import Mcid
from netgain.core.monte_carlo import (
    Columns,
    denoised,
    deviation,
    long_form,
    means,
    medians,
    number_needed_to_test,
    quantiles,
    ratio,
)
from netgain.core.net_benefit import Decisions, cuts_at, meets, net_benefit

_SHARED_WORLDS = 200
_SUMS = ("flagged", "cases", "null_cases")
# The least chance of meeting the MCID for each verdict.
_VERDICTS = {"yes": 0.95, "probably": 2 / 3, "uncertain": 1 / 3, "probably_not": 0.05, "no": 0.0}


def benefit(flagged: Floats, cases: Floats, thresholds: Floats) -> Floats:
    """Net benefit, from the share that is flagged and the share that is flagged cases."""
    return net_benefit(cases, flagged - cases, thresholds)


@dataclass(frozen=True)
class Gains:
    """What each rule does in each world. Arrays are (worlds, rules, levels, thresholds).

    `null_cases` are the cases among the same flags if the markers had no effect.
    """

    layer: Layer
    thresholds: Floats
    rules: list[str]
    flagged: Floats
    cases: Floats
    null_cases: Floats

    @classmethod
    def of(cls, layer: Layer, thresholds: Sequence[float], comparators: Sequence[str] = ()) -> "Gains":
        """Exact sums over cells, for `clinical`, the comparators and every score of the layer."""
        risks = np.asarray(thresholds, dtype=float)
        rules = list(dict.fromkeys(["clinical", *comparators, *layer.rules]))
        found = _sums(layer, cuts_at(risks), comparators)
        sums = {kind: np.stack([found.pop((kind, rule)) for rule in rules], axis=1) for kind in _SUMS}
        return cls(layer, risks, rules, **sums)

    @property
    def net_benefit(self) -> Floats:
        return benefit(self.flagged, self.cases, self.thresholds)

    def over(self, comparator: str, values: Floats | None = None) -> Floats:
        """Each rule's net benefit, or other `values`, less the comparator's."""
        values = self.net_benefit if values is None else values
        return denoised(values - values[:, [self.rules.index(comparator)]])

    def overall(self, score: str) -> Floats:
        """(worlds, thresholds) gain over the clinical score in the whole population."""
        return self.over("clinical")[:, self.rules.index(score), -1]

    def mcid(self, standard: Mcid) -> Floats:
        """(worlds, levels, thresholds)"""
        return standard.of(self._clinical)[self.layer.members]

    @property
    def perfect_gain(self) -> Floats:
        """(worlds, levels, thresholds) what a perfect test would add to the clinical score."""
        return self._clinical.perfect_gain[self.layer.members]

    @cached_property
    def _clinical(self) -> Decisions:
        return self.layer.population.decisions(self.thresholds, self.layer.level_weights)


def _sums(layer: Layer, cuts: Floats, comparators: Sequence[str]) -> Measures:
    """By kind and rule, (worlds, levels, cuts): weights (worlds, levels, profiles) times each profile's tally."""

    def measure(worlds: Worlds) -> Measures:
        null_weights = worlds.weights * layer.population.risk
        sums = Measures()
        for name, tally in worlds.tallies(cuts, comparators).items():
            sums["flagged", name] = worlds.weights @ tally.flagged
            sums["cases", name] = worlds.weights @ tally.cases
            sums["null_cases", name] = null_weights @ tally.flagged
        return sums

    # A fixed score's flags at many cuts outgrow the cache, so each reading of them should serve many worlds.
    return layer.over_worlds(measure, together=min(len(cuts), 16))


def gain_table(
    gains: Gains, comparators: Sequence[str], share: Floats, cohort_mcid: Floats, *, standard: Mcid, interval: float
) -> list[Columns]:
    """Summaries over worlds, for each comparator.

    Parameters
    ----------
    share : (members,)
        The population's share of the cohort that it is a subgroup of.
    cohort_mcid : (members, thresholds)
        The MCID of that whole cohort.
    """
    layer = gains.layer
    shown = [index for index, rule in enumerate(gains.rules) if rule != "marginal"]
    mcid = gains.mcid(standard)[:, None]
    cohort_mcid = cohort_mcid[layer.members, None, None]
    weight = (share[:, None] * layer.level_shares)[layer.members, None, :, None]
    own = medians(net_benefit=gains.net_benefit[:, shown], flagged=gains.flagged[:, shown])
    own |= medians(cases_per_1000=1000 * gains.cases[:, shown], mcid=mcid, perfect_gain=gains.perfect_gain[:, None])
    null_benefit = benefit(gains.flagged, gains.null_cases, gains.thresholds)
    by_member = _member_benefits(gains, comparators) if len(layer.population.weights) > 1 else None
    tables = []
    for comparator in comparators:
        gain, null_gain, extra = (gains.over(comparator, v)[:, shown] for v in (None, null_benefit, gains.cases))
        summary = quantiles(gain, gain=0.5, gain_lower=(1 - interval) / 2, gain_upper=(1 + interval) / 2)
        summary |= number_needed_to_test(summary["gain"], summary["gain_mcse"])
        summary |= means(gain_mean=gain) | medians(null_gain=null_gain, extra_cases_per_1000=1000 * extra) | own
        summary |= medians(gain_over_mcid=ratio(gain, mcid), contribution=weight * gain)
        summary |= means(p_meets_mcid=meets(gain, mcid), p_meets_cohort_mcid=meets(weight * gain, cohort_mcid))
        summary |= means(p_gain=gain > 0)
        summary["enough"] = _in_words(summary["p_meets_mcid"])
        summary["mcid_rule"] = standard.rule(own["mcid"], own["perfect_gain"])
        spread = np.empty(0) if by_member is None else gains.over(comparator, by_member)[:, shown]
        summary |= deviation("between_member_sd", spread) | {"worlds": len(layer)}
        axes = {"score": [gains.rules[i] for i in shown], "comparator": [comparator], "level": list(layer.levels)}
        columns = {name: value[:, None] if np.ndim(value) else value for name, value in summary.items()}
        tables.append(long_form(axes | {"threshold": gains.thresholds}, columns))
    return tables


def _in_words(chance: Floats) -> np.ndarray:
    """The verdict on a chance of meeting the MCID; `no_target` where there is none."""
    return np.select([chance >= least for least in _VERDICTS.values()], list(_VERDICTS), "no_target")


def _member_benefits(gains: Gains, comparators: Sequence[str]) -> Floats:
    """(members, rules, levels, thresholds) mean net benefit over the same worlds in every member."""
    layer = gains.layer
    thresholds = gains.thresholds
    effects = layer.truth.weights[:_SHARED_WORLDS]
    effects = effects if np.ptp(effects, axis=0).any() else effects[:1]
    few = replace(layer, truth=replace(layer.truth, weights=effects))
    if any(map(layer.depends_on_member, [layer.truth, *layer.scores.values()])):
        alone = (replace(few, population=replace(layer.population, weights=w[None])) for w in layer.population.weights)
        return np.array([Gains.of(one, list(thresholds), comparators).net_benefit.mean(axis=0) for one in alone])

    def by_profile(worlds: Worlds) -> Measures:
        tallies = worlds.tallies(cuts_at(thresholds), comparators)
        return {name: benefit(tally.flagged, tally.cases, thresholds) for name, tally in tallies.items()}

    found = few.over_worlds(by_profile)
    return np.stack([layer.level_weights @ found[rule].mean(axis=0) for rule in gains.rules], axis=1)
