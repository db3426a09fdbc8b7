"""Laws of the number of risk alleles D and of a score S, under Hardy-Weinberg equilibrium.

A chromosome is a list of independent units, each a locus or a block of linked loci, and a person has two.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from netgain.core.arrays import Floats, Ints


class Linkage(NamedTuple):
    """Alleles are correlated by `rho` within consecutive blocks of `block_size` loci; the last may be short."""

    rho: float = 0.0
    block_size: int = 1

    def blocks(self, n_loci: int) -> list[slice]:
        return [slice(start, min(start + self.block_size, n_loci)) for start in range(0, n_loci, self.block_size)]

    def haplotypes(self, raf: Floats, size: int) -> Floats:
        """Chance of one given haplotype with 0 to `size` risk alleles: (...) to (size + 1, ...).

        Each locus copies an allele that the block shares with probability sqrt(rho), or else draws its own.
        """
        alleles = np.arange(size + 1).reshape(-1, *[1] * raf.ndim)
        own = (1 - math.sqrt(self.rho)) * raf
        with_risk, without = (p**alleles * (1 - p) ** (size - alleles) for p in (own + math.sqrt(self.rho), own))
        return raf * with_risk + (1 - raf) * without


@dataclass(frozen=True)
class DosageLaw:
    """Consecutive values of D and their probabilities, each (panels, values)."""

    dosage: Floats
    probability: Floats

    @classmethod
    def stacked(cls, laws: Sequence["DosageLaw"]) -> "DosageLaw":
        """The first panel of each, filled up to the longest with values that have no chance."""
        probability = np.zeros((len(laws), max(law.dosage.shape[1] for law in laws)))
        for row, law in zip(probability, laws, strict=True):
            row[: law.dosage.shape[1]] = law.probability[0]
        return cls(np.array([law.dosage[0, :1] for law in laws]) + np.arange(probability.shape[1]), probability)

    def take(self, panels: Ints) -> "DosageLaw":
        return DosageLaw(self.dosage[panels], self.probability[panels])


def dosage_law(raf: Floats, linkage: Linkage, *, negligible: float = 1e-18) -> DosageLaw:
    """The law of D for frequencies (loci, panels), less the values at its ends that are `negligible` in every panel.

    >>> dosage_law(np.array([[0.5]]), Linkage()).probability
    array([[0.25, 0.5 , 0.25]])
    """
    law: Floats = np.ones((1, raf.shape[1]))
    whole = len(raf) - len(raf) % linkage.block_size
    for loci, size in ((raf[:whole], linkage.block_size), (raf[whole:], len(raf) - whole)):
        if len(loci):
            # The chances (alleles, blocks, panels) of each count in a block: on one chromosome, then on both.
            ways = np.array([math.comb(size, alleles) for alleles in range(size + 1)])
            single = ways[:, None, None] * linkage.haplotypes(loci[::size], size)
            for block in _sum_of(single, single).transpose(1, 0, 2):
                law = _sum_of(law, block)
    first, last = np.flatnonzero(law.max(axis=1) > negligible)[[0, -1]]
    kept = law[first : last + 1]
    return DosageLaw(np.tile(np.arange(first, last + 1.0), (raf.shape[1], 1)), (kept / kept.sum(axis=0)).T)


def _sum_of(first: Floats, second: Floats) -> Floats:
    """The law of a sum of two independent counts, with the counts on the first axis."""
    law = np.zeros((len(first) + len(second) - 1, *first.shape[1:]))
    for count, chance in enumerate(second):
        law[count : count + len(first)] += first * chance
    return law


@dataclass(frozen=True)
class Panels:
    """Scores to evaluate. `raf` and `weight` are (loci, panels): `n_causal` causal loci, then null ones.

    A causal locus is scored through a variant of the same frequency that is correlated with it by `tag_r`.
    """

    raf: Floats
    weight: Floats
    n_causal: int
    tag_r: float
    linkage: Linkage


class Units(NamedTuple):
    """Each outcome's probability, and what it adds to D and to S: (units, outcomes, panels).

    Units with fewer outcomes than the others are filled up with impossible ones that add nothing.
    """

    chance: Floats
    dosage: Floats
    score: Floats


def chromosome(panels: Panels) -> Units:
    """The independent units of one chromosome."""
    if panels.linkage.rho:
        return _linked(panels)
    raf = panels.raf
    causal = (np.arange(len(raf)) < panels.n_causal)[:, None]
    # An outcome is a pair of alleles: the causal one that is carried, and the one that is scored.
    if panels.tag_r == 1:
        chances = [1 - raf, raf]
        carried = scored = [0, 1]
    else:
        apart = causal * (1 - panels.tag_r) * raf * (1 - raf)
        chances = [1 - raf - apart, raf - apart, apart, apart]
        carried = [0, 1, 1, 0]
        scored = [0, 1, 0, 1]
    chance = np.stack(chances, axis=1)
    dosage = (causal * np.array(carried, dtype=float))[..., None]
    return Units(chance, dosage, panels.weight[:, None] * np.array(scored)[:, None] * (chance > 0))


def _linked(panels: Panels) -> Units:
    """A unit per block. Bit j of an outcome's number says whether it has the risk allele at the block's locus j."""
    blocks = panels.linkage.blocks(panels.n_causal)
    count = panels.raf.shape[1]
    shape = (len(blocks), 2 ** blocks[0].stop)
    units = Units(np.zeros((*shape, count)), np.zeros((*shape, 1)), np.zeros((*shape, count)))
    for unit, block in enumerate(blocks):
        size = block.stop - block.start
        haplotypes = np.arange(2**size)[:, None] >> np.arange(size) & 1
        alleles = haplotypes.sum(axis=1)
        units.chance[unit, : 2**size] = panels.linkage.haplotypes(panels.raf[block.start], size)[alleles]
        units.dosage[unit, : 2**size, 0] = alleles
        units.score[unit, : 2**size] = haplotypes.astype(float) @ panels.weight[block]
    return units
