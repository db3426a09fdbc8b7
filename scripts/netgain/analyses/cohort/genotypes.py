"""Which allele a file counts, copies of a haplotype, and the usual checks of a SNP."""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.special import gammaln, softmax

from netgain.analyses.cohort.settings_typed import GeneticTerm
from netgain.core.arrays import Floats, Ints
from netgain.errors import InputError

COLUMNS = [
    *("join", "term", "snp", "risk_allele", "counted_allele", "strand", "patients", "called", "call_rate"),
    *("frequency", "expected_frequency", "hwe_p", "concern"),
]

_PAIRED = {"A": "T", "C": "G", "G": "C", "T": "A"}
_ABSENT = ("0", ".")  # PLINK's name for an allele that nobody has
_TELLING = 0.08  # a frequency this far from a half tells one allele from the other
_HARD_CALL = 0.1
_LEAST_CALL_RATE = 0.95
_LEAST_HWE_P = 1e-3
_FREQUENCY_OFF = 0.1


@dataclass(frozen=True)
class CountedSnp:
    """A column of allele counts. `other` is None unless the header names it."""

    header: str
    snp: str
    counted: str
    other: str | None


@dataclass(frozen=True)
class Reading:
    """How a file's count relates to a term's risk allele.

    `strand` is `forward` or `reverse` against the term's alleles, or `assumed` forward where nothing could tell.
    """

    risk_allele: str
    counts_risk: bool
    strand: str
    expected_frequency: float | None


def orient(
    name: str, term: GeneticTerm, variant: CountedSnp, dosage: Floats, strand: str | None, place: str, key: str
) -> Reading:
    """Whether `variant` counts the risk allele of the term `name`, on whichever strand its alleles fit.

    An A/T or C/G SNP fits both. Then the `strand` that the user gave decides, or else the term's frequency.
    """
    risk = (term.risk[variant.snp] or "").upper()
    if not risk:
        raise InputError(
            f"{place} is the term {name}, whose risk allele is not given. Set layer.terms.{name}.risk_allele."
        )
    expected = term.frequency if len(term.risk) == 1 else None
    fitting = {
        side: counts_risk
        for side in ([strand] if strand else ["forward", "reverse"])
        if (counts_risk := _counts_risk(variant, risk, (term.other or "").upper(), side)) is not None
    }
    if not fitting:
        alleles = f"{risk}/{term.other}" if term.other else f"risk allele {risk}"
        which = f"does not fit the {strand} strand" if strand else "fits neither strand"
        raise InputError(f"{place}: the allele {which} of the term {name} ({alleles}). Check the SNP and its alleles.")
    side = next(iter(fitting))
    if len(set(fitting.values())) == 1:
        return Reading(risk, fitting[side], side, expected)
    counted = np.nanmean(dosage) / 2 if not np.isnan(dosage).all() else 0.5
    palindromic = bool(term.other or variant.other)
    if not palindromic and fitting["forward"]:
        return Reading(risk, True, "forward", expected)  # the very allele that was named, and no sign of a second
    if expected and min(abs(expected - 0.5), abs(counted - 0.5)) >= _TELLING:
        counts_risk = (counted < 0.5) == (expected < 0.5)
        return Reading(risk, counts_risk, "forward" if counts_risk == fitting["forward"] else "reverse", expected)
    if palindromic:
        return Reading(risk, fitting["forward"], "assumed", expected)
    raise InputError(
        f"{place} counts either the risk allele {risk} of the term {name} on the reverse strand, or its other allele. "
        f"Set {key}.strand to forward or reverse."
    )


def _counts_risk(variant: CountedSnp, risk: str, other: str, strand: str) -> bool | None:
    """Whether the file counts the risk allele if it is on that strand; None if its alleles rule the strand out."""
    alleles = [
        None if allele in (None, *_ABSENT) else str(allele).upper() for allele in (variant.counted, variant.other)
    ]
    if strand == "reverse":
        if any(allele and allele not in _PAIRED for allele in alleles):
            return None
        alleles = [allele and _PAIRED[allele] for allele in alleles]
    counted, second = alleles
    named = {allele for allele in alleles if allele}
    if not named or len(named | {risk, other} - {""}) > 2:
        return None
    if not other and risk in _PAIRED and not all(set(allele) <= set(_PAIRED) for allele in named):
        return None
    return counted == risk if counted else second != risk


def haplotype_copies(copies: Floats, matched: Ints) -> Floats:
    """Expected copies of the haplotype that has the risk allele at every SNP, from `copies` (people, SNPs) of each.

    They are certain unless a person is heterozygous at several SNPs. Then the pairs of haplotypes that fit are
    weighted by their frequencies, which expectation-maximisation finds in the rows `matched`.
    """
    known = ~np.isnan(copies).any(axis=1)
    genotypes, genotype = np.unique(np.rint(copies[known]), axis=0, return_inverse=True)
    people = np.bincount(genotype, np.isin(np.flatnonzero(known), matched), minlength=len(genotypes))
    haplotypes = np.array(list(product([1, 0], repeat=copies.shape[1])))  # the first is the one that is wanted
    fits = (genotypes[:, None, None] == haplotypes[:, None] + haplotypes).all(axis=-1)
    frequency = np.full(len(haplotypes), 1 / len(haplotypes))
    # A pair (h, k) that fits a genotype has a chance ∝ f_h f_k, and holds h twice over both orders:
    #     expected copies of h = 2 Σ_k pairs[h, k] / Σ pairs,    with pairs (genotypes, haplotypes, haplotypes)
    for _ in range(10_000):
        pairs = fits * np.outer(frequency, frequency)
        expected = 2 * pairs.sum(axis=2) / pairs.sum(axis=(1, 2))[:, None]
        last = frequency
        frequency = people @ expected / max(2 * people.sum(), 1) + 1e-12
        if np.abs(frequency - last).max() < 1e-9:
            break
    found = np.full(len(copies), np.nan)
    found[known] = expected[genotype, 0].round(4)
    return found


def hardy_weinberg_p(none: int, one: int, two: int) -> float:
    """The exact test: the chance, given the alleles, of a number of heterozygotes no likelier than that seen.

    >>> round(hardy_weinberg_p(83, 13, 4), 4)
    0.0103
    """
    rare = one + 2 * min(none, two)
    heterozygous = np.arange(rare % 2, rare + 1, 2)
    homozygous = (rare - heterozygous) // 2
    common = none + one + two - heterozygous - homozygous
    chance = softmax(heterozygous * np.log(2) - gammaln(np.array([heterozygous, homozygous, common]) + 1).sum(axis=0))
    return float(min(chance[chance <= chance[one // 2] * (1 + 1e-9)].sum(), 1))


def check(name: str, variant: CountedSnp, reading: Reading | None, copies: Floats) -> dict[str, object]:
    """A row of `COLUMNS` for the `copies` of the risk allele, or without a `reading` of the counted one."""
    called = copies[~np.isnan(copies)]
    hard = np.rint(called[np.abs(called - np.rint(called)) <= _HARD_CALL]).astype(int)
    frequency = called.mean() / 2 if len(called) else np.nan
    expected = (reading and reading.expected_frequency) or np.nan
    # Imputed dosages that are far from whole numbers leave a biased sample of calls.
    whole = len(hard) and len(hard) >= _LEAST_CALL_RATE * len(called)
    hwe_p = hardy_weinberg_p(*np.bincount(hard, minlength=3)) if whole else np.nan
    error = np.sqrt(expected * (1 - expected) / max(2 * len(called), 1))
    concerns = {
        "call_rate": len(called) < _LEAST_CALL_RATE * len(copies),
        "hardy_weinberg": hwe_p < _LEAST_HWE_P,
        "frequency": abs(frequency - expected) > max(_FREQUENCY_OFF, 3 * error),
        "strand": reading is not None and reading.strand == "assumed",
    }
    return {
        "term": name,
        "snp": variant.snp,
        "risk_allele": reading and reading.risk_allele,
        "counted_allele": variant.counted,
        "strand": reading and reading.strand,
        "patients": len(copies),
        "called": len(called),
        "call_rate": len(called) / len(copies),
        "frequency": frequency,
        "expected_frequency": expected,
        "hwe_p": hwe_p,
        "concern": ";".join(concern for concern, holds in concerns.items() if holds) or "none",
    }
