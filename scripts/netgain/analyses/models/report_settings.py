"""What the report reads of an analysis of models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from netgain.analyses.models.settings_typed import CurveDisplay
from netgain.analyses.paper.report_settings import FittedReportSettings
from netgain.labels import for_other_data


@dataclass(frozen=True)
class ModelsReportSettings(FittedReportSettings):
    """Keys of the analysis, and what `settings.step_settings` derives from them.

    Attributes
    ----------
    given
        The names of its equations.
    curves
        None if `decision` is off.
    other_data
        Whether it reads a file other than the cohort's export, in a study that has a cohort.
    beside_dca
        Whether the section `dca` has judged its clinical model already.
    """

    formulas: Mapping[str, str]
    given: Sequence[str]
    risk_columns: Sequence[str]
    add: Sequence[str]
    outcome: str
    firth: bool
    stratify: bool
    curves: CurveDisplay | None
    mcid_fraction: float
    tests_per_case: float | None
    other_data: bool
    beside_dca: bool

    @property
    def of_cohort(self) -> bool:
        return not self.other_data

    def words(self, study_labels: Mapping[str, str]) -> Mapping[str, str]:
        return for_other_data(study_labels, self.outcome) if self.other_data else study_labels
