"""A truth or a score as the logit of every cell, and what it flags. Arrays run over (worlds, profiles, classes)."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from netgain.analyses.layer.markers import MarkerPanel, expectation
from netgain.analyses.layer.tallies import sums_by_cut, sums_by_rank
from netgain.core.arrays import Floats, Ints
from netgain.core.binning import Bins
from netgain.core.cells import risks_of_pairs

_FEW_CUTS = 4


@dataclass(frozen=True)
class FlagShares:
    """The shares of each profile that a rule flags, and that are flagged cases: (worlds, profiles, cuts)."""

    flagged: Floats
    cases: Floats


@dataclass(frozen=True)
class Logits:
    """`base` (worlds, profiles) plus `weights` (worlds, strata, terms) times the dosages.

    `probability` is that of the classes, as `MarkerPanel.given` returns it.
    """

    panel: MarkerPanel
    probability: Floats
    base: Floats
    weights: Floats
    stratum: Ints

    def take(self, worlds: slice | Ints) -> "Logits":
        return self if len(self.base) == 1 else replace(self, base=self.base[worlds], weights=self.weights[worlds])

    @cached_property
    def _terms(self) -> Floats:
        return self.weights @ self.panel.dosage.T

    def _by_profile(self, values: Floats) -> Floats:
        return values if values.shape[1] == 1 else values[:, self.stratum]

    def cells(self) -> Floats:
        return self.base[:, :, None] + self._by_profile(self._terms)

    def at(self, profile: Ints, kind: Ints) -> Floats:
        """(worlds, cells) for those profiles, each with one class."""
        return self.base[:, profile] + self._terms[:, self.stratum[profile], kind]

    def risk(self) -> Floats:
        """expit of the cells. The terms are centred first, so that neither factor of the odds overflows."""
        centre = (self._terms.max(axis=2) + self._terms.min(axis=2)) / 2
        base_against = np.exp(-self.base - centre[:, self.stratum])
        return risks_of_pairs(base_against, np.exp(centre[..., None] - self._terms), self.stratum)

    def flags(self, cut: float | Floats) -> Floats:
        """1 for the cells at or above `cut`, which is a logit or one per (world, profile).

        A normal marker's values lie between its nodes too. So the nodes near a cut take the weights that
        integrate, from the cut upwards, a cubic through each four of them along the weightiest such marker.
        """
        terms = self._by_profile(self._terms)
        needed = (cut - self.base)[..., None]
        flags = (terms >= needed).astype(float)
        if self.panel.steps.any():
            step = self._by_profile(np.abs(self.weights @ self.panel.steps).max(axis=2, keepdims=True))
            distance = (terms - needed) / np.maximum(step, 1e-100)
            near = np.abs(distance) < 2
            flags[near] = _cubic_step(distance[near])
        return flags

    def shares_flagged(self, cut: float) -> Floats:
        """The part of each cell that a threshold flags."""
        return self.flags(cut)

    def tally(self, risk: Floats, mean_risk: Floats, cuts: Floats) -> FlagShares:
        """What each of the `cuts` flags, under the true `risk` of the cells and its mean in each profile."""
        if self.panel.steps.any():
            return self._tally_flags(risk, map(self.shares_flagged, cuts))
        if len(cuts) <= _FEW_CUTS:
            return self.tally_own(risk, mean_risk, cuts[None, None])
        return FlagShares(*sums_by_rank(self.base, self._terms, self.stratum, self.probability, risk, cuts))

    def tally_own(self, risk: Floats, mean_risk: Floats, cuts: Floats) -> FlagShares:
        """The same for a few cuts of each profile's own, (worlds or 1, profiles or 1, cuts)."""
        if self.panel.steps.any():
            return self._tally_flags(risk, map(self.flags, np.moveaxis(cuts, -1, 0)))
        return FlagShares(*sums_by_cut(self.base, self._terms, self.stratum, self.probability, risk, mean_risk, cuts))

    def _tally_flags(self, risk: Floats, flags_by_cut: Iterable[Floats]) -> FlagShares:
        flagged = []
        cases = []
        for flags in flags_by_cut:
            flagged.append(np.broadcast_to(expectation(flags, self.probability), risk.shape[:2]))
            cases.append(expectation(flags * risk, self.probability))
        return FlagShares(np.stack(flagged, axis=-1), np.stack(cases, axis=-1))


def _cubic_step(distance: Floats) -> Floats:
    """The integral of the cubic Lagrange kernel up to `distance`, which lies within 2 steps of its node."""
    inner = np.abs(distance).clip(0, 1)
    outer = (np.abs(distance) - 1).clip(0, 1)
    half = inner * (1 - inner * (1 / 4 + inner * (1 / 3 - inner / 8))) - (outer * (1 - outer / 2)) ** 2 / 6
    return 0.5 + np.copysign(half, distance)


@dataclass(frozen=True)
class FixedLogits(Logits):
    """A score that is the same in every world. Its cases are linear in the risks, so its flags are found once.

    They are kept for up to `most_cuts` cuts, and beyond that found anew for each batch of worlds.
    """

    bins: tuple[Bins, ...] = ()
    most_cuts: int = 0
    _kept: dict[bytes, tuple[Floats, Floats]] = field(default_factory=dict)

    def shares_flagged(self, cut: float) -> Floats:
        """In a bin, the part that is flagged, from the clinical logit at which each class reaches the cut."""
        if not self.bins or self.panel.steps.any():
            return self.flags(cut)
        parts = []
        start = 0
        for bins in self.bins:
            base = self.base[0, start : start + len(bins.logit)]
            needed = cut - self._terms[0, self.stratum[start]]
            parts.append(bins.share_at_or_above(needed - np.interp(needed, base, base - bins.logit)).T)
            start += len(base)
        return np.concatenate(parts)[None]

    def tally(self, risk: Floats, mean_risk: Floats, cuts: Floats) -> FlagShares:
        if len(cuts) <= _FEW_CUTS and not (self.bins or self.panel.steps.any()):
            return super().tally(risk, mean_risk, cuts)
        if len(cuts) > self.most_cuts:
            return self._tally_flags(risk, map(self.shares_flagged, cuts))
        if cuts.tobytes() not in self._kept:
            self._kept.clear()
            shares = np.stack([self.shares_flagged(cut)[0] * self.probability for cut in cuts], axis=-1)
            self._kept[cuts.tobytes()] = shares, shares.sum(axis=1)
        shares, flagged = self._kept[cuts.tobytes()]
        return FlagShares(flagged[None], (risk.transpose(1, 0, 2) @ shares).transpose(1, 0, 2))
