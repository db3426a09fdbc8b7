"""What each step takes of an analysis of models, once `settings.resolve` has completed it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from netgain.sample.codebook import Codebook
from netgain.sample.impute_settings import ImputeSettings
from netgain.survival.endpoint import Endpoint


@dataclass(frozen=True)
class FitSettings:
    """What is read and fitted. `data` is None on the cohort, where `columns` gives each predictor's header."""

    data: str | None
    validate_on: Mapping[str, str]
    columns: Mapping[str, str]
    patient: str | None
    subgroups: Sequence[str]
    outcome: str
    outcome_levels: Sequence[object] | None
    event_level: object
    levels: Mapping[str, Sequence[object]]
    codebook: Codebook
    prevalence: float | None
    formulas: Mapping[str, str]
    equations: Mapping[str, str | Mapping[str, float]]
    risk_columns: Sequence[str]
    firth: bool
    imputing: ImputeSettings | None
    simulated: bool
    survival: Endpoint | None


@dataclass(frozen=True)
class PenaltyGrid:
    """The models to trace, and the penalties on their simple and their nonlinear columns."""

    models: Sequence[str]
    simple: Sequence[float]
    nonlinear: Sequence[float]


@dataclass(frozen=True)
class RefitSettings:
    """What draws the same resamples as the validation does."""

    bootstrap: int
    stratify: bool
    seed: int


@dataclass(frozen=True)
class CompareSettings:
    """Only a Cox model's effects need `refits`."""

    comparisons: Sequence[Sequence[str]] | None
    anova_groups: Mapping[str, Sequence[str]]
    penalty: PenaltyGrid | None
    ranges: Mapping[str, Sequence[float]]
    interval: float
    refits: RefitSettings | None


@dataclass(frozen=True)
class JudgeSettings:
    """`mark` and `grid` are empty if `decision` is off."""

    comparisons: Sequence[Sequence[str]] | None
    bootstrap: int
    stratify: bool
    seed: int
    interval: float
    mark: Sequence[float]
    grid: Sequence[float]
    band_resamples: int
    mcid_fraction: float
    tests_per_case: float | None
    harm: Mapping[str, float]


@dataclass(frozen=True)
class CurveDisplay:
    """The keys of `decision` that figures and the report use: the thresholds to `mark`, and the range to `show`."""

    mark: Sequence[float]
    show: Sequence[float] | None
    prevalence: float | None
    bootstrap: int
