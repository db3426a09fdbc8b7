"""What the sweeps' steps are asked for, as the library takes it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from netgain.core.mcid import Mcid

# The values of each of the `AXES`.
AxisValues = Mapping[str, Sequence[float | str]]


@dataclass(frozen=True)
class ScenarioSettings:
    """One scenario: the grid of each variant. The fields with defaults matter only where weights are estimated."""

    variants: Mapping[str, AxisValues]
    thresholds: Sequence[float]
    mcid: Mcid
    replicates: int = 1
    reliable_share: float | None = None
    raf_limits: Sequence[float] = (0.0, 1.0)
    seed: int = 0
    case_fraction: float = 0.5


@dataclass(frozen=True)
class PublishedStudy:
    """The size of a discovery study. Its `subjects` count its `cases` too."""

    subjects: int
    cases: int

    @property
    def effective_size(self) -> float:
        """n π (1 - π)"""
        return self.cases * (1 - self.cases / self.subjects)


@dataclass(frozen=True)
class PolygenicGrid:
    """The keys of `sweeps.polygenic`."""

    scheme: Sequence[str]
    or_per_sd: Sequence[float]
    curves_at: Sequence[float]
    effective_loci: Sequence[float]
    studies: Mapping[str, PublishedStudy]


@dataclass(frozen=True)
class PolygenicSettings:
    """The polygenic benchmark, if one is asked for, and how its gains are judged."""

    polygenic: PolygenicGrid | None
    thresholds: Sequence[float]
    mcid: Mcid
