"""One effect per study, by fixed rules, with the reason for every row that is left out."""

import math
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from netgain.analyses.evidence.mapping import RowEffect
from netgain.analyses.evidence.options import SelectionRules

_MODEL_RANK = {"allelic": 1, "dominant": 2, "carrier": 2, "recessive": 3}


class Combined(NamedTuple):
    """An inverse-variance mean, with Cochran's Q."""

    beta: float
    se: float
    q: float


class StudyEffect(NamedTuple):
    """`measure` is HR if any of its rows is a hazard ratio or a risk ratio, else OR."""

    study_id: str
    rsid: str
    row_ids: str
    beta: float
    se_beta: float
    n_cohorts: int
    q: float
    measure: str


class Selection(NamedTuple):
    """The studies in the order of their ids, and each row's reason, which is "" for a row that was taken."""

    studies: list[StudyEffect]
    reasons: list[str]
    fallback: bool = False


def inverse_variance(effects: Sequence[RowEffect] | Sequence[StudyEffect]) -> Combined:
    """The fixed-effect mean; NaN without effects, and Q only for two or more."""
    if not effects:
        return Combined(math.nan, math.nan, math.nan)
    pairs = [(effect.se_beta**-2, effect.beta) for effect in effects]
    total = sum(weight for weight, _ in pairs)
    mean = sum(weight * beta for weight, beta in pairs) / total
    q = sum(weight * (beta - mean) ** 2 for weight, beta in pairs) if len(pairs) > 1 else math.nan
    return Combined(mean, total**-0.5, q)


def select(effects: Sequence[RowEffect], rules: SelectionRules) -> Selection:
    """Choose under a scenario's rules, and again with hazard ratios if too few studies give odds ratios."""
    chosen = _select(effects, rules)
    if not rules.hazard_ratios and len(chosen.studies) < rules.min_or_studies:
        return _select(effects, replace(rules, hazard_ratios=True))._replace(fallback=True)
    return chosen


def _select(effects: Sequence[RowEffect], rules: SelectionRules) -> Selection:
    admitted = set(rules.only_studies or (effect.row.study_id for effect in effects))
    admitted -= set(rules.exclude_studies)
    reasons = [_barred(effect, rules, admitted) for effect in effects]
    eligible = defaultdict(list)
    for index, effect in enumerate(effects):
        if not reasons[index]:
            eligible[effect.row.study_id].append(index)
    studies = []
    for study, indices in sorted(eligible.items()):
        snp = min((effects[i].row.rsid for i in indices), key=rules.snps.index)
        for i in indices:
            reasons[i] = "outranked" if effects[i].row.rsid == snp else "later_snp"
        best = _best_of_each_cohort({i: effects[i] for i in indices if effects[i].row.rsid == snp})
        for i in best:
            reasons[i] = ""
        taken = [effects[i] for i in best]
        beta, se, q = inverse_variance(taken)
        row_ids = ";".join(effect.row.row_id for effect in taken)
        measure = "HR" if any(effect.row.is_hazard_ratio for effect in taken) else "OR"
        studies.append(StudyEffect(study, snp, row_ids, beta, se, len(taken), q, measure))
    return Selection(studies, reasons)


def _barred(effect: RowEffect, rules: SelectionRules, admitted: set[str]) -> str:
    """The first rule that the row breaks, or ""."""
    if effect.seen.status != "ok":
        return "unmapped"
    if effect.row.rsid not in rules.snps:
        return "other_snp"
    if not effect.whole_cohort:
        return "subgroup"
    if effect.genotype_source not in rules.genotype:
        return "genotype_source"
    if effect.row.is_hazard_ratio and not rules.hazard_ratios:
        return "hazard_ratio"
    if effect.other_ancestry and not rules.other_ancestries:
        return "ancestry"
    if effect.strand_grade and effect.strand_grade not in rules.strand_grades:
        return "strand_grade"
    return "" if effect.row.study_id in admitted else "excluded_study"


def _best_of_each_cohort(effects: Mapping[int, RowEffect]) -> list[int]:
    def rank(index: int) -> tuple[bool, int, bool, int]:
        row = effects[index].row
        detail = 0 if row.kind == "counts_2x3" else _MODEL_RANK.get(row.model, 4)
        return row.is_hazard_ratio, detail, not row.primary, index

    if combined := [index for index, effect in effects.items() if effect.row.combined]:
        return [min(combined, key=rank)]
    cohorts = defaultdict(list)
    for index, effect in effects.items():
        cohorts[effect.row.cohort.casefold()].append(index)
    return sorted(min(indices, key=rank) for indices in cohorts.values())
