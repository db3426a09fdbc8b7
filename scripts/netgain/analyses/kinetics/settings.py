"""The kinetics settings beyond the schema: presets filled in, and every vector and matrix written out in order."""

import math
from collections.abc import Iterator, Sequence
from typing import Any

from netgain.analyses.kinetics.names import PARAMETERS, parameters_of
from netgain.analyses.kinetics.settings_typed import (
    CurveFitSettings,
    CurveTableSettings,
    Matrix,
    MeasurementSettings,
    PriorTableSettings,
)
from netgain.config.load import Config
from netgain.config.sections import by_step
from netgain.core.typed import keys_of
from netgain.errors import InputError, Problems, listing, nearest
from netgain.limits import MAX_ROWS

# A mean of None is taken from the data: see netgain.analyses.kinetics.priors.centre_from_data.
PRESETS: dict[str, dict[str, Any]] = {
    "weak": {
        "mean": [None] * 5,
        "mean_precision": [0.25, 0.25, 1, 0.0625, 2],
        "noise": {"shape": 1, "rate": 0.02},
        "independent": {"omega": [0.3] * 5, "nu": 7},
        "kronecker": {"omega_p": [0.3] * 5, "nu_p": 7, "omega_b": 1, "nu_b": None},
    },
    "seed": {
        "mean": [1, 7, 1, -4, -1],
        "mean_precision": [1, 1e-5, 1, 1e-3, 1],
        "noise": {"shape": 4, "rate": 1},
        "independent": {"omega": [1, 50, 1, 10, 1], "nu": 20},
        "kronecker": {"omega_p": [0.1] * 5, "nu_p": 6, "omega_b": 1, "nu_b": None},
    },
}
_SIMULATED_MEAN = [math.log(value) for value in (1, 5, 30, 0.02, 1.5)]
_STEP_KEYS = {
    "data": keys_of(MeasurementSettings),
    "priors": keys_of(PriorTableSettings),
    "fit": keys_of(CurveFitSettings),
    "tables": keys_of(CurveTableSettings),
    "subjects": ["models"],
}


def resolve(config: Config) -> Iterator[str]:
    problems = Problems()
    for name, analysis in config["kinetics"].items():
        key = f"kinetics.{name}"
        size = len(parameters_of(analysis["decay"]))
        problems.lines += _source_problems(analysis, key)
        problems.lines += _limit_problems(analysis, key)
        if analysis["noise"] == "auto" and analysis["priors"]["preset"] == "seed":
            analysis["noise"] = "normal"  # as in serodynamics, whose results that preset is for
        with problems.noted():
            analysis["priors"] = _priors(analysis["priors"], size, f"{key}.priors")
        if analysis["simulate"]:
            with problems.noted():
                analysis["simulate"] = _recipe(analysis["simulate"], size, f"{key}.simulate")
    yield from problems.lines


def step_settings(config: Config) -> dict[str, dict[str, Config]]:
    """For each step, what it uses of each analysis."""
    return by_step(config["kinetics"], _STEP_KEYS, seed=config["seed"])


def _source_problems(analysis: dict[str, Any], key: str) -> Iterator[str]:
    if bool(analysis["data"]) == bool(analysis["simulate"]):
        yield f"{key} needs exactly one of `data` and `simulate`."
    if analysis["simulate"] and analysis["stratify_by"]:
        yield f"{key}.stratify_by is set, but simulated data have no strata. Remove it."
    columns = [column.casefold() for column in [*analysis["columns"].values(), analysis["stratify_by"]] if column]
    if len(set(columns)) < len(columns):
        yield f"{key}.columns and stratify_by name one column twice. Each needs a column of its own."


def _limit_problems(analysis: dict[str, Any], key: str) -> Iterator[str]:
    for name in ("lower_limit", "upper_limit"):
        analysis[name] = _text_keys(analysis[name])
    limits = analysis["lower_limit"], analysis["upper_limit"]
    for label in [label for limit in limits if isinstance(limit, dict) for label in limit] or [""]:
        lower, upper = (limit.get(label) if isinstance(limit, dict) else limit for limit in limits)
        if lower and upper and lower >= upper:
            yield f"{key}.lower_limit is {lower:g}, which is not below upper_limit ({upper:g}). Check both."


def _text_keys(setting: Any) -> Any:
    """YAML reads a label such as 14 as a number."""
    return {str(label): value for label, value in setting.items()} if isinstance(setting, dict) else setting


def _vector(given: Any, default: Sequence[Any], size: int, key: str) -> list[Any]:
    """One number per parameter, from a list, one number for all, or some of them by name."""
    if isinstance(given, int | float):
        return [given] * size
    if isinstance(given, list):
        if len(given) not in (size, len(PARAMETERS)) or not all(isinstance(item, int | float) for item in given):
            raise InputError(f"{key} needs {size} numbers, for {listing(PARAMETERS[:size])} in that order.")
        return given[:size]
    for name, value in (given or {}).items():
        if name not in PARAMETERS or not isinstance(value, int | float):
            hint = nearest(name, set(PARAMETERS) - {name})
            raise InputError(f"{key}.{name} must be one of {listing(PARAMETERS)}, with one number.{hint}")
    return [(given or {}).get(name, usual) for name, usual in zip(PARAMETERS[:size], default, strict=False)]


def _overridden(preset: dict[str, Any], given: dict[str, Any], size: int, key: str) -> dict[str, Any]:
    merged: dict[str, Any] = {}
    for name, usual in preset.items():
        if isinstance(usual, dict):
            merged[name] = _overridden(usual, given[name], size, f"{key}.{name}")
        elif isinstance(usual, list):
            merged[name] = _vector(given[name], usual, size, f"{key}.{name}")
        else:
            merged[name] = usual if given[name] is None else _text_keys(given[name])
    return merged


def _priors(given: dict[str, Any], size: int, key: str) -> dict[str, Any]:
    priors = {"preset": given["preset"], **_overridden(PRESETS[given["preset"]], given, size, key)}
    improper = [
        f"{key}.{model}.{name} is {priors[model][name]:g}, which makes the prior improper. It must be above {size - 1}."
        for model, name in (("independent", "nu"), ("kronecker", "nu_p"))
        if priors[model][name] <= size - 1
    ]
    if improper:
        raise InputError("\n".join(improper))
    return priors


def _recipe(given: dict[str, Any], size: int, key: str) -> dict[str, Any]:
    """The simulation with its biomarkers sorted by label, and every per-biomarker setting in that order."""
    labels = given["biomarkers"]
    labels = labels if isinstance(labels, list) else [f"bm{b + 1}" for b in range(labels)]
    if (rows := given["n_subjects"] * len(labels) * len(given["times"])) > MAX_ROWS:
        raise InputError(f"{key} would make {rows:,} rows and the limit is {MAX_ROWS:,}. Use fewer subjects or times.")
    mean = given["mean"]
    parts = mean.values() if isinstance(mean, dict) else mean or []
    separate = bool(parts) and all(isinstance(part, list | dict) for part in parts)
    means = _per_biomarker(mean, labels, f"{key}.mean") if separate else [mean] * len(labels)
    noise_sd = _per_biomarker(given["noise_sd"], labels, f"{key}.noise_sd")
    sigma_p = _covariance(given["sigma_p"], (size, len(PARAMETERS)), f"{key}.sigma_p")
    sigma_b = _covariance(given["sigma_b"], (len(labels),), f"{key}.sigma_b")
    order = sorted(range(len(labels)), key=labels.__getitem__)
    return given | {
        "biomarkers": sorted(labels),
        "mean": [_vector(means[b], _SIMULATED_MEAN, size, f"{key}.mean") for b in order],
        "noise_sd": [noise_sd[b] for b in order],
        "sigma_p": [row[:size] for row in sigma_p[:size]],
        "sigma_b": [[sigma_b[b][c] for c in order] for b in order],
    }


def _per_biomarker(given: Any, labels: list[str], key: str) -> list[Any]:
    given = _text_keys(given)
    if not isinstance(given, list | dict):
        return [given] * len(labels)
    if len(given) != len(labels) or (isinstance(given, dict) and set(given) != set(labels)):
        raise InputError(f"{key} needs one entry for each of {listing(labels)}, by label or in that order.")
    return [given[label] for label in labels] if isinstance(given, dict) else given


def _covariance(given: Any, sizes: tuple[int, ...], key: str) -> Matrix:
    """A matrix, or one built from `sd` and `correlation`. The first of `sizes` is the one asked for."""
    matrix, sd = (given["correlation"], given["sd"]) if isinstance(given, dict) else (given, 1.0)
    size = next((len(part) for part in (matrix, sd) if isinstance(part, list)), sizes[0])
    sd = sd if isinstance(sd, list) else [sd] * size
    if not isinstance(matrix, list):
        matrix = [[1.0 if i == j else matrix for j in range(size)] for i in range(size)]
    if size not in sizes or any(len(row) != size for row in [sd, *matrix]):
        raise InputError(f"{key} must be {sizes[0]} by {sizes[0]}: a matrix, or that many SDs and a correlation.")
    if isinstance(given, dict) and any(matrix[i][i] != 1 for i in range(size)):
        raise InputError(f"{key}.correlation must have 1 on its diagonal.")
    if not _positive_definite(matrix):
        raise InputError(f"{key} is not symmetric and positive definite. Check it, or weaken the correlations.")
    return [[sd[i] * sd[j] * matrix[i][j] for j in range(size)] for i in range(size)]


def _positive_definite(matrix: Matrix) -> bool:
    """Symmetric, with every pivot of Gaussian elimination above 0."""
    if any(not math.isclose(value, matrix[j][i]) for i, row in enumerate(matrix) for j, value in enumerate(row)):
        return False
    rest = matrix
    for i in range(len(matrix)):
        (pivot, *top), *others = rest
        if pivot <= 1e-10 * abs(matrix[i][i]):
            return False
        rest = [
            [value - first * above / pivot for value, above in zip(row, top, strict=True)] for first, *row in others
        ]
    return True
