"""What the config alone shows to be wrong with the markers' correlations."""

from collections.abc import Iterator

from netgain.analyses.layer.plan import CLINICAL_LOGIT
from netgain.analyses.layer.settings_scenarios import unknown
from netgain.config.load import Config


def dependence_problems(config: Config) -> Iterator[str]:
    layer = config["layer"]
    on_cohort = config["cohort"] and not all(population["table"] for population in layer["populations"].values())
    predictors = list(config["cohort"]["predictors"]) if on_cohort else []
    for name, term in layer["terms"].items():
        key = f"layer.terms.{name}"
        yield from _kind_problems(key, term)
        yield from _partner_problems(name, layer["terms"], predictors)
        if on_cohort:
            others = [other for other in term["correlation"] if other not in term["partners"]]
            known = [*predictors, CLINICAL_LOGIT]
            yield from unknown(f"{key}.correlation", others, [*known, *layer["terms"]], "a predictor or a term")
            yield from unknown(f"{key}.odds_ratio_with", term["odds_ratio_with"], known, "in cohort.predictors")


def _kind_problems(key: str, term: Config) -> Iterator[str]:
    if (term["snp"] or term["other_allele"]) and not term["risk_allele"]:
        yield f"{key} needs risk_allele, the allele that its effect and frequency are for."
    if term["risk_allele"] and (term["normal"] or term["prevalence"]):
        yield f"{key}.risk_allele is for a SNP, whose effect is per copy. Give its frequency, or remove the allele."
    if term["risk_allele"] and term["risk_allele"].upper() == (term["other_allele"] or "").upper():
        yield f"{key}.other_allele is the risk allele too. Give the SNP's second allele."
    if term["normal"] and term["odds_ratio_with"]:
        yield f"{key}.odds_ratio_with is for a yes/no marker or a SNP. For a normal one, give correlation or explained."
    if not (term["normal"] or term["like"]) and (term["explained"] is not None or term["correlation"]):
        part = "correlation" if term["correlation"] else "explained"
        yield f"{key}.{part} is for a normal marker. For a yes/no marker or a SNP, give odds_ratio_with."


def _partner_problems(name: str, terms: Config, predictors: list[str]) -> Iterator[str]:
    key = f"layer.terms.{name}.correlation"
    for other in terms[name]["partners"]:
        given = terms[name]["correlation"][other]
        if other == name:
            yield f"{key} names the marker itself. Remove that entry."
        elif other in predictors:
            yield f"{key} names {other!r}, which is both a term and a clinical predictor. Rename the term."
        elif not terms[other]["normal"]:
            yield f"{key} names {other!r}, which is not a normal marker. Only those can be correlated with each other."
        elif terms[other]["correlation"].get(name, given) != given and name < other:
            yield f"{key}.{other} differs from layer.terms.{other}.correlation.{name}. Keep one of them."
