"""What the paper's exhibits and the follow-up read of the section that they are added to."""

from dataclasses import dataclass

from netgain.report.parts import ReportSettings
from netgain.survival.endpoint import Endpoint


@dataclass(frozen=True)
class FittedReportSettings(ReportSettings):
    """What the baseline and the analyses of models have in common."""

    interval: float
    bootstrap: int
    patient: str | None
    survival: Endpoint | None
