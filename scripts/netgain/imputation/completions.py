"""A sample's imputations, in their three uses. The outcome helps to fit, and never to score.

1. Models are fitted to sets that were imputed with the outcome, and pooled.
2. A row's risk is its mean over sets that were imputed without it, and without what only other models read.
3. Each resample is imputed anew, with the outcome, before a model is refitted to it (Wahl et al. 2016).
"""

import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field, fields, replace
from functools import cached_property

import numpy as np
import pandas as pd

from netgain.core.arrays import Floats, Ints
from netgain.core.streams import stream
from netgain.imputation.chain import State
from netgain.imputation.gaps import Gaps
from netgain.imputation.sets import Resampler, Sets, impute
from netgain.outcomes.risks import Risks

_CHAINS_FOR_A_SUBSET = 10


@dataclass(frozen=True)
class Completions:
    """The chains run when they are first needed.

    Attributes
    ----------
    data
        The columns that models read, with their gaps. `gaps` has the same rows.
    outcome : (rows, columns)
        What the outcome puts into an imputation model.
    read
        The columns that some model reads. The others, such as auxiliary ones, help every model to score.
    """

    data: pd.DataFrame
    gaps: Gaps
    outcome: Floats
    read: frozenset[str]
    resample: Resampler
    imputations: int
    iterations: int
    seed: int
    _scoring: dict[frozenset[str], Sets] = field(default_factory=dict, repr=False)
    _latest: dict[bytes, list[list[State]]] = field(default_factory=dict, repr=False)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_latest": {}}

    @cached_property
    def fitting(self) -> Sets:
        return self._sets("fitting", self.gaps, self.outcome)

    def scoring(self, variables: Collection[str]) -> Sets:
        """The sets on which a model of these variables is scored.

        A marker that helped to fill the base model's gaps would lend it the very information that is being judged.
        """
        unread = self.read - set(variables)
        if unread not in self._scoring:
            self._scoring[unread] = self._sets("scoring", self.gaps.without(unread), None)
        return self._scoring[unread]

    def lacking(self, variables: Collection[str]) -> Ints:
        """The rows with a gap in any of these variables."""
        return np.flatnonzero(self.data[list(variables)].isna().to_numpy().any(axis=1))

    def frame(self, state: State) -> pd.DataFrame:
        """`data`, completed in every column that the chain imputed."""
        return _with(self.data, self.gaps.filled(state.drawn))

    def mean_risks(self, variables: Collection[str], risks_of: Callable[[pd.DataFrame], Risks]) -> Risks:
        """Each row's risk, averaged over the sets made without the outcome. `risks_of` reads only `variables`."""
        rows = self.lacking(variables)
        if not len(rows):
            return risks_of(self.data)
        first, *others = self.scoring(variables).states
        found = risks_of(self.frame(first))
        # Whatever a kind of outcome keeps beside the risk, such as a log hazard, is averaged too.
        names = [own.name for own in fields(found) if own.name != "logit" and getattr(found, own.name) is not None]
        totals = {name: getattr(found, name)[:, rows] for name in names}
        observed = self.data[list(variables)].take(rows)
        for state in others:
            _add(totals, risks_of(_with(observed, self.gaps.filled(state.drawn, rows))))
        for name, total in totals.items():
            total /= self.imputations
            getattr(found, name)[:, rows] = total
        found.logit[:, rows] = Risks.from_risk(totals["risk"]).logit
        return replace(found)

    def resampled(self, counts: Floats) -> Iterator[list[pd.DataFrame]]:
        """For each row of `counts` (resamples, rows), `data` as imputed from that resample alone.

        A bootstrap resample gets one chain. A subset, such as all hospitals but one, gets several, whose fits are
        to be averaged. The latest batch is kept, since every model of an analysis asks for it in turn.
        """
        keys = np.array([zlib.crc32(own.tobytes()) for own in counts])
        if keys.tobytes() not in self._latest:
            self._latest.clear()
            self._latest[keys.tobytes()] = [self._chains(own, int(key)) for own, key in zip(counts, keys, strict=True)]
        return ([self.frame(state) for state in states] for states in self._latest[keys.tobytes()])

    def _chains(self, counts: Floats, key: int) -> list[State]:
        """Seeded by the resample itself, so that it is imputed alike in every pass."""
        rng = stream(self.seed, "imputation", "resample", key)
        is_subset = (counts <= self.gaps.counts).all()
        return [self.fitting.resampled(counts, rng) for _ in range(_CHAINS_FOR_A_SUBSET if is_subset else 1)]

    def _sets(self, use: str, gaps: Gaps, outcome: Floats | None) -> Sets:
        rng = stream(self.seed, "imputation", use)
        iterations = rounds_needed(gaps, self.iterations)
        return impute(gaps, outcome, self.resample, rng, imputations=self.imputations, iterations=iterations)


def rounds_needed(gaps: Gaps, iterations: int) -> int:
    """A single incomplete variable has no other to wait for: every round is as good as the last."""
    return iterations if len(gaps.variables) > 1 else 2


def _add(totals: dict[str, Floats], risks: Risks) -> None:
    for name, total in totals.items():
        total += getattr(risks, name)


def _with(frame: pd.DataFrame, filled: dict[str, pd.Categorical | Floats]) -> pd.DataFrame:
    """As `frame.assign`, but of its own columns only, and without copying."""
    columns = {name: filled[name] if name in filled else frame[name].array for name in frame.columns}
    return pd.DataFrame(columns, copy=False)
