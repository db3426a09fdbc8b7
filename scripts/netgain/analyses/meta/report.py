"""A meta-analysis of net benefit in the report."""

from collections.abc import Iterator

import pandas as pd

from netgain.analyses.meta import report_exhibits, report_notes, report_sites
from netgain.analyses.meta.names import TOO_FEW
from netgain.analyses.meta.report_settings import MetaReportSettings
from netgain.labels import label
from netgain.report.answers import Answer, Gain
from netgain.report.parts import Results, Section, chance, number, percent
from netgain.report.references import CONVERGENCE

SETTINGS = MetaReportSettings
_META_ANALYSIS = "Wynants L, Riley RD, Timmerman D, Van Calster B. Stat Med 2018;37:2034-2052."
_CROSS_VALIDATION = "Steyerberg EW, Harrell FE. J Clin Epidemiol 2016;69:245-247."
_POOLING = "Debray TPA et al. Stat Methods Med Res 2019;28:2768-2786."
_STRATEGIES = {"treat_none": "treating no one", "model": "using the model", "treat_all": "treating everyone"}
_SENTENCES = {
    "useful": "Yes: at a threshold of {threshold}, {model} would do better in a new {place} than {defaults}.",
    "probably_useful": "Probably: at a threshold of {threshold}, {model} is likely but not sure to do better in a new "
    "{place} than {defaults}.",
    "uncertain": "It is not known: at a threshold of {threshold}, {model} may do better or worse in a new {place} than "
    "{defaults}.",
    "probably_not_useful": "Probably not: at a threshold of {threshold}, {model} is unlikely to do better in a new "
    "{place} than {defaults}.",
    "harmful": "No: at a threshold of {threshold}, {model} would do worse in a new {place} than the better of treating "
    "everyone and treating no one.",
    "treat_all": "No: at a threshold of {threshold}, using {model} was the same as treating everyone in every {place}.",
    "treat_none": "No: at a threshold of {threshold}, using {model} was the same as treating no one in every {place}.",
}


def section(results: Results[MetaReportSettings]) -> Section:
    settings = results.settings
    source = settings.from_cohort
    run = dict(results.table("settings", text=["value"]).fillna("")[["key", "value"]].to_numpy())
    verdicts = results.table("verdict", text=["verdict"])
    judged = report_sites.judged(source) if source else f"the model of the {label(results.name)} studies"
    place = label(source.by) if source else "setting"
    answers = report_sites.marker_answers(results, source) if source else {}
    answers[f"Would {judged} be useful in a new {place}?"] = _answer(
        results, verdicts, judged, place, int(run["studies"])
    )
    references = [_META_ANALYSIS, CONVERGENCE]
    exhibits = report_exhibits.exhibits(results, verdicts)
    if source:
        references += [_POOLING, *[_CROSS_VALIDATION] * bool(source.formulas)]
        own = list(report_sites.exhibits(results, source))
        exhibits = [*own, *exhibits] if source.add else [exhibits[0], *own, *exhibits[1:]]
    return Section(
        title=f"Meta-analysis: {label(results.name)}",
        verdict=" ".join(
            [*(answer.sentence for answer in answers.values()), *_what_to_do(results.table("voi"), verdicts)]
        ),
        answers=answers,
        exhibits=exhibits,
        alarms=list(report_notes.alarms(results, run, verdicts)),
        cautions=list(report_notes.cautions(results, run)),
        methods=report_notes.methods(results, run),
        references=references,
    )


def _answer(
    results: Results[MetaReportSettings], verdicts: pd.DataFrame, judged: str, place: str, studies: int
) -> Answer:
    first = verdicts.iloc[0]
    if pd.isna(first["verdict"]):
        return Answer(TOO_FEW)
    sentence = _SENTENCES[first["verdict"]].format(
        threshold=percent(first["threshold"]),
        model=judged if results.settings.from_cohort else "the model",
        place=place,
        defaults="treating everyone or no one",
    )
    # Where the model was a default strategy, its numbers are the prior's and not the data's.
    informative = verdicts[~verdicts["verdict"].isin(list(_STRATEGIES))]
    gains = [
        Gain(f"In a new {place}, at {percent(row.threshold)}", row.gain, row.lower, row.upper)
        for _, row in informative.iterrows()
    ]
    interval = f"{percent(results.settings.interval)} prediction interval"
    numbers = [*_numbers(results, first, place, studies, interval), *_other_thresholds(verdicts.iloc[1:])]
    if source := results.settings.from_cohort:
        numbers += report_sites.performance_sentence(results, source)
    return Answer(sentence, " ".join(numbers), gains, interval)


def _numbers(
    results: Results[MetaReportSettings], first: pd.Series, place: str, studies: int, interval: str
) -> Iterator[str]:
    if first["verdict"] in _STRATEGIES:
        return
    settings = results.settings
    basis = f"{studies:,} settings, one for each {place}" if settings.from_cohort else f"{studies:,} studies"
    gain, lower, upper = (number(1000 * first[name]) for name in ("gain", "lower", "upper"))
    yield (
        f"From {basis}, the probability that it is at least as good as treating everyone or no one in a new setting is "
        f"{chance(first['prob_useful'])} at a threshold of {percent(first['threshold'])}. Its gain there over the "
        f"better of those would be {gain} net true positives per 1,000 ({interval} {lower} to {upper})."
    )
    if known := settings.known_prevalence:
        useful = results.table("summary").query("quantity == 'prob_useful' and scope == 'predictive_known'").iloc[0]
        yield f"Where the prevalence is {percent(known)}, the probability is {chance(useful['mean'])}."


def _other_thresholds(verdicts: pd.DataFrame) -> Iterator[str]:
    for _, row in verdicts.iterrows():
        if row.verdict in _STRATEGIES:
            yield f"At {percent(row.threshold)} it was the same as {_STRATEGIES[row.verdict]}."
        else:
            yield f"At {percent(row.threshold)} the probability of being useful is {chance(row.prob_useful)}."


def _what_to_do(voi: pd.DataFrame, verdicts: pd.DataFrame) -> Iterator[str]:
    first = verdicts.iloc[0]
    if voi.empty or pd.isna(first["verdict"]) or first["verdict"] in _STRATEGIES:
        return
    values = voi.set_index("quantity").loc[["strategy_gap", "evpi_cluster", "evppi_prevalence"], "value"]
    gap, local, prevalence = (number(1000 * value, 2) if value >= 1e-5 else "under 0.01" for value in values)
    yield (
        f"If every setting must do the same at {percent(first['threshold'])}, the best bet is "
        f"{_STRATEGIES[voi['winner'].iloc[0]]}, ahead by an expected {gap} per 1,000. Knowing each setting's own "
        f"figures would add {local} per 1,000, and its prevalence alone {prevalence}."
    )
