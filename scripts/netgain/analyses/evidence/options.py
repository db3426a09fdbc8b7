"""The section's settings as the library takes them, and which rules apply to which term and scenario. No NumPy."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from graphlib import TopologicalSorter
from typing import Any

from netgain.core.typed import keys_of

PRIMARY = "primary"


@dataclass(frozen=True)
class SelectionRules:
    """The keys of `evidence.selection`; and for one analysis, its SNPs in order of preference and its studies."""

    genotype: Sequence[str]
    hazard_ratios: bool
    min_or_studies: int
    other_ancestries: bool
    own_population: bool
    strand_grades: Sequence[str]
    counts_model: str
    exclude_studies: Sequence[str]
    snps: Sequence[str] = ()
    only_studies: Sequence[str] | None = None


@dataclass(frozen=True, kw_only=True)
class Overrides:
    """The selection rules that a term or a scenario sets for itself; None for those that it does not."""

    genotype: Sequence[str] | None = None
    hazard_ratios: bool | None = None
    min_or_studies: int | None = None
    other_ancestries: bool | None = None
    own_population: bool | None = None
    strand_grades: Sequence[str] | None = None
    counts_model: str | None = None
    exclude_studies: Sequence[str] | None = None

    def over(self, rules: SelectionRules) -> SelectionRules:
        own = {key: getattr(self, key) for key in keys_of(Overrides)}
        return replace(rules, **{key: value for key, value in own.items() if value is not None})


@dataclass(frozen=True)
class ReviewTerm(Overrides):
    """An entry of `evidence.terms`. `risk` gives an allele for each SNP that defines it."""

    risk: Mapping[str, str]
    block: str | None
    snps: Sequence[str]
    frequency: float | None
    holding: Sequence[str]


@dataclass(frozen=True)
class ReviewScenario(Overrides):
    """An entry of `evidence.scenarios`. Each edit in `set` has a `where`, and new values by column."""

    terms: Sequence[str]
    snps: Mapping[str, Sequence[str]]
    only_studies: Sequence[str] | None
    set: Sequence[Mapping[str, Any]]
    draws: bool


@dataclass(frozen=True)
class ScenarioPair:
    """An entry of `evidence.differences`."""

    term: str
    scenario: str
    minus: str


@dataclass(frozen=True)
class PoolingPrior:
    """The SD of the pooled effect's normal prior, and the scale of tau's half-normal one."""

    mu_sd: float
    tau_scale: float


@dataclass(frozen=True)
class EvidenceSettings:
    """The keys of the config's `evidence`, with its files as paths."""

    studies: str
    rows: Sequence[str]
    corrections: str | None
    haplotypes: str | None
    allele_frequencies: str | None
    strand: str | None
    printed_checks: str | None
    linkage: str | None
    prisma: str | None
    population: str
    rescale: str
    donor_words: Sequence[str]
    recipient_words: Sequence[str]
    whole_cohort_phrases: Sequence[str]
    other_ancestry_words: Sequence[str]
    selection: SelectionRules
    terms: Mapping[str, ReviewTerm]
    scenarios: Mapping[str, ReviewScenario]
    differences: Sequence[ScenarioPair]
    prior: PoolingPrior
    interval: float
    n_draws: int

    def rules_for(self, term: str, scenario: str) -> SelectionRules:
        """The rules of one analysis: `selection`, overridden by the term and then by the scenario."""
        own = self.terms[term]
        variant = self.scenarios[scenario]
        rules = variant.over(own.over(self.selection))
        return replace(rules, snps=variant.snps.get(term, own.snps), only_studies=variant.only_studies)

    def study_lists(self) -> Iterator[tuple[str, Sequence[str]]]:
        """Every list of study ids, with its key."""
        yield "evidence.selection.exclude_studies", self.selection.exclude_studies
        for name, term in self.terms.items():
            yield f"evidence.terms.{name}.exclude_studies", term.exclude_studies or []
        for name, scenario in self.scenarios.items():
            yield f"evidence.scenarios.{name}.exclude_studies", scenario.exclude_studies or []
            yield f"evidence.scenarios.{name}.only_studies", scenario.only_studies or []


def snp_name(text: str) -> str:
    """An rs number in lower case, and any other name as it is."""
    return text.lower() if re.fullmatch(r"(?i)rs\d+", text) else text


def holding_order(holding: Mapping[str, Iterable[str]]) -> list[str]:
    """The terms, each after those that it is `holding`."""
    return list(TopologicalSorter(holding).static_order())
