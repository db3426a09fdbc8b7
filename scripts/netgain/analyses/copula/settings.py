"""The copula's settings beyond the schema."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

from netgain.config.load import Config
from netgain.core.typed import typed


@dataclass(frozen=True)
class CorrelationRule:
    """A parameter of a structure. It adds to the pairs `within` one group of predictors, or `between` two."""

    within: Sequence[str] | None
    between: Sequence[Sequence[str]] | None
    lower: float
    upper: float
    value: float | None


@dataclass(frozen=True)
class ReportedFigures:
    """What the paper gives beside its counts."""

    prevalence: float | None
    auc: float | None
    auc_se: float | None


@dataclass(frozen=True)
class CopulaSettings:
    """The file of the `published` equation, and the `structures` to fit to it."""

    published: str
    reported: ReportedFigures
    structures: Mapping[str, Mapping[str, CorrelationRule]]
    seed: int

    @classmethod
    def of(cls, config: Config) -> "CopulaSettings":
        copula = config["copula"]
        own = {"published": config["baseline"]["published"], "reported": copula, "seed": config["seed"]}
        return typed(cls, copula | own)


@dataclass(frozen=True)
class EnsembleSettings:
    """The keys of `copula.ensemble`, and the seed."""

    structure: str
    members: int
    seed: int


def resolve(config: Config) -> Iterator[str]:
    copula = config["copula"]
    if not (config["baseline"] or {}).get("published"):
        yield "copula needs the paper's equation and counts. Set baseline.published, or remove the section."
    if (copula["auc"] is None) != (copula["auc_se"] is None):
        yield "copula.auc and copula.auc_se go together. Give both or neither."
    for structure, parameters in copula["structures"].items():
        if structure == "tetrachoric" or (structure == "independent" and parameters):
            yield f"copula.structures.{structure} is built in. Use another name."
        for name, rule in parameters.items():
            key = f"copula.structures.{structure}.{name}"
            if (rule["within"] is None) == (rule["between"] is None):
                yield f"{key} needs either `within` or `between`."
            if rule["lower"] >= rule["upper"]:
                yield f"{key}: `lower` must be below `upper`. To fix the parameter, give `value`."
            if name in ("member", "chi2"):
                yield f"{key} has the name of a result column. Use another."
    free = [name for name, rules in copula["structures"].items() if any(r["value"] is None for r in rules.values())]
    ensemble = copula["ensemble"]
    ensemble["structure"] = ensemble["structure"] or (free[-1] if free else None)
    if ensemble["structure"] not in free:
        yield f"copula.ensemble.structure must be a structure with a free parameter ({', '.join(free) or 'none has'})."
