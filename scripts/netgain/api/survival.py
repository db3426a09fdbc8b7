"""The argument `survival`, which has the keys that the config's has."""

import math
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any

from netgain.analyses.models.analysis import Candidates
from netgain.analyses.survival.settings import equation_problems, survival_problems
from netgain.api.arguments import require_known
from netgain.errors import InputError
from netgain.sample.rows import Coding
from netgain.survival.endpoint import Endpoint

_KEYS = ("time", "horizon", "event", "competing", "censored", "fit_to", "unit", "date_format")
_EXAMPLE = '{"time": "days", "horizon": 720, "event": "relapse", "competing": "died"}'


def endpoint_of(
    survival: Mapping[str, Any] | None, candidates: Candidates, coding: Coding, subgroups: Sequence[str] = ()
) -> Endpoint | None:
    """None for an outcome that is no time to an event."""
    section: dict[str, Any] = {"outcome": coding.outcome, "survival": None if survival is None else _checked(survival)}
    beside = {
        "outcome_levels": coding.outcome_levels,
        "event_level": coding.event_level is not None,
        "prevalence": coding.prevalence,
        "firth": candidates.firth,
    }
    variables = [*candidates.variables, *subgroups, *(coding.imputing.auxiliary if coding.imputing else ())]
    problems = list(survival_problems("", section, candidates.formulas.values(), variables=variables, beside=beside))
    problems += equation_problems(section["survival"], (f"The equation {name}" for name in candidates.equations))
    if problems:
        raise InputError("\n".join(problems))
    return Endpoint.from_config(section["survival"]) if section["survival"] else None


def _checked(survival: Mapping[str, Any]) -> dict[str, Any]:
    if not isinstance(survival, Mapping):
        raise InputError(f"survival is like {_EXAMPLE}.")
    require_known(survival, _KEYS)
    require_known([survival.get("fit_to", "horizon")], ("horizon", "end"))
    horizon = survival.get("horizon")
    if not isinstance(horizon, Real) or not 0 < float(horizon) < math.inf:
        raise InputError(f"survival needs a horizon above 0, in the unit of its time, as in {_EXAMPLE}.")
    time = survival.get("time")
    if not (time is None or isinstance(time, str) or (isinstance(time, Mapping) and set(time) == {"from", "to"})):
        raise InputError('survival.time is the name of a column, or of two with dates: {"from": "a", "to": "b"}.')
    return dict(survival)
