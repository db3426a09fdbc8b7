"""What a study of the cohort's size would observe, simulated from counts alone."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netgain.analyses.layer.engine import Layer, Worlds
from netgain.analyses.layer.gain import Gains, benefit
from netgain.core.arrays import Floats, Ints, batches
from netgain.core.mcid import Mcid
from netgain.core.monte_carlo import Columns, deviation, long_form, means, medians, number_needed_to_test, quantiles
from netgain.core.net_benefit import Decisions, cuts_at, meets

Streams = Callable[..., np.random.Generator]

_ON_THE_BOUND = 1e-12


@dataclass(frozen=True)
class Enrolment:
    """A study draws `patients`, each with one of the `sizes` (admissions) at the given `shares`."""

    patients: int
    sizes: Ints
    shares: Floats

    @classmethod
    def independent(cls, admissions: int) -> "Enrolment":
        return cls(admissions, np.ones(1, dtype=np.int64), np.ones(1))

    def admissions_by_class(self, probability: Floats, studies: int, rng: np.random.Generator) -> Ints:
        """(studies, classes) admissions, when a patient has the same markers in all of theirs."""
        patients = rng.multinomial(self.patients, self.shares, studies)
        order = np.argsort(-probability, kind="stable")  # a multinomial draw ends once no one is left
        admissions = np.zeros((studies, len(probability)), dtype=np.int64)
        for size, count in zip(self.sizes, patients.T, strict=True):
            admissions += size * rng.multinomial(count, probability[order])
        return admissions.take(np.argsort(order), axis=1)


def studies_table(
    gains: Gains,
    thresholds: Sequence[float],
    design: Enrolment,
    studies: int,
    streams: Streams,
    *,
    standard: Mcid,
    interval: float,
) -> Columns:
    """Observed gains over the clinical score, with the scores held fixed. Study i lives in world i mod worlds."""
    layer = gains.layer
    risks = np.asarray(thresholds, dtype=float)
    counts = _simulate(layer, cuts_at(risks), design, studies, streams)
    admissions, events, clinical_cases, clinical_others, flagged, cases = counts
    observed = benefit(flagged, cases, risks) / admissions
    world = np.arange(studies) % len(layer)
    at = [list(gains.thresholds).index(t) for t in thresholds]
    exact = np.stack([gains.overall(score)[world][:, at] for score in layer.rules], axis=1)
    mcid = gains.mcid(standard)[world, -1:][..., at]
    clinical = Decisions(risks, clinical_cases / admissions, clinical_others / admissions, events / admissions)
    sample_mcid = standard.of(clinical)
    columns: Columns = {"studies": studies} | medians(exact_gain=exact)
    columns |= number_needed_to_test(columns["exact_gain"], columns["exact_gain_mcse"])
    columns |= means(exact_gain_mean=exact, mean_gain=observed) | deviation("sd_gain", observed)
    columns |= quantiles(observed, lower=(1 - interval) / 2, upper=(1 + interval) / 2)
    columns |= means(
        p_positive=observed > _ON_THE_BOUND,
        p_meets_mcid=meets(observed, mcid),
        p_meets_sample_mcid=np.where(mcid > 0, observed >= sample_mcid - _ON_THE_BOUND, np.nan),
    )
    return long_form({"score": list(layer.rules), "threshold": risks}, columns | medians(median_events=events))


def _simulate(layer: Layer, cuts: Floats, design: Enrolment, studies: int, streams: Streams) -> Floats:
    """Admissions, events, the clinical score's cases and false alarms, and the change in flags and in cases.

    Each is (studies, scores, cuts). The scores draw from equal streams, so equal scores observe the same.
    """
    probability = layer.overall_probability
    counts = np.empty((6, studies, len(layer.rules), len(cuts)))
    rng = streams("markers")
    outcomes = [[streams("outcomes", f"{cut:.9f}") for cut in cuts] for _ in layer.rules]
    alarms = [[streams("alarms", f"{cut:.9f}") for cut in cuts] for _ in layer.rules]
    for block in batches(studies, len(probability) * len(cuts) * len(layer.rules), 500_000):
        distinct, world = np.unique(np.arange(block.start, block.stop) % len(layer), return_inverse=True)
        parts = batches(len(distinct), len(probability) * len(layer.population.logit), 120_000)
        fates, alarm_share = map(
            np.concatenate, zip(*(_fates(Worlds(layer, distinct[part]), cuts) for part in parts), strict=True)
        )
        if design.sizes.tolist() == [1]:
            fates, alarm_share = _as_one_class(fates, alarm_share, probability)
            admissions = np.full((len(world), 1), design.patients)
        else:
            admissions = design.admissions_by_class(probability, len(world), rng)
        for score, cut in np.ndindex(counts.shape[2:]):
            by_class = outcomes[score][cut].multinomial(admissions, fates[world, score, cut])
            kept_others = alarms[score][cut].binomial(by_class[..., -1], alarm_share[world, score, cut]).sum(axis=1)
            drawn = _Fates(*np.einsum("scf->fs", by_class))  # the sum over classes
            counts[:, block, score, cut] = (
                admissions.sum(axis=1),
                drawn.added_cases + drawn.removed_cases + drawn.kept_cases + drawn.missed_cases,
                drawn.removed_cases + drawn.kept_cases,
                drawn.removed_others + kept_others,
                drawn.added_cases + drawn.added_others - drawn.removed_cases - drawn.removed_others,
                drawn.added_cases - drawn.removed_cases,
            )
    return counts


class _Fates(NamedTuple):
    """What a score does with an admission, against the clinical flag: adds it, removes it, keeps it or misses it too.

    `others` are non-cases. Those on whom the two rules agree are most admissions, so they are drawn as the remainder.
    """

    added_cases: Floats
    added_others: Floats
    removed_cases: Floats
    removed_others: Floats
    kept_cases: Floats
    missed_cases: Floats
    agreed_others: Floats


def _fates(worlds: Worlds, cuts: Floats) -> tuple[Floats, Floats]:
    """The chances of the `_Fates`, (worlds, scores, cuts, classes, 7), and the share of the last that both flag."""
    risk = worlds.risk
    weight = worlds.layer.profiles_by_class(worlds.weights[:, -1])
    chances = np.zeros((len(risk), len(worlds.rules), len(cuts), risk.shape[2], len(_Fates._fields)))
    kept_others = np.zeros(chances.shape[:-1])
    for index, cut in enumerate(cuts):
        clinical = worlds.layer.population.logit[:, None] >= cut
        # Sums are (worlds, 2, classes): over the profiles that the clinical score leaves, and those that it flags.
        sides = np.stack([weight * ~clinical, weight * clinical], axis=1)
        events = _summed(sides, risk)
        for score, rule in enumerate(worlds.rules.values()):
            flags = rule.shares_flagged(cut)
            # The weights of a quadrature are not quite chances.
            flags = flags.clip(0, 1) if rule.panel.steps.any() else flags
            flagged = _summed(sides, flags)
            cases = _summed(sides, flags * risk)
            missed = events - cases
            removed = sides[:, 1].sum(axis=1) - flagged[:, 1]
            fates = _Fates(
                added_cases=cases[:, 0],
                added_others=flagged[:, 0] - cases[:, 0],
                removed_cases=missed[:, 1],
                removed_others=removed - missed[:, 1],
                kept_cases=cases[:, 1],
                missed_cases=missed[:, 0],
                agreed_others=np.zeros_like(cases[:, 0]),
            )
            chances[:, score, index] = np.stack(fates, axis=-1)
            kept_others[:, score, index] = flagged[:, 1] - cases[:, 1]
    chances[chances < 1e-15] = 0
    chances[..., -1] = np.maximum(1 - chances.sum(axis=-1), 0)
    alarm_share = (kept_others / np.maximum(chances[..., -1], 1e-300)).clip(0, 1)
    return chances / chances.sum(axis=-1, keepdims=True), alarm_share


def _as_one_class(fates: Floats, alarm_share: Floats, probability: Floats) -> tuple[Floats, Floats]:
    """`_fates` for an admission of unknown class. Where no two share a patient, their classes need not be drawn."""
    joint = fates * probability[:, None]
    mixed = joint.sum(axis=-2, keepdims=True)
    alarms = (joint[..., -1] * alarm_share).sum(axis=-1, keepdims=True)
    return mixed / mixed.sum(axis=-1, keepdims=True), (alarms / np.maximum(mixed[..., -1], 1e-300)).clip(0, 1)


def _summed(sides: Floats, values: Floats) -> Floats:
    """Over profiles: (worlds, 2, profiles, classes or 1) and (worlds, profiles, classes) to (worlds, 2, classes)."""
    return sides[..., 0] @ values if sides.shape[-1] == 1 else (sides * values[:, None]).sum(axis=2)
