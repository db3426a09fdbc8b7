"""The evidence section's settings beyond the schema."""

from collections.abc import Iterator, Mapping
from graphlib import CycleError
from pathlib import Path
from typing import Any

from netgain.analyses.evidence.options import PRIMARY, holding_order, snp_name
from netgain.config.load import Config
from netgain.config.schema import DataFile
from netgain.errors import nearest

MAX_DRAWS = 5_000_000
_FILES = ("studies", "haplotypes", "allele_frequencies", "corrections", "strand", "printed_checks", "linkage", "prisma")
_USUAL_NAMES = {"haplotypes": "haplotype_counts.csv", "allele_frequencies": "allele_frequencies.csv"}


def resolve(config: Config) -> Iterator[str]:
    evidence = config["evidence"]
    _locate_files(evidence)
    for group in ("terms", "scenarios"):
        evidence[group] = {name: value for name, value in evidence[group].items() if value is not None}
    for term in evidence["terms"].values():
        term["risk"] = {snp_name(snp): allele.strip().upper() for snp, allele in term["risk"].items()}
        term["snps"] = [snp_name(snp) for snp in term["snps"] or term["risk"]]
    for scenario in evidence["scenarios"].values():
        scenario["terms"] = scenario["terms"] or list(evidence["terms"])
        scenario["snps"] = {term: [snp_name(snp) for snp in snps] for term, snps in scenario["snps"].items()}
    if not evidence["terms"]:
        yield "evidence.terms has no term. Add one, such as `IL10: {risk: {rs1800896: C}}`."
    yield from _term_problems(evidence)
    yield from _scenario_problems(evidence)


def _locate_files(evidence: dict[str, Any]) -> None:
    folder = Path(evidence["directory"])
    options = {"encoding_key": "evidence.encoding"} | (
        {"encoding": evidence["encoding"]} if evidence["encoding"] else {}
    )

    def file(name: str, key: str) -> DataFile:
        return DataFile((folder / name).as_posix(), f"evidence.{key}", options)

    for key, usual in _USUAL_NAMES.items():
        if evidence[key] == "auto":
            evidence[key] = usual if (folder / usual).is_file() else None
    evidence |= {key: file(evidence[key], key) for key in _FILES if evidence[key]}
    evidence["rows"] = [file(name, f"rows[{i}]") for i, name in enumerate(evidence["rows"])]


def _term_problems(evidence: Mapping[str, Any]) -> Iterator[str]:
    terms = evidence["terms"]
    blocks = {term["block"] for term in terms.values()}
    pooled = evidence["scenarios"].get(PRIMARY, {}).get("terms", terms)
    for name, term in terms.items():
        key = f"evidence.terms.{name}"
        if term["block"] is None and len({*term["risk"], *term["snps"]}) > 1:
            yield f"{key} names several SNPs. Give it a `block` of evidence.haplotypes, which says how they are linked."
        if term["block"] is None and name in blocks:
            yield f"{key} has no block, but has the name of another term's. Give it that block, or rename it."
        if term["block"] and not evidence["haplotypes"]:
            yield f"{key}.block needs evidence.haplotypes. Give that file, or leave the block out for a single SNP."
        if term["block"] and term["frequency"] is not None:
            yield f"{key}.frequency is for a term without a block; a block has its own frequencies. Remove one."
        for held in term["holding"]:
            if held not in terms:
                yield f"{key}.holding names {held!r}, which is not a term.{nearest(held, terms)}"
            elif term["block"] is None or terms[held]["block"] != term["block"]:
                yield f"{key}.holding names {held}, which is not in the same block. Remove it."
            elif held not in pooled:
                yield f"{key}.holding names {held}, which evidence.scenarios.primary.terms leaves out. Add it there."
    try:
        holding_order({name: term["holding"] for name, term in terms.items()})
    except CycleError as cycle:
        yield f"evidence.terms: `holding` goes round in a cycle ({' > '.join(cycle.args[1])}). Remove one link."


def _scenario_problems(evidence: Mapping[str, Any]) -> Iterator[str]:
    terms = evidence["terms"]
    scenarios = evidence["scenarios"]
    if PRIMARY not in scenarios:
        yield "evidence.scenarios has no `primary`. Add `primary: {draws: true}`."
    for name, scenario in scenarios.items():
        for key in ("terms", "snps"):
            for term in scenario[key]:
                if term not in terms:
                    yield f"evidence.scenarios.{name}.{key} names {term!r}, which is not a term.{nearest(term, terms)}"
    for number, pair in enumerate(evidence["differences"]):
        key = f"evidence.differences[{number}]"
        for side in ("scenario", "minus"):
            if pair[side] not in scenarios:
                yield f"{key}.{side} is {pair[side]!r}, which is not a scenario.{nearest(pair[side], scenarios)}"
            elif pair["term"] not in scenarios[pair[side]]["terms"]:
                yield f"{key}.term is {pair['term']!r}, which is not a term of the scenario {pair[side]}."
    draws = evidence["n_draws"] * sum(len(scenario["terms"]) for scenario in scenarios.values() if scenario["draws"])
    if draws > MAX_DRAWS:
        yield (
            f"evidence.n_draws makes {draws:,} draws over all terms and scenarios; the limit is {MAX_DRAWS:,}. "
            "Lower it, or set `draws: false` in some scenarios."
        )
