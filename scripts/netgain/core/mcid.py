"""The minimal clinically important difference (MCID): the gain in net benefit that would matter."""

from dataclasses import dataclass

import numpy as np

from netgain.core.arrays import Floats
from netgain.core.net_benefit import Decisions

NO_TARGET = "no_target"
_SHARE_OF_PERFECT = 0.5
FEWEST_FOUND = 5


@dataclass(frozen=True)
class Mcid:
    """The standard by which a gain is judged.

    Attributes
    ----------
    fraction
        A marker matters if it finds this share more cases at no more false positives. No test can do that where
        nearly every case is found already, so the MCID is at most half of what a perfect test would add.
    tests_per_case
        If given, a marker matters if so many tests find one net case. That is the user's own judgement, so it
        holds at every threshold, even where a perfect test falls short of it.

    Examples
    --------
    >>> flags_all = Decisions(np.array([0.2]), tp=np.array([0.6]), fp=np.array([0.4]), prevalence=np.array([0.6]))
    >>> Mcid(fraction=0.2).of(flags_all).round(6)
    array([0.05])
    """

    fraction: float = 0.2
    tests_per_case: float | None = None

    def of(self, decisions: Decisions) -> Floats:
        """The MCID at each threshold, for a marker added to the rule behind `decisions`."""
        if self.tests_per_case:
            return np.full(decisions.tp.shape, 1 / self.tests_per_case)
        return np.minimum(self.fraction * decisions.tp, _SHARE_OF_PERFECT * decisions.perfect_gain)

    def rule_in_sample(self, decisions: Decisions, rows: float) -> np.ndarray:
        """As `rule`, for decisions that were counted in so many rows; but `no_target` where hardly a case was found.

        A share of next to no cases is next to 0, and any gain at all would pass for one that matters.
        """
        rule = self.rule(self.of(decisions), decisions.perfect_gain)
        found_few = np.round(decisions.tp * rows, 6) < FEWEST_FOUND
        return np.where((rule == "fraction") & found_few, NO_TARGET, rule)

    def rule(self, mcid: Floats, perfect_gain: Floats) -> np.ndarray:
        """What set each `mcid`: `fraction`, `half_of_perfect`, `tests_per_case`, or that and `beyond_perfect`."""
        if self.tests_per_case:
            return np.where(mcid > perfect_gain, "beyond_perfect", "tests_per_case")
        return np.where((mcid > 0) & np.isclose(mcid, _SHARE_OF_PERFECT * perfect_gain), "half_of_perfect", "fraction")
