"""A scenario's settings as the library takes them. Each field is the config's key of that name. No NumPy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

# One factor on every term's effect, or factors by term.
Scale = float | Mapping[str, float]


@dataclass(frozen=True)
class PilotColumn:
    """A marker's `column` in the file `data`, or else in the cohort."""

    column: str
    data: str | None = None


@dataclass(frozen=True)
class TermEntry:
    """An entry of `layer.terms`. `partners` are the names under `correlation` that are terms and not predictors."""

    gene: str | None = None
    haplotypes: Sequence[str] | None = None
    frequency: float | None = None
    prevalence: float | None = None
    normal: bool = False
    like: PilotColumn | None = None
    effect: str | float | None = None
    explained: float | None = None
    correlation: Mapping[str, float] = field(default_factory=dict)
    odds_ratio_with: Mapping[str, float] = field(default_factory=dict)
    partners: Sequence[str] = ()

    @property
    def predictor_correlation(self) -> dict[str, float]:
        return {name: value for name, value in self.correlation.items() if name not in self.partners}


Terms = Mapping[str, TermEntry]


@dataclass(frozen=True)
class FixedEffect:
    """A log odds ratio with its standard error and its SD between populations."""

    mu: float
    se: float
    tau: float
    adjusted: bool | None


@dataclass(frozen=True)
class EffectsEntry:
    """An entry of `layer.effects`, which has one of `evidence`, `draws` and `fixed`."""

    evidence: str | None
    draws: str | None
    fixed: Mapping[str, FixedEffect] | None
    replace: Mapping[str, str]
    missing: str
    adjusted: bool

    def pooled_in(self, term: str) -> str | None:
        """The scenario of the evidence section that gives the term's effect, if one does."""
        return self.replace.get(term) or self.evidence


@dataclass(frozen=True)
class SubgroupEntry:
    """Picked by a `flag`, or known by its counts among the `cases` and the `non_cases`."""

    flag: str | None
    smooth: bool
    cases: Sequence[int] | None
    non_cases: Sequence[int] | None


@dataclass(frozen=True)
class PopulationEntry:
    """An entry of `layer.populations`."""

    model: str
    rows: str
    profiles: str
    table: str | None
    admissions: int | None
    subgroup: SubgroupEntry | None
    recalibrate: bool
    cluster: bool

    @property
    def flag(self) -> str | None:
        return self.subgroup.flag if self.subgroup else None


@dataclass(frozen=True)
class ModifierEntry:
    """An entry of `layer.modifiers`."""

    by: str
    ratio: float | None
    inside: float | None
    outside: float | None


@dataclass(frozen=True)
class ScoreEntry:
    """An entry of `layer.scores`. A weight is a number, or a term whose median to use."""

    weights: Mapping[str, str | float] | None
    modifier: str
    scale: Scale
    scheme: str | None


@dataclass(frozen=True)
class VariantLists:
    """The lists whose product a scenario runs. Without `truth`, it follows from the effects."""

    panel: Sequence[str]
    effects: Sequence[str]
    population: Sequence[str]
    scheme: Sequence[str]
    modifier: Sequence[str]
    scale: Sequence[Scale]
    truth: Sequence[str] | None


@dataclass(frozen=True)
class PowerSettings:
    """Study `sizes` in admissions, the level of the analysis's `interval`, and the power that is the `target`."""

    sizes: Sequence[int]
    interval: float
    target: float
    thresholds: Sequence[float]


@dataclass(frozen=True)
class ScenarioPlan:
    """One scenario, with only the definitions that it uses.

    Attributes
    ----------
    curve, bands, n_studies, power
        Empty, 0 or None unless one of its `tables` needs them.
    evidence_interval
        The level of the evidence section's intervals, if the scenario takes effects from it.
    mcid
        The fields of `core.mcid.Mcid`.
    cohort
        The config's `cohort`, if a pilot's file is to be read under its keys.
    """

    name: str
    grid: VariantLists
    comparators: Sequence[str]
    tables: Sequence[str]
    panels: Mapping[str, Sequence[str]]
    terms: Mapping[str, TermEntry]
    haplotypes: str | None
    effects: Mapping[str, EffectsEntry]
    populations: Mapping[str, PopulationEntry]
    modifiers: Mapping[str, ModifierEntry]
    scores: Mapping[str, ScoreEntry]
    thresholds: Sequence[float]
    curve: Sequence[float]
    bands: Sequence[float]
    n_draws: int
    n_studies: int
    power: PowerSettings | None
    interval: float
    test_harm: float | None
    evidence_interval: float | None
    mcid: Mapping[str, float | None]
    cohort: dict[str, Any] | None
    seed: int
