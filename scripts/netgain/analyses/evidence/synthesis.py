"""The whole review: map the rows, take one effect per study and pool, for every term and scenario."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import ndtr

from netgain.analyses.evidence import source_checks
from netgain.analyses.evidence.corrections import apply_edits
from netgain.analyses.evidence.genome import Genome
from netgain.analyses.evidence.mapping import RowEffect, TermMapper
from netgain.analyses.evidence.options import PRIMARY, EvidenceSettings, SelectionRules, holding_order
from netgain.analyses.evidence.pooling import SUMMARY, Posterior
from netgain.analyses.evidence.records import Association, AuditEntry
from netgain.analyses.evidence.selection import Selection, StudyEffect, inverse_variance, select
from netgain.analyses.evidence.sources import Sources, load_sources
from netgain.core.streams import stream
from netgain.errors import InputError, Problems, listing, nearest
from netgain.tables.table import Reader

MAX_DECISIONS = 1_000_000
WARNED = ("unused_column", "normalised", "not_rescaled")


@dataclass(frozen=True)
class Evidence:
    """The result tables by name, the four that the genetic layer takes, and what the user should be told."""

    tables: dict[str, pd.DataFrame]
    for_layer: dict[str, pd.DataFrame]
    warnings: list[str]


@dataclass(frozen=True)
class _Analysis:
    """One term in one scenario. Without studies there is no posterior, and the summary is NaN."""

    effects: list[RowEffect]
    selection: Selection
    posterior: Posterior | None
    summary: dict[str, float]


def synthesise(settings: EvidenceSettings, read: Reader, seed: int) -> Evidence:
    """Every table of the section.

    Parameters
    ----------
    settings
        The `evidence` section of a config.
    read
        Opens each file that they name.
    seed
        With the names of a term and a scenario, it fixes their draws.
    """
    sources = load_sources(settings, read)
    genome = Genome(settings, sources)
    rows = _scenario_rows(settings, sources, genome)
    analyses: dict[tuple[str, str], _Analysis] = {}
    primary: dict[str, list[RowEffect]] = {}
    for term in holding_order({name: own.holding for name, own in settings.terms.items()}):
        held = {name: _held_effect(term, name, analyses[name, PRIMARY]) for name in settings.terms[term].holding}
        mapper = TermMapper(term, held, genome, sources, settings)
        block = genome.block(term)
        primary[term] = mapper(rows[PRIMARY][block], settings.rules_for(term, PRIMARY))
        for name, scenario in settings.scenarios.items():
            if term in scenario.terms:
                rules = settings.rules_for(term, name)
                analyses[term, name] = _analyse(mapper(rows[name][block], rules), rules, settings)
    primary = {term: primary[term] for term in settings.terms}
    analyses = {(t, s): analyses[t, s] for t in primary for s in settings.scenarios if (t, s) in analyses}

    loci = {snp: alleles for term in primary for snp, alleles in genome.table(term).loci.items()}
    audit = [
        *sources.audit,
        *genome.audit,
        *(_without_snp(row) for row in sources.rows if row.rsid not in loci),
        *source_checks.unchecked_directions((e for effects in primary.values() for e in effects), sources.studies),
    ]
    tables = {
        "terms": genome.term_table(),
        "haplotypes": genome.haplotype_table(),
        "ld": genome.ld_table(),
        "row_effects": _row_effects(primary, audit),
        **_analysis_tables(analyses, sources),
        "draws": _draws(analyses, settings, seed),
        "differences": _differences(analyses, settings),
        "audit": pd.DataFrame(audit, columns=AuditEntry._fields),
        "direction_checks": source_checks.direction_checks(sources.tables["printed_checks"], sources.rows, loci),
        "hwe_checks": source_checks.hardy_weinberg_checks(sources.rows),
        "strand_checks": source_checks.strand_checks(sources.tables["strand"]),
        "linkage": source_checks.linkage_shares(sources.tables["linkage"]),
        "prisma": sources.tables["prisma"],
    }
    for_layer = {name: tables[name] for name in ("terms", "pooled", "draws")} | {"haplotypes": genome.tables_in_use()}
    return Evidence(tables, for_layer, [*(e.reason for e in audit if e.action in WARNED), *_empty_terms(analyses)])


def _scenario_rows(
    settings: EvidenceSettings, sources: Sources, genome: Genome
) -> dict[str, dict[str, list[Association]]]:
    """Each scenario's rows by block, once every study and SNP that the settings name is known to exist."""
    problems = Problems()
    rows = {}
    problems.lines += [
        f"{key} names {study!r}, which is not in the studies table.{nearest(study, sources.studies)}"
        for key, studies in settings.study_lists()
        for study in studies
        if study not in sources.studies
    ]
    for name, scenario in settings.scenarios.items():
        with problems.noted():
            for term, snps in scenario.snps.items():
                genome.check_snps(term, snps, f"evidence.scenarios.{name}.snps.{term}")
            rows[name] = genome.by_block(apply_edits(sources.rows, scenario.set, f"evidence.scenarios.{name}.set"))
    problems.raise_any()
    size = sum(len(rows[name][genome.block(term)]) for name, own in settings.scenarios.items() for term in own.terms)
    if size > MAX_DECISIONS:
        raise InputError(
            f"evidence.scenarios would judge {size:,} rows over all their terms; the limit is {MAX_DECISIONS:,}. "
            "Use fewer scenarios, or give each its `terms`."
        )
    return rows


def _held_effect(term: str, held: str, analysis: _Analysis) -> float:
    if analysis.posterior is None:
        raise InputError(
            f"evidence.terms.{term}.holding names {held}, which has no study in the primary scenario "
            f"({_why_empty(analysis)}). Remove it from `holding`, or admit a study."
        )
    return analysis.summary["mu"]


def _analyse(effects: list[RowEffect], rules: SelectionRules, settings: EvidenceSettings) -> _Analysis:
    chosen = select(effects, rules)
    if not chosen.studies:
        return _Analysis(effects, chosen, None, dict.fromkeys(SUMMARY, np.nan))
    posterior = Posterior([s.beta for s in chosen.studies], [s.se_beta for s in chosen.studies], **vars(settings.prior))
    return _Analysis(effects, chosen, posterior, posterior.summary(settings.interval))


def _why_empty(analysis: _Analysis) -> str:
    pairs = zip(analysis.effects, analysis.selection.reasons, strict=True)
    reasons = Counter(effect.seen.status if reason == "unmapped" else reason for effect, reason in pairs)
    counted = listing(f"{count} for {reason}" for reason, count in reasons.most_common())
    return f"rows left out: {counted}" if reasons else "no row is at its SNPs"


def _empty_terms(analyses: Mapping[tuple[str, str], _Analysis]) -> Iterator[str]:
    for (term, scenario), analysis in analyses.items():
        if scenario == PRIMARY and analysis.posterior is None:
            yield f"{term} has no study in the primary scenario ({_why_empty(analysis)})."


def _without_snp(row: Association) -> AuditEntry:
    reason = "its SNP is in no term's block" if row.rsid else "it names no SNP"
    return AuditEntry("rows", row.row_id, "no_snp", "rsid", row.rsid, reason=reason)


def _row_effects(primary: Mapping[str, list[RowEffect]], audit: list[AuditEntry]) -> pd.DataFrame:
    corrected = {entry.id for entry in audit if (entry.table, entry.action) == ("rows", "corrected")}
    lines = [
        {
            "term": term,
            **{name: getattr(row, name) for name in ("row_id", "study_id", "rsid", "subgroup")},
            "y": seen.y,
            "se": seen.se,
            "beta": beta,
            "se_beta": se_beta,
            "status": seen.status,
            "how": seen.how,
            "flags": ";".join(sorted(seen.flags)),
            "genotype_source": source,
            "whole_cohort": whole_cohort,
            "corrected": row.row_id in corrected,
            "population": population,
        }
        for term, effects in primary.items()
        for row, seen, beta, se_beta, population, source, whole_cohort, *_ in effects
    ]
    columns = "term row_id study_id rsid subgroup y se beta se_beta status how flags genotype_source whole_cohort"
    return pd.DataFrame(lines, columns=[*columns.split(), "corrected", "population"])


def _analysis_tables(analyses: Mapping[tuple[str, str], _Analysis], sources: Sources) -> dict[str, pd.DataFrame]:
    selection = []
    effects = []
    pooled = []
    for names, analysis in analyses.items():
        studies, reasons, fallback = analysis.selection
        selection += [(*names, e.row.row_id, not why, why) for e, why in zip(analysis.effects, reasons, strict=True)]
        effects += [(*names, *study, sources.studies[study.study_id].label) for study in studies]
        ids = ";".join(study.study_id for study in studies)
        pooled.append((*names, len(studies), ids, fallback, *analysis.summary.values()))
    return {
        "selection": pd.DataFrame(selection, columns=["term", "scenario", "row_id", "selected", "reason"]),
        "study_effects": pd.DataFrame(effects, columns=["term", "scenario", *StudyEffect._fields, "label"]),
        "pooled": pd.DataFrame(pooled, columns=["term", "scenario", "k", "studies", "fallback", *SUMMARY]),
    }


def _draws(analyses: Mapping[tuple[str, str], _Analysis], settings: EvidenceSettings, seed: int) -> pd.DataFrame:
    count = settings.n_draws
    drawn = {
        (term, scenario): analysis.posterior.draw(count, stream(seed, "evidence", term, scenario))
        for (term, scenario), analysis in analyses.items()
        if analysis.posterior and settings.scenarios[scenario].draws
    }
    term, scenario = np.array(list(drawn), dtype=object).reshape(-1, 2).repeat(count, axis=0).T
    mu, tau = np.hstack([np.empty((2, 0)), *drawn.values()])
    draw = np.tile(np.arange(1, count + 1), len(drawn))
    return pd.DataFrame({"term": term, "scenario": scenario, "draw": draw, "mu": mu, "tau": tau})


def _differences(analyses: Mapping[tuple[str, str], _Analysis], settings: EvidenceSettings) -> pd.DataFrame:
    lines = []
    for number, pair in enumerate(settings.differences):
        ours, theirs = (analyses[pair.term, side].selection.studies for side in (pair.scenario, pair.minus))
        if shared := sorted({study.study_id for study in ours} & {study.study_id for study in theirs}):
            raise InputError(
                f"evidence.differences[{number}]: {pair.scenario} and {pair.minus} both use {listing(shared)}, "
                "so their effects are not independent. Compare scenarios that have no study in common."
            )
        first = inverse_variance(ours)
        second = inverse_variance(theirs)
        difference = first.beta - second.beta
        se = np.hypot(first.se, second.se)
        test = (difference, se, difference / se, 2 * ndtr(-abs(difference / se)))
        lines.append((pair.term, pair.scenario, pair.minus, *first[:2], *second[:2], *test))
    numbers = ["beta", "se", "beta_minus", "se_minus", "difference", "se_difference", "z", "p"]
    return pd.DataFrame(lines, columns=["term", "scenario", "minus", *numbers])
