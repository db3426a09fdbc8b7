"""The settings of sum scores beyond the schema."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from netgain.analyses.models.settings import analyses_of, unknown_names
from netgain.config.load import Config
from netgain.config.sections import by_step
from netgain.core.typed import keys_of
from netgain.errors import InputError
from netgain.regression.formula import parse_formula
from netgain.sample.codebook import Codebook

_RESERVED = ("sum_score", "all", "intercept")


@dataclass(frozen=True)
class LassoSettings:
    """Whether the LASSO is run, and its number of `folds` or the column that gives them."""

    run: bool
    folds: int = 10
    fold_column: str | None = None


@dataclass(frozen=True)
class SumScoreSettings:
    """What the tables of one score depend on."""

    data: str
    patient: str | None
    outcome: str
    outcome_levels: Sequence[object] | None
    event_level: object
    levels: Mapping[str, Sequence[object]]
    codebook: Codebook
    components: Sequence[str]
    score: str | None
    weights: Mapping[str, float]
    adjust: str | None
    lasso: LassoSettings
    seed: int


_STEP_KEYS = {
    "tables": keys_of(SumScoreSettings),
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
    """For each step, what it uses of each analysis."""
    return by_step(config["sum_scores"], _STEP_KEYS, seed=config["seed"], figures=config["figures"])
