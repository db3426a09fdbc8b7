"""What ties a panel of the layer to the analysis that measures it."""

from collections.abc import Mapping
from dataclasses import dataclass


@dataclass(frozen=True)
class Link:
    """An analysis under `models` that measures a panel of the layer.

    Attributes
    ----------
    scenario, variant
        Whose prediction and weights it is set against: the first that has the panel, by the columns that name it.
    columns
        Each term's column in the cohort, or an expression of one.
    score
        With pooled weights, the name of the one column that is added; else None.
    interval
        The level of the analysis's intervals.
    """

    analysis: str
    scenario: str
    variant: Mapping[str, str | float]
    columns: Mapping[str, str]
    score: str | None
    interval: float
