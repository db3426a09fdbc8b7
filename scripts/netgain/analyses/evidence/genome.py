"""The class of haplotypes that each term stands for, and the tables that describe them."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from netgain.analyses.evidence.haplotypes import Haplotypes, allele_margins, counted_tables, rescaled
from netgain.analyses.evidence.linkage import disequilibrium
from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.records import Association, AuditEntry
from netgain.analyses.evidence.single_snp import single_snp_tables
from netgain.analyses.evidence.sources import Sources
from netgain.core.arrays import Bools, Floats
from netgain.errors import InputError, Problems, listing, nearest


class Genome:
    """The haplotype tables behind the `evidence` settings. A term without a block is a block of one SNP."""

    def __init__(self, settings: EvidenceSettings, sources: Sources) -> None:
        self.terms = settings.terms
        self.population = settings.population
        margins, self.audit = allele_margins(sources.tables["allele_frequencies"])
        self._blocks: dict[str, dict[str, Haplotypes]] = defaultdict(dict)
        for table in counted_tables(sources.tables["haplotypes"]):
            self._blocks[table.block][table.population.casefold()] = rescaled(table, margins, settings.rescale)
        problems = Problems()
        for name, term in self.terms.items():
            with problems.noted():
                if term.block is None:
                    tables = single_snp_tables(name, term, self.population, margins, sources.rows)
                    self._blocks[name] = {table.population.casefold(): table for table in tables}
                self._check_class(name)
        problems.raise_any()
        for first, second in combinations(self.terms, 2):
            if self.block(first) == self.block(second) and (self.members(first) & self.members(second)).any():
                raise InputError(
                    f"evidence.terms: {first} and {second} share a haplotype, which would count twice. "
                    "Add an allele to the `risk` of one, so that they exclude each other."
                )
        for table in self._in_use():
            if table.source == "counts" and settings.rescale != "none" and margins.keys() & table.loci.keys():
                reason = (
                    f"{table.block} is not rescaled: some of its SNPs have no allele frequency in {self.population}."
                )
                self.audit.append(AuditEntry("haplotypes", table.block, "not_rescaled", reason=reason))

    def _in_use(self) -> list[Haplotypes]:
        return list(dict.fromkeys(map(self.table, self.terms)))

    def block(self, term: str) -> str:
        return self.terms[term].block or term

    def table(self, term: str, population: str = "") -> Haplotypes:
        """The term's block in that population if it has a table for it, else in the configured one."""
        tables = self._blocks[self.block(term)]
        return tables.get(population.casefold()) or tables[self.population.casefold()]

    def members(self, term: str) -> Bools:
        return self.table(term).having(self.terms[term].risk)

    def by_block(self, rows: Sequence[Association]) -> dict[str, list[Association]]:
        """The rows at each term's block, in their order."""
        grouped: dict[str, list[Association]] = {}
        groups_of_snp = defaultdict(list)
        for table in self._in_use():
            for snp in table.loci:
                groups_of_snp[snp].append(grouped.setdefault(table.block, []))
        for row in rows:
            for group in groups_of_snp[row.rsid]:
                group.append(row)
        return grouped

    def _check_class(self, name: str) -> None:
        key = f"evidence.terms.{name}"
        block = self.block(name)
        if block not in self._blocks:
            raise InputError(
                f"{key}.block is {block!r}, which evidence.haplotypes lacks.{nearest(block, self._blocks)}"
            )
        if self.population.casefold() not in self._blocks[block]:
            known = listing(table.population for table in self._blocks[block].values())
            raise InputError(
                f"evidence.population is {self.population!r}, but {block} has frequencies only for {known}. "
                "Name one of those, or add the population's."
            )
        table = self.table(name)
        for snp, allele in self.terms[name].risk.items():
            self.check_snps(name, [snp], f"{key}.risk")
            if allele not in table.loci[snp]:
                alleles = listing(table.loci[snp])
                raise InputError(f"{key}.risk.{snp} is {allele}, but on the forward strand the SNP has {alleles}.")
        self.check_snps(name, self.terms[name].snps, f"{key}.snps")
        present = self.members(name)[table.frequency > 0]
        if present.all() or not present.any():
            share = "every" if present.all() else "no"
            raise InputError(
                f"{key}.risk fits {share} haplotype of {block} in {self.population}. Choose other alleles."
            )

    def check_snps(self, term: str, snps: Sequence[str], key: str) -> None:
        loci = self.table(term).loci
        if strangers := [snp for snp in snps if snp not in loci]:
            raise InputError(f"{key} names {listing(strangers)}, but the block {self.block(term)} has {listing(loci)}.")

    def term_table(self) -> pd.DataFrame:
        lines = []
        for name in self.terms:
            table = self.table(name)
            members = self.members(name)
            haplotypes = ";".join(np.array(table.names)[members])
            lines.append((name, table.block, haplotypes, _published(table) @ members, table.source))
        return pd.DataFrame(lines, columns=["term", "block", "haplotypes", "frequency", "source"])

    def _tables(self) -> list[Haplotypes]:
        return [table for tables in self._blocks.values() for table in tables.values()]

    def haplotype_table(self) -> pd.DataFrame:
        stages = ["count", "observed", "se", "ipf", "dprime"]
        lines = []
        for table in self._tables():
            classes = {name: table.having(t.risk) for name, t in self.terms.items() if self.block(name) == table.block}
            for i, (haplotype, frequency) in enumerate(zip(table.names, _published(table), strict=True)):
                numbers = [table.stages[stage][i] if stage in table.stages else np.nan for stage in stages]
                term = ";".join(name for name, members in classes.items() if members[i])
                lines.append((table.block, table.population, haplotype, *numbers, frequency, term))
        return pd.DataFrame(lines, columns=["block", "population", "haplotype", *stages, "frequency", "term"])

    def tables_in_use(self) -> pd.DataFrame:
        """The terms' blocks in the configured population."""
        lines = [
            (table.block, haplotype, frequency)
            for table in self._in_use()
            for haplotype, frequency in zip(table.names, _published(table), strict=True)
        ]
        return pd.DataFrame(lines, columns=["block", "haplotype", "frequency"])

    def ld_table(self) -> pd.DataFrame:
        lines = []
        for table in self._tables():
            for (i, first), (j, second) in combinations(enumerate(table.loci), 2):
                pair = table.indicators[:, [i, j]]
                before, after = (disequilibrium(pair, f) for f in (table.stages["observed"], table.frequency))
                lines.append((table.block, table.population, first, second, *before, after.r2, after.dprime))
        measures = ["d_observed", "r2_observed", "dprime_observed", "r2", "dprime"]
        return pd.DataFrame(lines, columns=["block", "population", "snp_a", "snp_b", *measures])


def _published(table: Haplotypes) -> Floats:
    return table.frequency * np.nan if table.source == "unknown" else table.frequency
