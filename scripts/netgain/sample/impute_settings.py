"""The keys of the config's `impute`. No NumPy."""

from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class ImputeSettings:
    """How gaps are to be imputed, whatever the models.

    Attributes
    ----------
    auxiliary
        Columns that no model reads, and that inform the imputations.
    per_patient
        Columns that have one value for all of a patient's rows.
    imputations
        By default the percentage of incomplete rows, and at least 20.
    """

    auxiliary: Sequence[str] = ()
    per_patient: Sequence[str] = ()
    imputations: int | None = None
    iterations: int = 10
    seed: int = 1
