"""Checks of the transcribed numbers against each other. They are reported and never change a result."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd

from netgain.analyses.evidence.contrasts import Unmapped, Unread, forward, names_reference, read_contrast
from netgain.analyses.evidence.mapping import RowEffect
from netgain.analyses.evidence.observed import collapse, log_odds_ratio
from netgain.analyses.evidence.records import GENOTYPE_COUNTS, Association, AuditEntry, Study
from netgain.analyses.evidence.sources import GROUP_COUNTS

_DECISIVE = 0.2


def direction_checks(
    printed: pd.DataFrame, rows: Sequence[Association], loci: Mapping[str, tuple[str, str]]
) -> pd.DataFrame:
    """Is each printed odds ratio nearer to the crude one of its counts than to that one's reciprocal?

    A crude odds ratio close to 1 cannot tell, and is not `decisive`.
    """
    listed = [(name, value, cells) for name, value, *cells in printed[["check_id", "printed_or", *GROUP_COUNTS]].values]
    lines = []
    for name, value, cells in [*listed, *_estimates_with_counts(rows, loci)]:
        crude = log_odds_ratio(cells)[0]
        lines.append((name, value, math.exp(crude), math.log(value) * crude > 0, abs(crude) > _DECISIVE))
    return pd.DataFrame(lines, columns=["check_id", "printed_or", "crude_or", "agrees", "decisive"])


def _estimates_with_counts(
    rows: Sequence[Association], loci: Mapping[str, tuple[str, str]]
) -> Iterator[tuple[str, float, list[int]]]:
    for row in rows:
        counts = row.counts(*GENOTYPE_COUNTS)
        if not (counts and row.kind == "estimate" and row.estimate and row.estimate > 0):
            continue
        effect = forward(row.effect_allele, row.strand)
        locus = loci.get(row.rsid, (effect, forward(row.other_allele, row.strand)))
        if effect in locus:
            try:
                contrast, _ = read_contrast(row.comparison, row.model, effect, locus[locus[0] == effect], row.strand)
            except (Unmapped, Unread):
                continue
            yield row.row_id, row.estimate, collapse(counts, contrast)


def hardy_weinberg_checks(rows: Sequence[Association]) -> pd.DataFrame:
    """Does a table's homozygote group have the size of the minor allele's, or of the major allele's?"""
    lines = []
    for row in rows:
        cells = row.counts("cases_2", "controls_2", "cases_rest", "controls_rest")
        if row.kind == "counts_2x2" and row.reported_maf and cells and any(cells):
            share = sum(cells[:2]) / sum(cells)
            expected = (row.reported_maf**2, (1 - row.reported_maf) ** 2)
            scores = [(share - t) / math.sqrt(t * (1 - t) / sum(cells)) for t in expected]
            lines.append((row.row_id, share, *expected, *scores))
    return pd.DataFrame(lines, columns=["row_id", "observed", "expected_minor", "expected_major", "z_minor", "z_major"])


def strand_checks(strand: pd.DataFrame) -> pd.DataFrame:
    """Adds the log10 binomial likelihood ratio of the forward to the reverse reading of a study's allele counts."""
    labelled, total, frequency = strand[["n_labelled", "n_alleles", "forward_frequency"]].to_numpy(dtype=float).T
    return strand.assign(log10_lr=(2 * labelled - total) * np.log10(frequency / (1 - frequency)))


def linkage_shares(counts: pd.DataFrame) -> pd.DataFrame:
    """Adds each allele's share of its SNP within a population and haplotype."""
    count = counts["count"].astype(float)
    groups = [counts[name].map(str.casefold) for name in ("block", "population", "haplotype", "rsid")]
    return counts.assign(share=count / count.groupby(groups).transform("sum"))


def unchecked_directions(effects: Iterable[RowEffect], studies: Mapping[str, Study]) -> list[AuditEntry]:
    """Studies whose direction rests on the order of the words in a comparison, and was not checked in the paper."""
    unmarked = {e.row.study_id for e in effects if e.seen.how == "text" and not names_reference(e.row.comparison)}
    reason = "a comparison marks no reference group, so the first group named is taken as the numerator"
    return [
        AuditEntry("studies", study, "direction_unchecked", "direction_check", reason=reason)
        for study in sorted(unmarked)
        if studies[study].direction_check in ("", "not_checked")
    ]
