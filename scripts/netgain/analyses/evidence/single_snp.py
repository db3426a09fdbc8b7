"""The alleles and frequency of a term that has no block of haplotypes."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from netgain.analyses.evidence.contrasts import forward, genotypes
from netgain.analyses.evidence.haplotypes import Haplotypes, Margins
from netgain.analyses.evidence.options import ReviewTerm
from netgain.analyses.evidence.records import Association
from netgain.errors import InputError, listing


def single_snp_tables(
    name: str, term: ReviewTerm, population: str, margins: Margins, rows: Sequence[Association]
) -> Iterator[Haplotypes]:
    """Its tables: from the term's `frequency`, else the allele frequencies, else the studies' controls."""
    ((snp, risk),) = term.risk.items()

    def table(population: str, frequencies: Mapping[str, float], source: str) -> Haplotypes:
        first, second = sorted(frequencies)
        shares = np.array(list(frequencies.values()))
        return Haplotypes(name, population, {snp: (first, second)}, [(a,) for a in frequencies], shares, source)

    known = margins.get(snp, {})
    yield from (table(where, frequencies, "allele_frequencies") for where, frequencies in known.items())
    if known and term.frequency is None:
        return
    own = [row for row in rows if row.rsid == snp]
    alleles = set(next(iter(known.values()))) if known else {risk, _other_allele(name, risk, own)}
    if risk not in alleles:
        raise InputError(f"evidence.terms.{name}.risk.{snp} is {risk}, but the SNP has {listing(sorted(alleles))}.")
    (other,) = alleles - {risk}
    share = term.frequency
    source = "config"
    if share is None:
        share = _control_frequency(risk, other, own)
        source = "controls"
    if share is None:
        share = 0.5
        source = "unknown"
    yield table(population, {risk: share, other: 1 - share}, source)


def _other_allele(name: str, risk: str, rows: Sequence[Association]) -> str:
    """The allele that the rows most often name beside the risk allele."""
    named = [
        {
            forward(allele, row.strand)
            for allele in (row.effect_allele, row.other_allele, *"".join(genotypes(row.comparison)))
            if allele
        }
        for row in rows
    ]
    paired = [alleles for alleles in named if len(alleles) == 2 and risk in alleles]
    votes = Counter(allele for alleles in paired or named for allele in sorted(alleles - {risk})).most_common()
    if len(votes) > 1 and (not paired or votes[0][1] == votes[1][1]):
        raise InputError(
            f"evidence.terms.{name}: beside the risk allele {risk}, its rows name {listing(a for a, _ in votes)}. "
            "Check the risk allele and each row's `strand`, or give evidence.allele_frequencies."
        )
    return votes[0][0] if votes else "other"


def _control_frequency(risk: str, other: str, rows: Sequence[Association]) -> float | None:
    """The risk allele's share among controls, taking the largest control group of each study once."""
    groups: dict[str, tuple[int, int]] = {}
    for row in rows:
        counts = row.counts("controls_2", "controls_1", "controls_0")
        effect = forward(row.effect_allele, row.strand)
        if counts and effect in (risk, other):
            group = (2 * sum(counts), counts[1] + 2 * counts[0 if effect == risk else 2])
            groups[row.study_id] = max(groups.get(row.study_id, group), group, key=lambda pair: pair[0])
    total, carrying = (sum(group[i] for group in groups.values()) for i in (0, 1))
    return carrying / total if 0 < carrying < total else None
