"""The arguments `incomplete` and `impute`."""

from collections.abc import Mapping
from numbers import Integral
from typing import Any

from netgain.analyses.models.analysis import Candidates
from netgain.api.arguments import require_known
from netgain.errors import InputError
from netgain.sample.impute_settings import ImputeSettings
from netgain.sample.imputing import Imputing

_RANGES = {"imputations": (5, 200), "iterations": (2, 200)}
_LISTS = ("auxiliary", "per_patient")


def imputing_of(
    candidates: Candidates,
    incomplete: str,
    impute: Mapping[str, Any] | None,
    seed: int,
    outcome: str,
    patient: str | None,
) -> Imputing | None:
    """The checked plan, or None if incomplete rows are dropped."""
    if incomplete not in ("impute", "drop") or not isinstance(impute or {}, Mapping):
        raise InputError('incomplete is "impute" or "drop", and impute is like {"imputations": 40}.')
    given = {key: value for key, value in (impute or {}).items() if value is not None}
    require_known(given, [*_RANGES, *_LISTS])
    for key, (low, high) in _RANGES.items():
        if key in given and not (isinstance(given[key], Integral) and low <= given[key] <= high):
            raise InputError(f"impute[{key!r}] must be a whole number from {low} to {high}.")
    for key in _LISTS:
        names = given.get(key, ())
        given[key] = [names] if isinstance(names, str) else list(dict.fromkeys(names))
    if {outcome, patient} & set(given["auxiliary"]):
        raise InputError("impute['auxiliary'] names the outcome or the patient. Leave it out.")
    if given["per_patient"] and not patient:
        raise InputError("impute['per_patient'] needs `patient`, the column of their ids.")
    require_known(given["per_patient"], [*candidates.variables, *given["auxiliary"]])
    return candidates.imputing(ImputeSettings(**given, seed=seed)) if incomplete == "impute" else None
