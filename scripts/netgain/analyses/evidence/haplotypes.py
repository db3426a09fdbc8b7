"""Haplotype tables by block and population: as counted, and moved to known allele frequencies."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from netgain.analyses.evidence.linkage import fit_margins, keep_dprime
from netgain.analyses.evidence.records import AuditEntry, as_rsid
from netgain.core.arrays import Bools, Floats
from netgain.errors import InputError, listing

MAX_SNPS = 100
_ROUNDING = 0.02  # how far a SNP's frequencies may sum from 1 before that is worth a mention

Margins = dict[str, dict[str, dict[str, float]]]  # SNP, population, allele


@dataclass(frozen=True, eq=False)
class Haplotypes:
    """One block in one population.

    Attributes
    ----------
    loci
        Each SNP's two forward-strand alleles, in the order of the haplotypes' letters.
    frequency
        The frequencies in use. `source` says where they come from, and is `unknown` if they are arbitrary.
    stages
        For a counted table, its `count`, `observed`, `se`, `ipf` and `dprime`.
    """

    block: str
    population: str
    loci: dict[str, tuple[str, str]]
    haplotypes: list[tuple[str, ...]]
    frequency: Floats
    source: str
    stages: dict[str, Floats] = field(default_factory=dict)

    @property
    def names(self) -> list[str]:
        return ["-".join(haplotype) for haplotype in self.haplotypes]

    @cached_property
    def indicators(self) -> Floats:
        """(haplotypes, SNPs): 1 for the SNP's first allele."""
        return (np.array(self.haplotypes) == [first for first, _ in self.loci.values()]).astype(float)

    def having(self, alleles: Mapping[str, str]) -> Bools:
        """Which haplotypes have all these alleles, given by SNP."""
        wanted = [(list(self.loci).index(snp), allele) for snp, allele in alleles.items()]
        return np.array([all(haplotype[i] == allele for i, allele in wanted) for haplotype in self.haplotypes])

    def minor_allele(self, snp: str) -> str:
        first, second = self.loci[snp]
        return first if self.frequency @ self.having({snp: first}) <= 0.5 else second


def allele_margins(frequencies: pd.DataFrame) -> tuple[Margins, list[AuditEntry]]:
    """Each SNP's allele frequencies by population, scaled to sum to 1, and a note wherever that mattered."""
    margins: Margins = {}
    for snp, population, allele, value in frequencies[["rsid", "population", "allele", "frequency"]].to_numpy():
        margins.setdefault(snp, {}).setdefault(population.casefold(), {})[allele] = value
    audit = []
    for snp, populations in margins.items():
        for population, given in populations.items():
            total = sum(given.values())
            if len(given) != 2 or not total or set(given) != set(next(iter(populations.values()))):
                raise InputError(
                    f"evidence.allele_frequencies: {snp} in {population} needs a line for each of two alleles, "
                    "the same two in every population, and a frequency above 0."
                )
            if abs(total - 1) > _ROUNDING:
                reason = f"The allele frequencies of {snp} in {population} sum to {total:.4g} and were scaled to 1."
                audit.append(AuditEntry("allele_frequencies", snp, "normalised", "frequency", reason=reason))
            populations[population] = {allele: value / total for allele, value in given.items()}
    return margins, audit


def counted_tables(counts: pd.DataFrame) -> Iterator[Haplotypes]:
    """A table for each block and population in the lines of `evidence.haplotypes`."""
    blocks = defaultdict(list)
    for block, *line in counts[["block", "population", "snps", "haplotype", "count"]].to_numpy():
        blocks[block].append(line)
    for block, lines in blocks.items():
        place = f"evidence.haplotypes, block {block}"
        snps, *rivals = dict.fromkeys(tuple(map(as_rsid, text.split(";"))) for _, text, _, _ in lines)
        if rivals or len(set(snps)) < len(snps):
            raise InputError(f"{place}: every line must list the same SNPs, once each, in one order, joined by ';'.")
        if len(snps) > MAX_SNPS:
            raise InputError(f"{place} has {len(snps):,} SNPs; the limit is {MAX_SNPS}. Keep those that were studied.")
        populations: dict[str, dict[tuple[str, ...], int]] = defaultdict(dict)
        for population, _, text, count in lines:
            haplotype = tuple(allele.strip() for allele in text.split("-"))
            if len(haplotype) != len(snps) or not all(haplotype):
                raise InputError(f"{place}: {text!r} is not {len(snps)} alleles joined by '-'. Give one for each SNP.")
            if haplotype in populations[population]:
                raise InputError(f"{place}: {population} has {text!r} twice. Keep one.")
            populations[population][haplotype] = count
        if len({population.casefold() for population in populations}) < len(populations):
            raise InputError(f"{place}: two populations differ only in letter case. Use one spelling.")
        loci = {}
        for i, snp in enumerate(snps):
            alleles = sorted({haplotype[i] for counted in populations.values() for haplotype in counted})
            if len(alleles) != 2:
                raise InputError(
                    f"{place}: {snp} has {listing(alleles)}, and a SNP needs two alleles. "
                    "Use the forward strand throughout, and list an unseen allele with a count of 0."
                )
            loci[snp] = (alleles[0], alleles[1])
        for population, counted in populations.items():
            count = np.array(list(counted.values()), dtype=float)
            if not count.any():
                raise InputError(f"{place}: every count of {population} is 0. Remove the population.")
            yield Haplotypes(block, population, loci, list(counted), count / count.sum(), "counts", {"count": count})


def rescaled(table: Haplotypes, margins: Margins, method: str) -> Haplotypes:
    """The table with its stages filled in, moved to its population's allele frequencies if all are known."""
    place = f"{table.block} in {table.population}"
    given = [margins.get(snp, {}).get(table.population.casefold(), {}) for snp in table.loci]
    count = table.stages["count"]
    fits = {}
    if all(given):
        for (snp, alleles), own in zip(table.loci.items(), given, strict=True):
            if set(own) != set(alleles):
                raise InputError(
                    f"{place}: {snp} has {listing(alleles)} in evidence.haplotypes, but {listing(own)} in "
                    "evidence.allele_frequencies. Use the forward strand in both."
                )
        target = np.array([own[first] for own, (first, _) in zip(given, table.loci.values(), strict=True)])
        if len(table.loci) == 2:
            # Keeping D' can fill a cell that nobody was seen to carry.
            every = list(dict.fromkeys([*table.haplotypes, *product(*table.loci.values())]))
            count = np.pad(count, (0, len(every) - len(count)))
            kept = keep_dprime(replace(table, haplotypes=every).indicators, count / count.sum(), target)
            used = (np.arange(len(every)) < len(table.haplotypes)) | (kept > 0)
            table = replace(table, haplotypes=[every[i] for i in np.flatnonzero(used)])
            count = count[used]
            fits["dprime"] = kept[used]
        fits["ipf"] = fit_margins(table.indicators, count / count.sum(), target)
    observed = count / count.sum()
    stages = {"count": count, "observed": observed, "se": np.sqrt(observed * (1 - observed) / count.sum()), **fits}
    if method == "none" or not fits:
        return replace(table, frequency=observed, stages=stages)
    method = method if method in fits else "ipf"
    if np.isnan(fits[method]).any():
        raise InputError(
            f"{place}: no mixture of the haplotypes that were counted has the frequencies in "
            "evidence.allele_frequencies. Check the alleles of both tables, or set evidence.rescale to none."
        )
    return replace(table, frequency=fits[method], source=method, stages=stages)
