"""The published evidence in the report."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd

from netgain.analyses.evidence.options import PRIMARY, PoolingPrior
from netgain.analyses.evidence.synthesis import WARNED
from netgain.errors import listing
from netgain.labels import capital, has_label, label
from netgain.report.answers import Answer
from netgain.report.parts import Listing, Picture, ReportSettings, Results, Section, percent, relabel

_TABLES = ("pooled", "terms", "selection", "row_effects", "study_effects", "audit", "direction_checks", "differences")
_IDS = ("term", "scenario", "minus", "block", "haplotypes", "row_id", "check_id", "id")
_TEXT = (*_IDS, "old", "new", "flags", "reason")
_MOST_NAMED = 7
_FEW_STUDIES = 3
_FATES = {
    "": "Used",
    "outranked": "The same cohort has a more informative row",
    "later_snp": "The study also reports a preferred SNP",
    "other_snp": "At a SNP that the term does not use",
    "subgroup": "Not the whole cohort",
    "genotype_source": "Another person's genotype, or not stated",
    "hazard_ratio": "A hazard ratio or risk ratio",
    "ancestry": "Another ancestry",
    "strand_grade": "The strand is in doubt",
    "excluded_study": "The study is excluded",
}
_RESCALED = {
    "ipf": " Haplotype frequencies were moved to the population's allele frequencies by iterative proportional "
    "fitting (Deming and Stephan 1940).",
    "dprime": " Two-SNP haplotype frequencies were moved to the population's allele frequencies, keeping D′.",
    "controls": " Allele frequencies that were not given were taken from the studies' controls.",
}
_REFERENCES = {
    "Röver": "Röver C. J Stat Softw 2020;93(6):1-51.",
    "Deming": "Deming WE, Stephan FF. Ann Math Stat 1940;11:427-444.",
}


@dataclass(frozen=True)
class EvidenceReportSettings(ReportSettings):
    """Keys of `evidence`. The `cautions` are the user's own, and are shown as they are."""

    interval: float
    prior: PoolingPrior
    cautions: Sequence[str]


SETTINGS = EvidenceReportSettings


def section(results: Results[EvidenceReportSettings]) -> Section:
    tables = {name: results.table(name, text=_TEXT) for name in _TABLES}
    settings = results.settings
    level = percent(settings.interval)
    primary = tables["pooled"][tables["pooled"]["scenario"] == PRIMARY].merge(tables["terms"], on="term")
    selection = tables["selection"][tables["selection"]["scenario"] == PRIMARY]
    rows = selection.merge(tables["row_effects"], on=["term", "row_id"]).fillna({"reason": "", "flags": ""})
    answer = _answer(primary, tables["pooled"], level)
    methods = _methods(settings, primary, tables["study_effects"], level)
    return Section(
        title="Published evidence",
        verdict=str(answer),
        answers={"What do published studies say about the markers?": answer},
        exhibits=list(_exhibits(results, tables, primary, rows, level)),
        cautions=[*settings.cautions, *_cautions(primary, rows, tables)],
        alarms=list(_alarms(primary, rows, tables)),
        methods=methods,
        references=[reference for author, reference in _REFERENCES.items() if author in methods],
    )


def _source(name: str) -> str:
    """The id of a study or of one of its rows, as a reader would cite it.

    Examples
    --------
    >>> _source("tang_2011"), _source("tang_2011_03")
    ('Tang 2011', 'Tang 2011 (row 03)')
    """
    parts = re.fullmatch(r"(?P<study>.+_\d{4}[a-z]?)(?:_(?P<row>\d+))?", name)
    if not parts:
        return label(name)
    study = label(parts["study"])
    words = study if has_label(parts["study"]) else " ".join(map(capital, study.split()))
    return f"{words} (row {parts['row']})" if parts["row"] else words


def _side(pooled: pd.DataFrame) -> pd.Series:
    """+1 where the interval lies above no effect, -1 where below, else 0."""
    return (pooled["mu_lower"] > 0).astype(int) - (pooled["mu_upper"] < 0).astype(int)


def _answer(primary: pd.DataFrame, pooled: pd.DataFrame, level: str) -> Answer:
    found = primary[primary["k"] > 0]
    if found.empty:
        return Answer("No study is eligible, so there is no pooled effect.")
    leads = {1: "point to a higher risk with {}", -1: "point to a lower risk with {}", 0: "leave the effect of {} open"}
    parts = {lead: part for side, lead in leads.items() if len(part := found[_side(found) == side])}
    readings = [lead.format(listing(map(label, part["term"]), _MOST_NAMED)) for lead, part in parts.items()]
    estimates = (
        f"{label(term['term'])} {term['or']:.2f} ({term['or_lower']:.2f} to {term['or_upper']:.2f}; "
        f"{term['k']} stud{'y' if term['k'] == 1 else 'ies'})"
        for part in parts.values()
        for term in part.to_dict("records")
    )
    numbers = f"Pooled odds ratios per copy, with {level} credible intervals: {listing(estimates, _MOST_NAMED)}."
    return Answer(f"The studies {', and '.join(readings)}.", f"{numbers} {_robustness(pooled)}".strip())


def _robustness(pooled: pd.DataFrame) -> str:
    """Whether another scenario reads a term differently. One without a study of that term says nothing of it."""
    found = pooled[pooled["k"] > 0]
    found = found[found["term"].isin(found.loc[found["scenario"] == PRIMARY, "term"])]
    if (found["scenario"] == PRIMARY).all():
        return ""
    varying = _side(found).groupby(found["term"], sort=False).nunique() > 1
    if not varying.any():
        return "No other scenario changes those readings."
    terms = listing(map(label, varying.index[varying]), _MOST_NAMED)
    return f"The reading changes in at least one other scenario for {terms}."


def _pooled_listing(pooled: pd.DataFrame, **first: str) -> pd.DataFrame:
    return relabel(
        pooled,
        **first,
        k="Studies",
        **{"or": "Odds ratio per copy"},
        or_lower="Lower",
        or_upper="Upper",
        tau="Between-study SD",
        p_below_zero="Probability of protection",
    )


def _exhibits(
    results: Results, tables: Mapping[str, pd.DataFrame], primary: pd.DataFrame, rows: pd.DataFrame, level: str
) -> Iterator[Picture | Listing]:
    yield results.picture(
        "forest",
        f"Pooled odds ratios per copy (diamonds) above their studies, with {level} limits. (HR) marks a hazard or "
        "risk ratio. A term whose studies would not fit shows its diamond alone.",
        key=True,
    )
    primary = primary.assign(haplotypes=primary["haplotypes"].str.replace(";", ", "))
    yield Listing(
        "pooled",
        _pooled_listing(primary, term="Term", haplotypes="Risk haplotypes", frequency="Frequency"),
        f"Posterior medians with {level} credible limits. The SD is that of log odds ratios.",
        key=True,
    )
    if len(tables["pooled"]) > len(primary):
        every = _pooled_listing(tables["pooled"], term="Term", scenario="Scenario")
        yield Listing("scenarios", every, "The same under each scenario's rules.")
    if len(tables["differences"]):
        headers = {"difference": "Difference", "se_difference": "SE", "z": "z", "p": "p"}
        shown = relabel(tables["differences"], term="Term", scenario="Scenario", minus="Minus", **headers)
        yield Listing("differences", shown, "Differences in mean log odds ratio between separate sets of studies.")
    if len(rows):
        fate = rows["reason"].map(_FATES).fillna("Cannot be mapped: " + rows["status"].str.replace("_", " "))
        counts = fate.value_counts().rename_axis("Fate").reset_index(name="Rows")
        yield Listing("rows", counts, "What became of the rows in the primary scenario, counted once for each term.")
    if len(tables["audit"]):
        headers = {"field": "Column", "old": "Was", "new": "Now", "reason": "Reason"}
        audit = tables["audit"].assign(id=tables["audit"]["id"].map(_source, na_action="ignore"))
        shown = relabel(audit, id="Row or study", action="Action", **headers)
        yield Listing(
            "audit", shown, "Corrections, rows set aside, and open questions.", verbatim=["Column", "Was", "Now"]
        )
    if results.has("prisma_flow.png"):
        yield results.picture("prisma_flow", "The flow of records through the review.")


def _cautions(primary: pd.DataFrame, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    used = rows[rows["selected"].astype(bool)]
    audit = tables["audit"]
    studies = tables["study_effects"]

    def flagged(flag: str) -> list[str]:
        return [_source(row) for row, flags in zip(used["row_id"], used["flags"], strict=True) if flag in flags]

    def audited(action: str) -> pd.Series:
        return audit["id"][audit["action"] == action].map(_source)

    thin = primary["term"][primary["k"].between(1, _FEW_STUDIES - 1)]
    hazards = studies["term"][(studies["scenario"] == PRIMARY) & (studies["measure"] == "HR")]
    unmapped = rows["row_id"][~rows["row_id"].isin(rows["row_id"][rows["status"] == "ok"])]
    findings: dict[str, pd.Series | list[str]] = {
        "No study is eligible for {}.": primary["term"][primary["k"] == 0],
        f"Fewer than {_FEW_STUDIES} studies inform {{}}, so the prior sets much of the interval.": thin,
        "Hazard ratios or risk ratios stand in for odds ratios in {}.": hazards,
        "The interval of {} is lopsided on the log scale, and may be misprinted.": flagged("asymmetric_interval"),
        "The homozygotes of {} are assumed to be those of the minor allele.": flagged("minor_allele_assumed"),
        "The direction of {} rests on word order and was not checked in the paper.": audited("direction_unchecked"),
        "Corrections that await a decision are not applied: {}.": audited("needs_decision"),
        "Rows that give no effect per copy are left out: {}.": unmapped.map(_source),
    }
    yield from (text.format(listing(dict.fromkeys(names))) for text, names in findings.items() if len(names))
    if primary["k"].any():
        yield (
            "Nothing here allows for selective publication, or for looking at several markers. Both make a published "
            "effect look surer and larger than it is."
        )
    yield from audit["reason"][audit["action"].isin(WARNED)]


def _alarms(primary: pd.DataFrame, rows: pd.DataFrame, tables: Mapping[str, pd.DataFrame]) -> Iterator[str]:
    if not primary["k"].any():
        yield "No published study is eligible. selection.csv gives the reason for each row."
    checks = tables["direction_checks"]
    used = rows["row_id"][rows["selected"].astype(bool)]
    contradicted = checks["decisive"].astype(bool) & ~checks["agrees"].astype(bool) & checks["check_id"].isin(used)
    if contradicted.any():
        yield (
            f"A pooled effect uses {listing(map(_source, checks['check_id'][contradicted]))}, whose genotype counts "
            "point the other way from the printed estimate. Check the reference group in the paper."
        )


def _methods(settings: EvidenceReportSettings, primary: pd.DataFrame, studies: pd.DataFrame, level: str) -> str:
    prior = settings.prior
    frequencies = "".join(text for source, text in _RESCALED.items() if (primary["source"] == source).any())
    hazards = " Hazard ratios and risk ratios, where admitted, were treated as odds ratios."
    hazards *= bool((studies["measure"] == "HR").any())
    return (
        "Each published genotype contrast was converted to a log odds ratio per copy of the risk haplotypes, assuming "
        f"Hardy-Weinberg proportions and a rare outcome, with a delta-method standard error.{frequencies} Fixed rules "
        f"chose one row per cohort, and a study's cohorts were combined by inverse variance.{hazards} Studies were "
        f"pooled in a normal random-effects model (Röver 2020) with a normal prior of SD {prior.mu_sd:g} on "
        f"the mean and a half-normal prior of scale {prior.tau_scale:g} on the between-study SD. Posterior "
        f"medians and central {level} credible intervals were computed by numerical integration."
    )
