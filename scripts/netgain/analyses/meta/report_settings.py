"""What the report reads of a meta-analysis."""

from collections.abc import Sequence
from dataclasses import dataclass

from netgain.analyses.meta.settings_typed import ForestSettings, FromCohort, InformationSettings
from netgain.core.mcid import Mcid
from netgain.report.parts import ReportSettings


@dataclass(frozen=True)
class MetaReportSettings(ReportSettings):
    """Keys of the analysis, and the study's standard for a gain."""

    from_cohort: FromCohort | None
    threshold: float
    further_thresholds: Sequence[float]
    interval: float
    known_prevalence: float | None
    voi: InformationSettings
    forest: ForestSettings
    mcid: Mcid

    @property
    def of_cohort(self) -> bool:
        return self.from_cohort is not None
