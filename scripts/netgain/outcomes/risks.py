"""Predicted risks of the event, on both of their scales."""

from dataclasses import dataclass, fields, replace
from typing import Self, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import logit

from netgain.core.arrays import Floats, Ints, batches, capped_exp, sort_with_order
from netgain.core.auc import Ranking
from netgain.core.net_benefit import Flags
from netgain.core.threads import cached_property

Number = TypeVar("Number", bound=np.generic)
_CLIP = 1e-8  # keeps the log odds of a risk of 0 or 1 finite


@dataclass(frozen=True)
class Risks:
    """`risk` and its log odds `logit`, each (fits, rows). Fixed risks are one fit.

    `finite` is given only for a separated fit in new rows. It is 0 where the log odds stand for an infinity.
    """

    risk: Floats
    logit: Floats
    finite: Floats | None = None

    @classmethod
    def from_logit(cls, logits: Floats) -> Self:
        logits = np.atleast_2d(logits)
        # 1 / (1 + exp(-logit)) in place, which is several times faster than SciPy's expit.
        risk = np.empty_like(logits)
        for part in batches(risk.shape[-1], 1):
            own = np.negative(logits[..., part], out=risk[..., part])
            capped_exp(own)
            own += 1
            np.divide(1, own, out=own)
        return cls(risk, logits)

    @classmethod
    def from_risk(cls, risks: Floats) -> Self:
        risks = np.atleast_2d(risks)
        return cls(risks, logit(np.clip(risks, _CLIP, 1 - _CLIP)))

    def __len__(self) -> int:
        return len(self.risk)

    def of_fits(self, fits: slice) -> Self:
        arrays = {own.name: getattr(self, own.name) for own in fields(self)}
        return replace(self, **{name: values[fits] for name, values in arrays.items() if values is not None})

    def take(self, rows: Ints) -> Self:
        finite = None if self.finite is None else self.finite.take(rows, axis=1)
        return replace(self, risk=self.risk.take(rows, axis=1), logit=self.logit.take(rows, axis=1), finite=finite)

    def where_finite(self, values: Floats) -> Floats:
        """`values` (..., rows), but 0 in the rows that have no log odds to regress on."""
        return values if self.finite is None else values * (self.finite[0] > 0)

    def flags(self, thresholds: ArrayLike) -> Flags:
        """Whom these risks flag. Every measure and weighting with the same thresholds gets the same object."""
        cuts = np.asarray(thresholds, dtype=float)
        return self._flags.setdefault(cuts.tobytes(), Flags(self.risk[0] if len(self) == 1 else self.risk, cuts))

    def ranking(self, event: Floats) -> Ranking:
        """The rows' `event` (0 or 1) by ascending risk. Every weighting of the same rows gets the same object."""
        if id(event) not in self._rankings:
            # The array is kept, so that no other can get its id.
            self._rankings[id(event)] = (event, Ranking.of(self.ranked(event != 0), self.ascending_logit))
        return self._rankings[id(event)][1]

    @property
    def order(self) -> Ints:
        """(fits, rows): each fit's rows from the lowest risk to the highest."""
        return self._sorted[1]

    def ranked(self, values: NDArray[Number]) -> NDArray[Number]:
        """`values` (rows,), (1, rows) or (fits, rows), put in each fit's order."""
        values = np.atleast_2d(values)
        if len(self) == 1:
            return values.take(self.order[0], axis=1)
        if len(values) == 1:
            return values[0].take(self.order)
        return values.take(self._flat_order)

    @property
    def ascending_logit(self) -> Floats:
        return self._sorted[0]

    @cached_property
    def ascending_risk(self) -> Floats:
        return self.ranked(self.risk)

    @cached_property
    def _sorted(self) -> tuple[Floats, Ints]:
        return sort_with_order(self.logit)

    @cached_property
    def _rankings(self) -> dict[int, tuple[Floats, Ranking]]:
        return {}

    @cached_property
    def _flags(self) -> dict[bytes, Flags]:
        return {}

    @cached_property
    def _flat_order(self) -> Ints:
        return self.order + self.order.shape[1] * np.arange(len(self))[:, None]
