"""Every structure fitted, and compared with the paper and the cohort."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from netgain.analyses.cohort.admissions import Cohort
from netgain.analyses.copula.fit import EXACT, FINE, probabilities, residuals
from netgain.analyses.copula.settings import CorrelationRule
from netgain.analyses.copula.structure import Structure, repaired, smallest_eigenvalue
from netgain.analyses.copula.targets import Targets
from netgain.analyses.copula.tetrachoric import tetrachoric_matrix
from netgain.core.arrays import Floats
from netgain.core.profiles import profile_index
from netgain.errors import InputError

_AT_BOUND = 0.005
_SCAN = np.linspace(-0.2, 0.2, 9)


def structures_of(settings: Mapping[str, Mapping[str, CorrelationRule]], targets: Targets) -> dict[str, Structure]:
    """`independent`, then the config's."""
    given = {"independent": {}, **settings}
    return {name: Structure.of(rules, targets.predictors, f"copula.structures.{name}") for name, rules in given.items()}


def require_yes_no(cohort: Cohort, predictors: Iterable[str]) -> None:
    """The copula is compared with the cohort, so each of its predictors must be a yes/no one there."""
    for name in predictors:
        if name not in cohort.yes_no_predictors or cohort.profiles[name].nunique() < 2:
            raise InputError(f"The copula needs {name!r} as a yes/no predictor of the cohort. Remove the section.")


def observed_counts(cohort: Cohort, targets: Targets) -> Floats:
    """The cohort's admissions in each of the copula's profiles."""
    require_yes_no(cohort, targets.predictors)
    index = profile_index(cohort.profiles[targets.predictors])
    return np.bincount(index, cohort.per_profile(), minlength=len(targets.profiles)).astype(float)


def copula_tables(
    fits: Mapping[str, tuple[Structure, Floats]], targets: Targets, counts: Floats | None
) -> dict[str, pd.DataFrame]:
    """The result tables. With the cohort's `counts`, its own correlations are one more structure."""
    size = len(targets.predictors)
    pairs = np.triu_indices(size, 1)
    observed = np.full((size, size), np.nan)
    smallest = np.full((size, size), np.nan)
    if counts is not None:
        observed, smallest = tetrachoric_matrix(targets.profiles.to_numpy(), counts)
        fits = {**fits, "tetrachoric": (Structure.fixed(repaired(observed)[0]), np.empty(0))}
    parts: dict[str, list[pd.DataFrame]] = defaultdict(list)
    for name, (structure, theta) in fits.items():
        shares = probabilities(structure, theta, targets)
        matrix = structure.matrix(theta)
        misfit = residuals(structure, theta, targets, EXACT)
        implied = targets.implied(shares)
        at_bound = np.minimum(theta - structure.lower, structure.upper - theta) < _AT_BOUND
        fitted = repaired(matrix)[0][pairs]
        own: dict[str, Any] = {
            "fit": {
                "chi2": [misfit @ misfit],
                "prevalence": implied[-2],
                "auc": implied[-1],
                "max_abs_z": np.abs(misfit[:-1]).max(),
                "min_eigenvalue": smallest_eigenvalue(matrix),
                "at_bound": ";".join(np.array(structure.names)[at_bound]),
                "total_variation": np.nan if counts is None else _total_variation(shares, counts),
            },
            "parameters": {
                "parameter": structure.names,
                "value": theta,
                "lower": structure.lower,
                "upper": structure.upper,
                "at_bound": at_bound,
            },
            "targets": {
                "target": targets.names,
                "published": targets.published,
                "se": targets.se,
                "fitted": implied[: len(targets.names)],
                "z": misfit[:-1],
            },
            "correlations": {
                "predictor_1": np.array(targets.predictors)[pairs[0]],
                "predictor_2": np.array(targets.predictors)[pairs[1]],
                "correlation": fitted,
                "tetrachoric": observed[pairs],
                "difference": fitted - observed[pairs],
                "_pair_cell": smallest[pairs],
            },
            "scan": _scan(structure, theta, targets, np.flatnonzero(at_bound)),
            "profile_probabilities": {**targets.profiles, "probability": shares},
        }
        # With the margins, a correlation gives its 2 x 2 table back, and the cohort's own structure has them all.
        rests_on = smallest.min() if name == "tetrachoric" else np.nan
        for table, columns in own.items():
            parts[table].append(pd.DataFrame({"structure": name, **columns, "_patients": rests_on}))
    return {table: pd.concat(frames, ignore_index=True) for table, frames in parts.items()}


def _total_variation(shares: Floats, counts: Floats) -> float:
    return float(np.abs(shares - counts / counts.sum()).sum()) / 2


def _scan(structure: Structure, theta: Floats, targets: Targets, which: np.ndarray) -> dict[str, Any]:
    """Chi-square as each of these parameters crosses its bound, the others held. Shows whether a bound binds."""
    index = np.repeat(which, len(_SCAN))
    steps = np.tile(_SCAN, len(which))
    values = np.round(theta[index] + steps, 2)
    moved = np.tile(theta, (len(index), 1))
    moved[np.arange(len(index)), index] = values
    return {
        "parameter": np.array(structure.names)[index],
        "value": values,
        "chi2": np.square(residuals(structure, moved, targets, FINE)).sum(axis=-1) if len(index) else [],
        "within_bounds": (values >= structure.lower[index]) & (values <= structure.upper[index]),
    }
