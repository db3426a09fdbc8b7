"""What the steps take of a meta-analysis, once `settings.resolve` has completed it. docs/meta.md explains the keys."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from netgain.analyses.meta.names import METRICS
from netgain.regression.formula import parse_formula
from netgain.sample.impute_settings import ImputeSettings


@dataclass(frozen=True)
class FromCohort:
    """An analysis's `from_cohort`, resolved.

    Attributes
    ----------
    key
        Where it stands in the config.
    frame, column, coded
        Where the cohort holds `by`, and whether as a code.
    model, base
        The name of what is judged, and with `add` that of the model without the marker.
    formulas
        What is refitted without each site. Empty if there is an `equation` or a `risk_column`.
    of_baseline
        Whether `equation` is that of `baseline.use`, whose terms are those of `baseline_formula`.
    """

    key: str
    by: str
    frame: str
    column: str
    coded: bool
    model: str
    base: str | None
    add: Sequence[str] | None
    harm: float
    formulas: Mapping[str, str]
    firth: bool
    imputing: ImputeSettings | None
    equation: str | Mapping[str, float] | None
    of_baseline: bool
    baseline_formula: str | None
    risk_column: str | None

    @property
    def markers(self) -> list[str]:
        """The columns that only the model with the marker reads."""
        clinical, with_marker = (parse_formula(terms).variables for terms in self.formulas.values())
        return [name for name in with_marker if name not in clinical] or with_marker


@dataclass(frozen=True)
class WeakPriorSettings:
    """Each `mu` is a mean and each `tau` a precision, under the names of Wynants et al. (2018).

    `etap` is the mean logit prevalence, and `lambdasens0` and `lambdaspec0` are the intercepts of sensitivity and
    specificity. The correlation of prevalence and sensitivity is uniform from `a_csp` to `b_csp`. `zsp` and `zss` are
    Fisher's z of specificity's correlations with those two.
    """

    type: Literal["weak"]
    mu_etap: float
    tau_etap: float
    mu_lambdasens0: float
    tau_lambdasens0: float
    mu_lambdaspec0: float
    tau_lambdaspec0: float
    tau_varprev: float
    tau_varsens: float
    tau_varspec: float
    a_csp: float
    b_csp: float
    mu_zsp: float
    tau_zsp: float
    mu_zss: float
    tau_zss: float


@dataclass(frozen=True)
class WishartPriorSettings:
    """The normal prior of the three mean logits, and the inverse-Wishart prior of their covariance."""

    type: Literal["wishart"]
    mean: Sequence[float]
    precision: Sequence[Sequence[float]]
    scale: Sequence[Sequence[float]]
    df: float


@dataclass(frozen=True)
class MetaSamplerSettings:
    """`draws` is per chain and round, and `max_draws` in all. The default `warmup` suits the number of studies."""

    chains: int
    warmup: int | None
    draws: int
    thin: int
    auto_resample: bool
    max_rounds: int
    max_draws: int
    ess_min: float
    rhat_max: float


@dataclass(frozen=True)
class InformationSettings:
    """The keys of `voi`. `centers` are rows of the studies, from 1."""

    enabled: bool
    centers: Literal["all"] | Sequence[int]
    sigma_min: float
    tolerance: float
    population: float | None


@dataclass(frozen=True)
class ReportedColumns:
    """Where the table has the studies' own figures for one metric."""

    estimate: str | None
    lower: str | None
    upper: str | None


@dataclass(frozen=True)
class ForestSettings:
    """Where each estimate and interval of the forest plots comes from."""

    center: str
    interval_fallback: str
    net_benefit: ReportedColumns
    relative_utility: ReportedColumns
    sensitivity: ReportedColumns
    specificity: ReportedColumns

    @property
    def reported(self) -> dict[str, ReportedColumns]:
        return {metric: getattr(self, metric) for metric in METRICS}


@dataclass(frozen=True)
class MetaSettings:
    """For fitting one analysis. `columns` has the table's header for each of `names.COUNTS`."""

    data: str | None
    from_cohort: FromCohort | None
    threshold: float
    further_thresholds: Sequence[float]
    interval: float
    columns: Mapping[str, str]
    labels: Sequence[str] | None
    known_prevalence: float | None
    prior: WeakPriorSettings | WishartPriorSettings
    sampler: MetaSamplerSettings
    voi: InformationSettings
    forest: ForestSettings
