"""The settings of sum scores beyond the schema."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from netgain.analyses.models.settings import analyses_of, unknown_names
from netgain.config.load import Config
from netgain.errors import InputError
from netgain.regression.formula import parse_formula

_RESERVED = ("sum_score", "all", "intercept")


@dataclass(frozen=True)
class SumScoreSettings:
    """What the tables of one score depend on."""

    data: str
    patient: str | None
    outcome: str
    outcome_levels: Sequence[object] | None
    event_level: object
    levels: Mapping[str, Sequence[object]]
    codebook: Mapping[str, Any]
    components: Sequence[str]
    score: str | None
    weights: Mapping[str, float]
    adjust: str | None
    lasso: Mapping[str, Any]
    seed: int


_STEP_KEYS = {
    "tables": [field.name for field in fields(SumScoreSettings)],
    "figures": ["figures", "interval", "simulated"],
    "report": ["adjust", "lasso", "interval", "patient"],
}


def resolve(config: Config) -> Iterator[str]:
    for name, analysis in analyses_of(config, "sum_scores").items():
        key = f"sum_scores.{name}"
        components = analysis["components"]
        analysis["lasso"] = analysis["lasso"] or {"run": False}
        yield from unknown_names(f"{key}.weights", analysis["weights"], components, "components")
        for component in components:
            if component in _RESERVED:
                yield f"{key}.components cannot use the name {component!r}, which the tables use. Rename the column."
        try:
            adjust = parse_formula(analysis["adjust"] or "1")
        except InputError as error:
            yield f"{key}.adjust: {error}"
            continue
        if adjust.outcome not in (None, analysis["outcome"]):
            yield f"{key}.adjust has the outcome {adjust.outcome!r}. Give the terms alone, as in `age + sex`."
        yield from unknown_names(f"{key}.levels", analysis["levels"], adjust.variables, "adjust")
        columns = [
            *filter(None, [analysis["outcome"], analysis["score"], analysis["patient"]]),
            *components,
            *adjust.variables,
        ]
        for column in dict.fromkeys(columns):
            if columns.count(column) > 1:
                yield f"{key} gives {column!r} two of the roles outcome, patient, score, component, adjust. Keep one."


def step_settings(config: Config) -> dict[str, dict[str, Config]]:
    """For each step, what it uses of each analysis, so that an edit reruns no other step."""
    shared = {"seed": config["seed"], "figures": config["figures"]}
    analyses = {name: analysis | shared for name, analysis in config["sum_scores"].items()}
    return {
        step: {name: {key: values[key] for key in keys} for name, values in analyses.items()}
        for step, keys in _STEP_KEYS.items()
    }
