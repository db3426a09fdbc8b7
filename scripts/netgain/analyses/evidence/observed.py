"""What a row reports: a log odds ratio, its standard error, and the genotypes that it compares."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.special import ndtri

from netgain.analyses.evidence.contrasts import (
    ALLELES,
    CARRIERS,
    HOMOZYGOTES,
    Contrast,
    Unmapped,
    Unread,
    forward,
    genotypes,
    read_contrast,
)
from netgain.analyses.evidence.haplotypes import Haplotypes
from netgain.analyses.evidence.records import GENOTYPE_COUNTS, Association
from netgain.core.arrays import Floats
from netgain.errors import InputError, listing
from netgain.regression.likelihood import binary_part
from netgain.regression.newton import maximise

_Z_95 = float(ndtri(0.975))
_LOPSIDED = 1.5
# Intercept and copies for the six genotype counts, signed by the outcome.
_TREND_DESIGN = np.array([[1.0, 2], [1, 1], [1, 0], [-1, -2], [-1, -1], [-1, 0]])


@dataclass
class Observation:
    """A row as far as it could be read; `status` names the first failure. `effect` is on the forward strand."""

    effect: str = ""
    contrast: Contrast | None = None
    y: float = math.nan
    se: float = math.nan
    how: str = ""
    status: str = "ok"
    flags: set[str] = field(default_factory=set)


def log_odds_ratio(cells: Sequence[float]) -> tuple[float, float]:
    """Woolf's estimate and standard error, after adding 0.5 to all four cells if one is zero.

    The cells are the cases and controls of one group, then those of its reference.
    """
    a, b, c, d = cells if all(cells) else [cell + 0.5 for cell in cells]
    return math.log(a * d / (b * c)), math.sqrt(1 / a + 1 / b + 1 / c + 1 / d)


def collapse(counts: Sequence[int], contrast: Contrast) -> list[int]:
    """Six genotype counts as the four cells of a contrast; an allelic one counts chromosomes."""
    by_copies = [counts[2::-1], counts[:2:-1]]
    if contrast.allelic:
        by_copies = [[2 * none + one, one + 2 * two] for none, one, two in by_copies]
    groups = (contrast.numerator, contrast.reference)
    return [sum(people[copies] for copies in group) for group in groups for people in by_copies]


def trend(counts: Floats) -> tuple[Floats, Floats]:
    """Logistic slopes on copies, and their Wald standard errors, for (tables, 6) counts that are not separated."""
    start = np.zeros((len(counts), 2))
    start[:, 0] = np.log(counts[:, :3].sum(axis=1) / counts[:, 3:].sum(axis=1))
    best = maximise(lambda theta, which: binary_part(theta, _TREND_DESIGN, counts[which]), start, tolerance=1e-14)
    information = binary_part(best.theta, _TREND_DESIGN, counts)[2]
    return np.where(best.converged, best.theta[:, 1], np.nan), np.sqrt(np.linalg.inv(information)[:, 1, 1])


def observe(rows: Sequence[Association], tables: Sequence[Haplotypes], counts_model: str) -> list[Observation]:
    """Read each row against its own haplotype table. `counts_model` is `carrier` or `trend`."""
    seen = [Observation() for _ in rows]
    unread = []
    for row, table, found in zip(rows, tables, seen, strict=True):
        try:
            other = _read_alleles(row, table.loci[row.rsid], found)
            if row.kind == "estimate":
                _read_estimate(row, other, found)
            elif row.kind == "counts_2x2":
                _read_homozygotes(row, table, found)
            else:
                _read_genotypes(row, counts_model, found)
        except Unmapped as failure:
            found.status = str(failure)
        except Unread:
            unread.append(row.row_id)
    if unread:
        raise InputError(
            f"evidence: the comparison of {listing(unread)} is not understood, or is not of this SNP's alleles on the "
            "row's strand. Write it like `CT+TT vs CC`, with the reference last, or empty it to let `model` decide."
        )
    if waiting := [i for i, found in enumerate(seen) if found.how == "trend"]:
        slopes, errors = trend(np.array([rows[i].counts(*GENOTYPE_COUNTS) for i in waiting], dtype=float))
        for i, slope, error in zip(waiting, slopes.tolist(), errors.tolist(), strict=True):
            if math.isnan(slope):
                seen[i].status = "no_trend"
            else:
                seen[i].y = slope
                seen[i].se = error
    return seen


def _read_alleles(row: Association, locus: tuple[str, str], found: Observation) -> str:
    """Note the forward effect allele, and return the other one."""
    if row.strand == "reverse":
        found.flags.add("strand_flipped")
    found.effect = forward(row.effect_allele, row.strand)
    if not found.effect:
        return ""
    if found.effect not in locus:
        raise Unmapped("allele_not_at_locus")
    other = locus[1 - locus.index(found.effect)]
    if forward(row.other_allele, row.strand) != other:
        found.flags.add("other_allele_replaced")
    return other


def _read_estimate(row: Association, other: str, found: Observation) -> None:
    lower = row.ci_lower or 0.0
    estimate = row.estimate or 0.0
    upper = row.ci_upper or 0.0
    if min(lower, estimate - lower, upper - estimate) <= 1e-9:
        raise Unmapped("bad_interval")
    found.y = math.log(estimate)
    arms = (found.y - math.log(lower), math.log(upper) - found.y)
    found.se = sum(arms) / (2 * _Z_95)
    if max(arms) > _LOPSIDED * min(arms):
        found.flags.add("asymmetric_interval")
    printed = forward(row.other_allele, row.strand)
    if set("".join(genotypes(row.comparison, row.strand))) == {found.effect, printed}:
        other = printed  # a paper that misprints the other allele does so in its genotypes too
    found.contrast, found.how = read_contrast(row.comparison, row.model, found.effect, other, row.strand)


def _read_cells(cells: Sequence[int], found: Observation) -> None:
    found.y, found.se = log_odds_ratio(cells)
    if not all(cells):
        found.flags.add("zero_cell")


def _read_homozygotes(row: Association, table: Haplotypes, found: Observation) -> None:
    if row.model != "recessive" and "homozyg" not in row.comparison.casefold():
        raise Unmapped("not_homozygote_table")
    cells = row.counts("cases_2", "controls_2", "cases_rest", "controls_rest")
    if not (cells and any(cells[::2]) and any(cells[1::2])):
        raise Unmapped("incomplete_counts")
    if not found.effect:
        found.effect = table.minor_allele(row.rsid)
        found.flags.add("minor_allele_assumed")
    _read_cells(cells, found)
    found.contrast = HOMOZYGOTES
    found.how = "homozygote"


def _read_genotypes(row: Association, counts_model: str, found: Observation) -> None:
    if not found.effect:
        raise Unmapped("no_effect_allele")
    counts = row.counts(*GENOTYPE_COUNTS)
    if not counts:
        raise Unmapped("incomplete_counts")
    cases, controls = ([i for i, count in enumerate(part) if count] for part in (counts[:3], counts[3:]))
    if not (cases and controls):
        raise Unmapped("no_trend")
    if counts_model == "carrier":
        _read_cells(collapse(counts, CARRIERS), found)
    elif min(cases) >= max(controls) or max(cases) <= min(controls):
        raise Unmapped("no_trend")
    found.contrast = CARRIERS if counts_model == "carrier" else ALLELES
    found.how = counts_model
