"""The measurements of one fit."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, Ints

LEFT = -1
EXACT = 0
RIGHT = 1


@dataclass(frozen=True)
class Panel:
    """One stratum's rows, each with its own time, sorted by subject, biomarker and time.

    Attributes
    ----------
    subject, biomarker
        Each row's rank among the sorted subject ids, which are not kept, and its index into `biomarkers`.
    log_value
        For a censored row, the log of its limit.
    side
        `LEFT`, `EXACT` or `RIGHT`: where the true value lies.
    """

    stratum: str
    n_subjects: int
    biomarkers: tuple[str, ...]
    subject: Ints
    biomarker: Ints
    time_days: Floats
    log_value: Floats
    side: Ints

    def __len__(self) -> int:
        return len(self.side)

    def rows_of(self, subject: int) -> slice:
        return slice(*np.searchsorted(self.subject, [subject, subject + 1]))

    def only(self, biomarkers: list[int]) -> "Panel":
        """The rows of some biomarkers, given in order. Every subject stays."""
        kept = np.isin(self.biomarker, biomarkers)
        return replace(
            self,
            biomarkers=tuple(self.biomarkers[b] for b in biomarkers),
            subject=self.subject[kept],
            biomarker=np.searchsorted(biomarkers, self.biomarker[kept]),
            time_days=self.time_days[kept],
            log_value=self.log_value[kept],
            side=self.side[kept],
        )

    def decay_levels(self) -> Floats:
        """The mean of each curve's log values from its highest on, or 0 if it has none: (biomarkers, subjects)."""
        rows = pd.DataFrame({"block": self.biomarker * self.n_subjects + self.subject, "level": self.log_value})
        rows = rows[self.side == EXACT]
        falling = rows[rows.index >= rows.groupby("block")["level"].transform("idxmax")]
        levels = falling.groupby("block")["level"].mean().reindex(range(len(self.biomarkers) * self.n_subjects))
        return levels.fillna(0).to_numpy().reshape(-1, self.n_subjects)

    def models(self, wanted: list[str]) -> list[str]:
        """Those that can be fitted: one biomarker has no other to correlate with."""
        return [model for model in wanted if model != "kronecker" or len(self.biomarkers) > 1]
