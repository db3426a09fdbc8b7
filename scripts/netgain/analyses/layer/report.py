"""What the markers would add, in the report."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import pandas as pd

from netgain import labels
from netgain.analyses.layer import report_found, report_power
from netgain.analyses.layer.columns import COLUMNS, TEXT
from netgain.analyses.layer.link import Link
from netgain.analyses.layer.options import ScenarioPlan
from netgain.analyses.layer.plan import predictors_named
from netgain.analyses.layer.report_answers import Headline
from netgain.analyses.layer.report_tables import short_tables
from netgain.analyses.layer.rows import TRUTHS, where
from netgain.core.frames import Tables
from netgain.core.mcid import Mcid
from netgain.core.typed import typed
from netgain.errors import listing
from netgain.labels import label
from netgain.report.mcid import definition, too_small_to_show
from netgain.report.parts import Listing, Picture, ReportSettings, Results, Section, percent
from netgain.report.references import DECISION_CURVES

_TITLE = "What the marker would add"
_NOISY = 0.03
_CAPTIONS = {
    "gain": "The gain, with its {level} range, against the gain that would matter (MCID). "
    "At most 12 variants and 3 thresholds are drawn.",
    "cases": "Cases found and {rows} flagged, in the first variant of the scenario “{scenario}”.",
    "power": "The chance that a study which measures the markers shows a gain, and that it settles whether the gain is "
    "enough, one way or the other.",
    "found": "The gain that was predicted, with its range over the uncertain effects, and the gain that was measured, "
    "with its confidence interval.",
    "curve": "Gain by threshold, with its {level} range. "
    "Exploratory: the gain that would matter steps as profiles cross the threshold.",
    "attribution": "Each term's part of the gain. The parts add up to the mean gain.",
    "modifiers": "Gain in the whole population when the effects differ between two strata (scenario “{scenario}”), "
    "and, if simulated, how often a study would detect that.",
    "schemes": "The two ways of recentring as the effects grow, in the first variant of the scenario “{scenario}”. "
    "Under `global`, part of the gain over the clinical score only mends that score's calibration.",
}
_REFERENCES = {
    "information": "Strong M, Oakley JE, Brennan A. Med Decis Making 2014;34:311-326.",
    "attribution": "Shapley LS. A value for n-person games. In: Contributions to the Theory of Games II. 1953:307-317.",
    "accuracy": "Pencina MJ, D'Agostino RB Sr, Steyerberg EW. Stat Med 2011;30:11-21.",
}


@dataclass(frozen=True)
class LayerReportSettings(ReportSettings):
    """Each scenario's plan, the scenario that each of the `figures` shows, and the analyses that measure a panel."""

    plans: Mapping[str, ScenarioPlan]
    figures: Mapping[str, str]
    links: Mapping[str, Link]


SETTINGS = LayerReportSettings


def section(results: Results[LayerReportSettings]) -> Section:
    tables = {name: results.table(name, text=TEXT) for name in COLUMNS if name not in ("curve", "flows")}
    if pd.isna(where(tables["gain"], level="all")["gain"].iloc[0]):
        return too_small_to_show(_TITLE, results)
    plans = results.settings.plans
    plan = next(iter(plans.values()))
    headline = Headline(tables, plan)
    level = percent(plan.interval)
    pictures = [
        results.picture(
            name,
            _CAPTIONS[name].format(level=level, scenario=label(scenario), rows=labels.rows("admissions")),
            key=name in ("gain", "power", "curve"),
        )
        for name, scenario in results.settings.figures.items()
    ]
    listings = [table for table in short_tables(tables, plan.name, level) if len(table.frame)]
    answers = headline.answers()
    power = where(tables["power"], panel=headline.first.panel, **headline.keys)
    if plan.power and len(power):
        answers[report_power.QUESTION] = report_power.answer(power, headline.first.truth, plan.power)
        listings.insert(1, report_power.listing(power, headline.first.truth))
    methods = list(_methods(tables, plans))
    cautions = list(_cautions(tables, headline, plan))
    if results.horizon:
        methods.append(f"The markers' effects were odds ratios for an event by {results.horizon}.")
        cautions.insert(
            0,
            f"A marker's effect is its odds ratio for an event by {results.horizon}, and not a hazard ratio. Simulated "
            "studies and power assume that nobody is censored before then.",
        )
    if links := results.settings.links:
        found = results.table("found", text=["analysis", "panel"])
        answers[report_found.QUESTION] = report_found.answer(found, links)
        pictures.insert(1, results.picture("found", _CAPTIONS["found"], key=True))
        listings[1:1] = [report_found.listing(found)] * bool(len(found))
        methods.append(report_found.METHODS)
        cautions[:0] = _circular(plans, links)
    exhibits: list[Picture | Listing] = [*pictures, *listings]
    return Section(
        title=_TITLE,
        verdict=str(headline.reaches()),
        answers=answers,
        exhibits=sorted(exhibits, key=lambda exhibit: not exhibit.key),
        cautions=cautions,
        alarms=list(_alarms(headline)),
        methods=" ".join(methods),
        references=[DECISION_CURVES, *(text for name, text in _REFERENCES.items() if len(tables[name]))],
    )


def _cautions(tables: Tables, headline: Headline, plan: ScenarioPlan) -> Iterator[str]:
    gain = tables["gain"]
    if independent := _independent(plan, headline.first.panel):
        yield (
            f"{listing(map(label, independent), 10)} {'is' if len(independent) == 1 else 'are'} taken as independent "
            "of the clinical predictors. A marker that is correlated with them usually adds less than is shown."
        )
    yield "The ceiling knows the true effects. It is a bound under the model, and not a score that anyone has."
    yield "The ranges are for the markers' effects. The clinical model's risks are taken as true."
    for effects, rows in where(tables["terms"], held_at_zero=True).groupby("effects", sort=False):
        terms = listing(map(label, rows["term"]), 10)
        yield f"Among the effects “{label(effects)}”, {terms} had no evidence and was held at zero."
    noise = where(gain, score="realised", comparator="clinical", level="all").query("null_gain > 1e-9")
    if len(noise):
        yield (
            f"In the population {listing(f'“{label(name)}”' for name in noise['population'].unique())} the clinical "
            "score is not calibrated, so some gain remains when the markers have no effect at all. "
            "Recalibrating would give that part without a test."
        )
    if headline.first.scheme == "global":
        yield "The headline uses the scheme `global`, which miscalibrates the clinical score and can overstate a gain."
    if failed := int(tables["interaction"]["failed_fits"].sum()):
        yield f"{failed:,} simulated interaction fits had no finite estimate, and count as not significant."


def _circular(plans: Mapping[str, ScenarioPlan], links: Mapping[str, Link]) -> Iterator[str]:
    for link in links.values():
        likes = (plans[link.scenario].terms[term].like for term in link.columns)
        if any(like and not like.data for like in likes):
            yield (
                f"The prediction for {label(link.analysis)} was learned from the same patients that it is set "
                "against, so agreement is no test of it, and pooled weights flatter the measured gain."
            )


def _independent(plan: ScenarioPlan, panel: str) -> list[str]:
    """The panel's terms that are not said to go with the predictors."""
    terms = {name: plan.terms[name] for name in plan.panels[panel]}
    return [
        name
        for name, term in terms.items()
        if term.explained is None and not term.like and not predictors_named({name: term})
    ]


def _alarms(headline: Headline) -> Iterator[str]:
    if any(row.p_meets_mcid_mcse > _NOISY for row in headline.realised):
        yield "The marker's chance of reaching the MCID rests on too few draws to be quoted. Raise layer.n_draws."


def _methods(tables: Tables, plans: Mapping[str, ScenarioPlan]) -> Iterator[str]:
    plan = next(iter(plans.values()))
    first = tables["gain"].iloc[0]
    held = "each clinical profile's risk" if first["scheme"] == "profile" else "the mean risk"
    terms = plan.panels[first["panel"]]
    independent = _independent(plan, first["panel"])
    yield (
        f"The markers ({listing(map(label, terms), 12)}) were added to the clinical logit, with intercepts that kept "
        f"{held} unchanged."
    )
    if independent:
        yield f"The distribution of {listing(map(label, independent), 12)} did not depend on the clinical profile."
    if dependent := [term for term in terms if term not in independent]:
        yield (
            f"That of {listing(map(label, dependent), 12)} did, through a linear model for a continuous marker and a "
            "logistic one for a yes/no marker or an allele."
            if independent
            else "Their distribution depended on the clinical profile, through a linear model for a continuous marker "
            "and a logistic one for a yes/no marker or an allele."
        )
    if piloted := [term for term in terms if plan.terms[term].like]:
        yield f"For {listing(map(label, piloted), 12)} these models were fitted to a pilot study."
    if not where(tables["terms"], effects=first["effects"])["adjusted"].all():
        yield "Crude odds ratios were converted to the conditional ones that reproduce them in this population."
    if (tables["terms"]["kind"] == "genotype").any():
        yield "Genotypes were pairs of independently drawn haplotypes."
    yield (
        f"The gain in net benefit (Vickers and Elkin 2006) at {listing(map(percent, plan.thresholds), 10)} was "
        "summed over all combinations of profile and markers, for a realised score weighted by the median effects "
        "and for a ceiling weighted by the true ones. It was compared with "
        f"{definition(typed(Mcid, plan.mcid))}."
    )
    if where(tables["populations"], population=first["population"])["recalibrated"].any():
        yield "The clinical risks were those of the equation in use after its logistic recalibration to the cohort."
    if first["worlds"] > 1:
        yield (
            f"Results are medians with central {percent(plan.interval)} ranges over {first['worlds']:,} draws "
            f"of the {TRUTHS[first['truth']]} (seed {plan.seed})."
        )
    if len(tables["information"]):
        harm = "the MCID" if plan.test_harm is None else f"{plan.test_harm:g}"
        yield (
            f"The expected value of perfect information took the harm of testing as {harm}; each term's partial value "
            "was estimated by spline regression (Strong, Oakley and Brennan 2014)."
        )
    if plan.power and len(tables["power"]):
        yield report_power.methods(plan.power)
    if len(tables["attribution"]):
        yield "The gain was divided among the terms by exact Shapley values (Shapley 1953)."
    if len(tables["accuracy"]):
        yield "Expected AUC and net reclassification improvement (NRI; Pencina et al. 2011) used the true risks."
    for name, what in (("studies", "Sampling variation"), ("interaction", "The power of a Wald test of interaction")):
        if len(tables[name]):
            yield f"{what} was found from {tables[name]['studies'].iloc[0]:,} simulated studies."
