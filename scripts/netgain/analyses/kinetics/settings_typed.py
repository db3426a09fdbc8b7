"""What each step takes of a kinetics analysis, once `settings.resolve` has completed it.

Vectors are in the order of `names.PARAMETERS`. A step's settings file holds the fields of its class and no others.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Matrix = Sequence[Sequence[float]]
ByBiomarker = float | Mapping[str, float]  # one number for all, or one for each label


@dataclass(frozen=True)
class TitreColumns:
    """The long table's header for each role."""

    subject: str
    biomarker: str
    time: str
    value: str


@dataclass(frozen=True)
class Simulation:
    """A study to simulate. `mean`, `sigma_b` and `noise_sd` follow `biomarkers`, which are sorted."""

    n_subjects: int
    biomarkers: Sequence[str]
    times: Sequence[float]
    time_jitter_sd: float
    mean: Matrix
    sigma_p: Matrix
    sigma_b: Matrix
    noise_sd: Sequence[float]
    missing: float


@dataclass(frozen=True)
class NoisePrior:
    """The gamma prior of the noise's precision."""

    shape: float
    rate: float


@dataclass(frozen=True)
class IndependentPrior:
    """The Wishart prior of each biomarker's own precision."""

    omega: Sequence[float]
    nu: float


@dataclass(frozen=True)
class KroneckerPrior:
    """The Wishart priors of the parameters' factor, which `shared` has too, and of the biomarkers'."""

    omega_p: Sequence[float]
    nu_p: float
    omega_b: ByBiomarker
    nu_b: float | None


@dataclass(frozen=True)
class CurvePriorSettings:
    """The priors of every model. A `mean` of None is taken from the data."""

    mean: Sequence[float | None]
    mean_precision: Sequence[float]
    noise: NoisePrior
    independent: IndependentPrior
    kronecker: KroneckerPrior


@dataclass(frozen=True)
class ChainSettings:
    """How many chains there are, and each one's draws."""

    chains: int
    warmup: int
    draws: int
    max_draws: int


@dataclass(frozen=True)
class MeasurementSettings:
    """For reading or simulating the measurements."""

    data: str | None
    simulate: Simulation | None
    noise: str
    seed: int
    columns: TitreColumns
    stratify_by: str | None
    pseudonymise: bool
    key: str
    lower_limit: ByBiomarker | None
    upper_limit: ByBiomarker | None
    below_limit: str


@dataclass(frozen=True)
class PriorTableSettings:
    """For the tables of what the priors allow."""

    priors: CurvePriorSettings
    noise: str
    models: list[str]
    predict_times: Sequence[float] | None
    seed: int


@dataclass(frozen=True)
class CurveFitSettings:
    """For fitting one model."""

    priors: CurvePriorSettings
    noise: str
    sampler: ChainSettings
    interval: float
    seed: int


@dataclass(frozen=True)
class CurveTableSettings:
    """For the tables of all the fits."""

    models: list[str]
    noise: str
    predict_times: Sequence[float] | None
    interval: float
    simulate: Simulation | None
    seed: int
