"""Every row at a term's block as an effect per copy of that term, with the facts that selection asks about."""

import math
import re
from collections.abc import Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from netgain.analyses.evidence.contrasts import Contrast, Unmapped, is_palindromic
from netgain.analyses.evidence.genome import Genome
from netgain.analyses.evidence.haplotypes import Haplotypes
from netgain.analyses.evidence.implied import ImpliedEffect
from netgain.analyses.evidence.observed import Observation, observe
from netgain.analyses.evidence.options import EvidenceSettings, SelectionRules
from netgain.analyses.evidence.records import Association, Study
from netgain.analyses.evidence.sources import Sources
from netgain.errors import InputError

_UNGRADED = "D"


class RowEffect(NamedTuple):
    """A row's effect per copy of a term. `strand_grade` is None where the SNP's letters show the strand."""

    row: Association
    seen: Observation
    beta: float
    se_beta: float
    population: str
    genotype_source: str
    whole_cohort: bool
    other_ancestry: bool
    strand_grade: str | None


def _mentions(text: str, phrases: Sequence[str]) -> bool:
    plain = " ".join(text.split()).casefold()  # text pasted from a paper has line breaks and no-break spaces
    return any(phrase.casefold() in plain for phrase in phrases)


def genotype_source(row: Association, study: Study, donor_words: Sequence[str], recipient_words: Sequence[str]) -> str:
    """Whose genotype the row analyses: by its own cell, its subgroup's wording, or its study."""
    if row.genotype_source:
        return row.genotype_source
    for source, words in (("donor", donor_words), ("recipient", recipient_words)):
        if _mentions(row.subgroup, words):
            return source
    return study.genotype_source if study.genotype_source in ("recipient", "donor") else "unstated"


def is_whole_cohort(row: Association, phrases: Sequence[str]) -> bool:
    return _mentions(row.subgroup, phrases) if row.whole_cohort is None else row.whole_cohort


def is_other_ancestry(ancestry: str, words: Sequence[str]) -> bool:
    """Whether the leading description has one of these whole words, so that Caucasian is not Asian."""
    leading = re.split(r"[(;,:]", ancestry)[0]
    return any(re.search(rf"(?<!\w){re.escape(word)}(?!\w)", leading, re.IGNORECASE) for word in words)


class TermMapper:
    """Maps rows to one term. Scenarios share most rows, so each is mapped once for each way of mapping it.

    `held` gives the fixed log odds ratio of each term that this one holds.
    """

    def __init__(
        self, term: str, held: Mapping[str, float], genome: Genome, sources: Sources, settings: EvidenceSettings
    ) -> None:
        self._term = term
        self._held = held
        self._genome = genome
        self._settings = settings
        self._studies = sources.studies
        strand = sources.tables["strand"]
        self._grades = {(study, snp): grade for study, snp, grade in strand[["study_id", "rsid", "grade"]].to_numpy()}
        self._known: dict[tuple[str, bool], dict[Association, RowEffect]] = {}
        self._implied = cache(self._implied_effect)
        self._other_ancestry = cache(lambda text: is_other_ancestry(text, settings.other_ancestry_words))

    def __call__(self, rows: Sequence[Association], rules: SelectionRules) -> list[RowEffect]:
        """The effects of rows whose SNPs are in the term's block."""
        known = self._known.setdefault((rules.counts_model, rules.own_population), {})
        effects = [known.get(row) for row in rows]
        fresh = [row for row, effect in zip(rows, effects, strict=True) if effect is None]
        tables = [
            self._genome.table(self._term, self._studies[row.study_id].population if rules.own_population else "")
            for row in fresh
        ]
        for row, table, seen in zip(fresh, tables, observe(fresh, tables, rules.counts_model), strict=True):
            known[row] = self._effect(row, table, seen)
        return [effect or known[row] for row, effect in zip(rows, effects, strict=True)]

    def _implied_effect(self, table: Haplotypes, snp: str, allele: str, contrast: Contrast) -> ImpliedEffect:
        terms = self._genome.terms
        offsets = np.zeros(len(table.frequency))
        for name, effect in self._held.items():
            offsets += effect * table.having(terms[name].risk)
        in_class = table.having(terms[self._term].risk)
        return ImpliedEffect(contrast, table.frequency, in_class, table.having({snp: allele}), offsets)

    def _effect(self, row: Association, table: Haplotypes, seen: Observation) -> RowEffect:
        beta = se_beta = math.nan
        if seen.contrast and seen.status == "ok":
            if table.source == "unknown" and len(seen.contrast.numerator + seen.contrast.reference) > 2:
                raise InputError(
                    f"evidence.terms.{self._term}: {row.row_id} pools two genotypes, so its effect per copy depends "
                    f"on how common the risk allele of {row.rsid} is. Add that to the term, as in `frequency: 0.3`."
                )
            try:
                beta, slope = self._implied(table, row.rsid, seen.effect, seen.contrast).solve(seen.y)
                se_beta = seen.se / abs(slope)
            except Unmapped as failure:
                seen.status = str(failure)
        study = self._studies[row.study_id]
        return RowEffect(
            row,
            seen,
            beta,
            se_beta,
            table.population,
            genotype_source(row, study, self._settings.donor_words, self._settings.recipient_words),
            is_whole_cohort(row, self._settings.whole_cohort_phrases),
            self._other_ancestry(study.ancestry),
            self._grades.get((row.study_id, row.rsid), _UNGRADED) if is_palindromic(table.loci[row.rsid]) else None,
        )
