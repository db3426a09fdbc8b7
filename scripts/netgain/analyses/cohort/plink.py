"""PLINK's files of allele counts (.raw) and of scores (.sscore)."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from netgain.analyses.cohort.genotypes import CountedSnp, check, haplotype_copies, orient
from netgain.analyses.cohort.settings_typed import GeneticTerm, Join
from netgain.core.arrays import Floats, Ints
from netgain.errors import InputError, nearest
from netgain.tables.table import Reader, Stored, Table

_MISSING = ("", "NA", "nan", "NaN", "-nan")
# The variant, the allele that is counted, and with `include-alt` the other: rs123_A(/G).
_HEADER = re.compile(r"(?P<snp>.+)_(?P<counted>[^_()/]+)(?:\(/(?P<other>[^)]+)\))?")
_MAX_PHASED_SNPS = 5


def read_scores(path: str, id_column: str, listed: Sequence[str], sought: Sequence[str], read: Reader) -> Table:
    """A .sscore file. Its first header starts with #, and that is the id's if there are no family ids."""
    first = read(path).headers[0]
    header = first if first.removeprefix("#") == id_column else id_column
    table = replace(read(path, [header, *listed], optional=sought), missing=_MISSING)
    stored = {name: _as_stored(table.numbers(name)) for name in table.columns if name != header}
    return replace(table, stored={id_column: table.stored[header], **stored})


@dataclass(frozen=True)
class Genotypes:
    """The wanted columns of a .raw file.

    Attributes
    ----------
    variants
        By id, and by their whole header.
    terms
        The config's terms whose SNPs are all here.
    plain
        The variants that are wanted as the file counts them.
    """

    table: Table
    variants: Mapping[str, CountedSnp]
    terms: Mapping[str, GeneticTerm]
    plain: Sequence[str]

    @classmethod
    def read(cls, join: Join, sought: Sequence[str], read: Reader) -> Self:
        """The variants and terms that `join` lists, which must be there, and those of `sought` that are."""
        terms = join.terms
        listed = list(join.columns.values())
        opened = read(join.data, [join.id])
        found = [match for match in map(_HEADER.fullmatch, opened.headers) if match and match["counted"] != "HET"]
        variants = {name: CountedSnp(match[0], *match.groups()) for match in found for name in (match["snp"], match[0])}
        present = {name: term for name, term in terms.items() if all(snp in variants for snp in term.risk)}
        for name in listed:
            if name not in (present if name in terms else variants):
                needed = terms[name].risk if name in terms else [name]
                snp = next(snp for snp in needed if snp not in variants)
                raise InputError(f"{opened.place} has no variant {snp!r}.{nearest(snp, variants)}")
        plain = [name for name in dict.fromkeys([*listed, *sought]) if name in variants and name not in terms]
        snps = [*plain, *(snp for term in present.values() for snp in term.risk)]
        for snp in snps:
            if sum(match["snp"] == snp for match in found) > 1:
                raise InputError(f"{opened.place} has several columns for the variant {snp!r}. Export only one.")
        table = read(join.data, [join.id, *(variants[snp].header for snp in snps)])
        return cls(replace(table, missing=_MISSING), variants, present, plain)

    def __contains__(self, column: str) -> bool:
        return column in self.terms or column in self.plain

    def counted(self, matched: Ints, strand: str | None, key: str) -> tuple[Table, list[dict[str, object]]]:
        """The file with a column for each term and plain variant, and the checks of each SNP in the rows `matched`."""
        dosages = {name: self._dosage(self.variants[name]) for name in self.plain}
        checks = [check(name, self.variants[name], None, dosages[name][matched]) for name in self.plain]
        for name, term in self.terms.items():
            if len(term.risk) > _MAX_PHASED_SNPS:
                raise InputError(f"The term {name} has over {_MAX_PHASED_SNPS} SNPs, too many to count from {key}.")
            copies = []
            for snp in term.risk:
                dosage = self._dosage(self.variants[snp])
                place = f"{self.table.place}, column {self.variants[snp].header!r}"
                reading = orient(name, term, self.variants[snp], dosage[matched], strand, place, key)
                copies.append(dosage if reading.counts_risk else 2 - dosage)
                checks.append(check(name, self.variants[snp], reading, copies[-1][matched]))
            dosages[name] = copies[0] if len(copies) == 1 else haplotype_copies(np.column_stack(copies), matched)
        stored = self.table.stored | {name: _as_stored(values) for name, values in dosages.items()}
        return replace(self.table, stored=stored), checks

    def _dosage(self, variant: CountedSnp) -> Floats:
        dosage = self.table.numbers(variant.header)
        self.table.require(variant.header, ~((dosage < 0) | (dosage > 2)), "is not a count of alleles from 0 to 2")
        return dosage


def _as_stored(values: Floats) -> Stored:
    codes, distinct = pd.factorize(values, use_na_sentinel=False)
    return distinct, codes
