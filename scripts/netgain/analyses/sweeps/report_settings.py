"""What the report reads of the sweeps."""

from collections.abc import Sequence
from dataclasses import dataclass

from netgain.analyses.sweeps.options import PolygenicGrid
from netgain.core.mcid import Mcid
from netgain.report.parts import ReportSettings


@dataclass(frozen=True)
class DiscoveryDesign:
    """The share of cases in a discovery study."""

    case_fraction: float


@dataclass(frozen=True)
class SweepsReportSettings(ReportSettings):
    """Keys of `sweeps`, the names of its `scenarios`, and those of the ones whose weights are `estimated`."""

    thresholds: Sequence[float]
    replicates: int
    reliable_share: float
    discovery: DiscoveryDesign
    polygenic: PolygenicGrid | None
    scenarios: list[str]
    estimated: list[str]
    mcid: Mcid
