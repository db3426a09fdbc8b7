"""A cohort's sites in the report: what was judged, the gain from a marker, and AUC and calibration."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import PurePath

import pandas as pd

from netgain.analyses.meta.names import MEASURE_WORDS
from netgain.analyses.meta.report_settings import MetaReportSettings
from netgain.analyses.meta.settings_typed import FromCohort
from netgain.errors import listing
from netgain.labels import capital, has_label, label, model, row, rows
from netgain.report.answers import Answer
from netgain.report.missing import AT_RANDOM
from netgain.report.parts import Listing, Picture, Results, percent, relabel
from netgain.report.terms import formula_words, marker_words
from netgain.report.verdicts import added_value_answer, added_value_listing, per_1000

_MOST_NAMED = 12
_POOLED = {"estimate": "Average", "lower": "Lower", "upper": "Upper", "new_lower": "New: from", "new_upper": "New: to"}
_IN_A_NEW_SITE = {
    "gain": "so it should help there too",
    "unclear": "so it may or may not help there",
    "loss": "so it would do more harm than good there",
}
_CAPTIONS = {
    "auc": "How well {model} ranks {rows} in each {place}. An AUC of 0.5 is chance.",
    "oe_ratio": "Observed events over those that {model} expects, in each {place}. Above 1, its risks are too low.",
    "calibration_slope": "The calibration slope of {model} in each {place}. Below 1, its risks are too extreme.",
}


def judged(source: FromCohort) -> str:
    """What the analysis judges, as a sentence names it."""
    name = source.model
    if source.risk_column or source.formulas or has_label(name):
        return model(name)
    if name == "published":
        return "the published equation"
    equation = source.equation
    return f"the equation in {PurePath(equation).name}" if isinstance(equation, str) else "the given equation"


def marker_answers(results: Results[MetaReportSettings], source: FromCohort) -> dict[str, Answer]:
    """Does the marker add enough, from site to site? Nothing if there is no marker."""
    settings = results.settings
    if not source.add:
        return {}
    place = label(source.by)
    table = _added_value(results)
    subject = f"In the average {place}, adding {marker_words(source.add)}"
    answer = added_value_answer(table, subject, settings.mcid, settings.interval, rows(), fitted=False)
    first = table.iloc[0]
    if pd.notna(first["new_lower"]):
        new = (
            f"In a new {place}, the gain at {percent(first['threshold'])} would be {per_1000(first['new_lower'])} to "
            f"{per_1000(first['new_upper'])} per 1,000 ({percent(settings.interval)} prediction interval), "
            f"{_IN_A_NEW_SITE[first['new_direction']]}."
        )
        answer = replace(answer, numbers=f"{answer.numbers} {new}")
    return {f"Does adding {marker_words(source.add)} improve decisions from one {place} to another?": answer}


def _added_value(results: Results) -> pd.DataFrame:
    """Held-out risks have no optimism to correct."""
    table = results.table("added_value")
    return table.assign(corrected=table["estimate"])


def performance_sentence(results: Results[MetaReportSettings], source: FromCohort) -> Iterator[str]:
    pooled = results.table("pooled_performance", text=["model"])
    parts = []
    for _, own in pooled[pooled["model"] == source.model].dropna(subset="estimate").iterrows():
        new = f" ({own.new_lower:z.2f} to {own.new_upper:z.2f} in a new one)" if pd.notna(own.new_lower) else ""
        parts.append(f"{MEASURE_WORDS[own.measure]} {own.estimate:z.2f}{new}".replace("-", "−"))
    if parts:
        yield f"In the average {label(source.by)}: {listing(parts)}."


def exhibits(results: Results[MetaReportSettings], source: FromCohort) -> Iterator[Picture | Listing]:
    place = label(source.by)
    level = percent(results.settings.interval)
    if source.add:
        caption = (
            f"What adding {marker_words(source.add)} gains in each {place}, by models that were fitted without it."
        )
        yield results.picture("forest_gain", caption, key=True)
        caption = f"The gain per 1,000 in the average {place}, with {level} confidence limits."
        yield added_value_listing("added_value", _added_value(results), caption, {}, key=True)
    for measure, caption in _CAPTIONS.items():
        text = caption.format(model=judged(source), place=place, rows=rows())
        yield results.picture(f"forest_{measure}", text, key=measure != "calibration_slope")
    pooled = results.table("pooled_performance", text=["model"])
    pooled["measure"] = pooled["measure"].map(MEASURE_WORDS).map(capital)
    shown = relabel(pooled, model="Model", measure="Measure", sites="Settings", **_POOLED)
    caption = f"The average {place}, with {level} confidence limits, and the {level} prediction limits of a new one."
    yield Listing("performance", shown, caption)
    headers = {"labels": capital(place), "n": "Used", "events": "Events", "imputed": "Imputed", "dropped": "Dropped"}
    yield Listing(
        "sites", relabel(results.table("sites", text=["labels"]), **headers), f"The {rows()} of each {place}."
    )


def cautions(results: Results[MetaReportSettings], source: FromCohort, run: Mapping[str, str]) -> Iterator[str]:
    place = label(source.by)
    yield from _lost_rows(results, run, place)
    if run["imputed"] == "True":
        yield f"Some {rows()} lacked a predictor, which was imputed, so this holds for use with gaps like these."
        yield AT_RANDOM
        yield from _never_recorded(results, source, place)
    yield (
        f"A new setting here is a new {place} like the cohort's own; one unlike all of them may differ more. The share "
        "of events is taken as the prevalence, which a case-control sample does not give."
    )
    if not source.formulas:
        yield f"Nothing was refitted. If {judged(source)} was developed on these patients, it looks better than it is."
    if run["repeated_patients"] == "True":
        yield (
            f"Some patients have several {rows()}. The AUC, calibration and gain allow for that; the meta-analysis of "
            "net benefit counts them as independent, and takes their likeness for a difference between settings."
        )
    if run["site_terms_removed"] == "True":
        yield f"The terms of {place} were left out of the refits, since a new setting has no coefficient of its own."
    if (refits := run["refits_not_finite"]) != "0":
        yield (
            f"In {refits} of the refits a term had no finite, unique estimate. Either the other settings lack it, and "
            "it has no effect; or it separates events from non-events, which baseline.penalty: firth avoids."
        )
    pooled = results.table("pooled_performance").query("measure == 'auc'")
    if (fewer := int(run["studies"]) - pooled["sites"].min()) > 0:
        yield (
            f"The average AUC leaves out {fewer} of the {run['studies']} settings, which have under 5 events or "
            "non-events, or no finite estimate. The same rule holds for the calibration slope."
        )


def _never_recorded(results: Results[MetaReportSettings], source: FromCohort, place: str) -> Iterator[str]:
    sites = results.table("sites", text=["labels", "never_recorded"]).dropna(subset="never_recorded")
    for columns, own in sites.groupby("never_recorded", sort=False):
        names = listing(map(label, str(columns).split(";")))
        has_gain = own["row"].isin(results.table("gain")["row"]).any()
        left_out = " The average gain is that of the others." * bool(source.add and not has_gain)
        yield f"In {place} {listing(own['labels'], _MOST_NAMED)}, {names} was never recorded, and is imputed.{left_out}"


def _lost_rows(results: Results, run: Mapping[str, str], place: str) -> Iterator[str]:
    def counted(key: str) -> str:
        """A small count is blank in the shared copy, and a larger one rounded."""
        if not run[key]:
            return "A few rows"
        return f"{'About ' * results.rounded}{int(run[key]):,} row{'s' * (run[key] != '1')}"

    if run["rows_dropped"] != "0":
        vanished = results.table("sites", text=["labels"]).iloc[int(run["studies"]) :]["labels"]
        whole = f" Nothing is left of {place} {listing(vanished, _MOST_NAMED)}." * bool(len(vanished))
        yield f"{counted('rows_dropped')} had to be dropped for a missing value.{whole}"
    if run["admissions_without_site"] != "0":
        yield f"{counted('admissions_without_site')} with no {place} could not be judged."


def methods(results: Results[MetaReportSettings], source: FromCohort, run: Mapping[str, str]) -> Iterator[str]:
    place = label(source.by)
    if source.formulas:
        fitted = listing(f"{model(name)} ({formula_words(terms)})" for name, terms in source.formulas.items())
        others = ", with its patients' other rows" * (run["repeated_patients"] == "True")
        penalty = " with Firth's penalty" * source.firth
        yield (
            f"Each {place} was left out in turn{others}, and judged by {fitted} refitted{penalty} on the rest "
            "(Steyerberg and Harrell 2016)."
        )
    else:
        yield f"In each {place}, {judged(source)} was judged as it is, with no refit."
    if run["imputed"] == "True":
        yield (
            "Missing predictors were assumed missing at random and imputed by chained equations, anew for any refit. "
            f"A {row('row')}'s risk was its mean over sets imputed without the outcome."
        )
    gain = "the gain in net benefit, " * bool(source.add)
    yield (
        f"Over the settings, {gain}the logit of the AUC, the log of observed over expected events and the calibration "
        "slope were pooled by random effects, with restricted maximum likelihood and Hartung-Knapp intervals (Debray "
        "et al. 2019). Each setting was weighted by the variance typical of its size."
    )
    if run["censored"] == "True":
        yield (
            "Censoring was weighted for within each setting. Its errors came from resampling its patients, and its "
            "counts are the weighted shares of its effective sample size."
        )
