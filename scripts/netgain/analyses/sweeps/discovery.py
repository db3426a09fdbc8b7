"""Discovery studies: the weights that they estimate, and the sizes that they need."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from netgain.analyses.sweeps.genotypes import Linkage, Panels
from netgain.core.arrays import Floats
from netgain.core.streams import stream


def discovery_subjects(sigma: ArrayLike, raf: ArrayLike, case_fraction: float) -> Floats:
    """Subjects in a study that estimates a per-allele log odds ratio with standard error `sigma`.

    >>> round(float(discovery_subjects(0.09759, 0.3, 0.5)))
    1000
    """
    p = np.asarray(raf, dtype=float)
    return 1 / (np.square(sigma) * case_fraction * (1 - case_fraction) * 2 * p * (1 - p))


@dataclass(frozen=True)
class DiscoveryDraws:
    """Standard normal `error` of each locus's estimate and `frequency` deviate: (loci, replicates)."""

    error: Floats
    frequency: Floats

    @classmethod
    def latin_hypercube(cls, seed: int, loci: int, replicates: int) -> Self:
        """A locus's draws depend only on the seed and its number, so all cells share them and compare in pairs."""

        def normal(kind: str, locus: int) -> Floats:
            rng = stream(seed, "sweeps", kind, locus)
            return ndtri((rng.permutation(replicates) + rng.random(replicates)) / replicates)

        return cls(*(np.array([normal(kind, locus) for locus in range(loci)]) for kind in ("error", "frequency")))


class DiscoveryStudy(NamedTuple):
    """The loci, and how a discovery study finds and weights them. The fields are a scenario's axes."""

    n_loci: int
    raf: float
    linkage: Linkage
    raf_spread: float
    raf_limits: Sequence[float]
    candidates: int
    tag_r: float
    estimation: str

    @property
    def screened(self) -> int:
        return self.n_loci * self.candidates

    @property
    def additive_error(self) -> bool:
        """Whether the score is `inflation` b D, plus sigma times an error that depends on neither b nor sigma."""
        equal_means = self.estimation == "joint" or not self.linkage.rho or self._equal_blocks
        return self.candidates == 1 and self.tag_r == 1 and equal_means

    @property
    def inflation(self) -> float:
        """In the first block, a locus's mean estimate over its own effect. A marginal one counts its neighbours too."""
        neighbours = min(self.linkage.block_size, self.n_loci) - 1
        return 1 + neighbours * self.linkage.rho if self.estimation == "marginal" else 1.0

    @property
    def _equal_blocks(self) -> bool:
        return self.n_loci < self.linkage.block_size or self.n_loci % self.linkage.block_size == 0

    def frequencies(self, deviates: Floats) -> Floats:
        """Every screened locus's risk-allele frequency, (loci, replicates)."""
        if not self.raf_spread:
            return np.full(deviates.shape, self.raf)
        return np.clip(self.raf * np.exp(self.raf_spread * deviates), self.raf_limits[0], self.raf_limits[1])


def discover(
    design: DiscoveryStudy, raf: Floats, errors: Floats, centre: Floats, sigma: Floats
) -> tuple[Panels, Floats]:
    """The panel that each study reports, and how many of its loci are causal.

    Parameters
    ----------
    raf, errors : (screened loci, replicates)
        Frequencies and standard normal errors; the causal loci come first.
    centre : (scores, replicates)
        The weight that an endless study would find at a causal variant.
    sigma : (scores,)
        Standard error at the nominal frequency. It must be above 0 where there are several candidates.

    Returns
    -------
    One panel and one count per score and replicate, the replicate changing fastest.
    """
    k = design.n_loci
    # w = r b + se z, as (loci, scores, replicates), where b is 0 at a null locus.
    standard_error = sigma[:, None] * np.sqrt(design.raf * (1 - design.raf) / (raf * (1 - raf)))[:, None]
    inflation, errors = _linked_estimates(design, errors) if design.linkage.rho else (np.ones(k), errors)
    weight = standard_error * errors[:, None]
    weight[:k] += design.tag_r * inflation[:, None, None] * centre
    raf = np.broadcast_to(raf[:, None], weight.shape).reshape(len(weight), -1)
    weight = weight.reshape(raf.shape)
    if design.candidates == 1:
        return Panels(raf, weight, k, design.tag_r, design.linkage), np.full(raf.shape[1], float(k))

    # Ascending, so that a panel's nulls come last among the loci that it keeps.
    kept = np.sort(np.argpartition(-weight / standard_error.reshape(raf.shape), k - 1, axis=0)[:k], axis=0)
    selected = np.zeros_like(weight)
    np.put_along_axis(selected, kept, np.take_along_axis(weight, kept, axis=0), axis=0)
    causal = (kept < k).sum(axis=0)
    tail = kept[causal.min() :]
    null_weight = np.take_along_axis(selected, tail, axis=0) * (tail >= k)
    raf = np.concatenate([raf[:k], np.take_along_axis(raf, tail, axis=0)])
    return Panels(raf, np.concatenate([selected[:k], null_weight]), k, design.tag_r, design.linkage), causal


def _linked_estimates(design: DiscoveryStudy, errors: Floats) -> tuple[Floats, Floats]:
    """Each linked locus's mean estimate over b, and errors of covariance C (`marginal`) or its inverse (`joint`)."""
    rho = design.linkage.rho
    power = 0.5 if design.estimation == "marginal" else -0.5
    inflation = np.ones(design.n_loci)
    correlated = np.empty_like(errors)
    for block in design.linkage.blocks(design.n_loci):
        # C has this eigenvalue for the block's mean, and 1 - rho for every contrast.
        shared = 1 + (block.stop - block.start - 1) * rho
        mean = errors[block].mean(axis=0)
        correlated[block] = math.pow(shared, power) * mean + math.pow(1 - rho, power) * (errors[block] - mean)
        if design.estimation == "marginal":
            inflation[block] = shared
    return inflation, correlated
