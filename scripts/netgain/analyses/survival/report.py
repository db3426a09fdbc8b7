"""The follow-up in a section of the report."""

from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from netgain import labels
from netgain.analyses.paper.report_exhibits import ratio_exhibits
from netgain.analyses.paper.report_settings import FittedReportSettings
from netgain.report.answers import Answer
from netgain.report.parts import Listing, Picture, Results, Section, number, percent, relabel
from netgain.report.verdicts import TOO_FEW
from netgain.survival.endpoint import Endpoint

TEXT = ("sample", "model", "cause", "term", "variable", "level", "reference_level", "warning")
_UNFOLLOWED = "There are too few patients or events, or too few were followed to the horizon, to give this answer."
_EFRON = "Efron B. J Am Stat Assoc 1977;72:557-565."
_GRAMBSCH = "Grambsch PM, Therneau TM. Biometrika 1994;81:515-526."
_MCLERNON = "McLernon DJ et al. Ann Intern Med 2023;176:105-114."
_VAN_GELOVEN = "van Geloven N et al. BMJ 2022;377:e069249."


def with_follow_up(section: Section, results: Results[FittedReportSettings]) -> Section:
    """The section with its follow-up, if its settings have `survival`."""
    if not (endpoint := results.settings.survival):
        return section
    methods, references = zip(*_methods(results, endpoint), strict=True)
    key = sum(exhibit.key for exhibit in section.exhibits[:2])
    return replace(
        section,
        verdict=" ".join(filter(None, [section.verdict.replace(TOO_FEW, _UNFOLLOWED), _summary(results, endpoint)])),
        answers={question: _reworded(answer) for question, answer in section.answers.items()},
        exhibits=[*section.exhibits[:key], *_exhibits(results, endpoint), *section.exhibits[key:]],
        cautions=[*section.cautions, *results.table("follow_up_warnings", text=TEXT)["warning"]],
        methods=" ".join([section.methods, *methods]),
        references=[*section.references, *filter(None, references)],
    )


def _reworded(answer: Answer | str) -> Answer | str:
    return Answer(_UNFOLLOWED) if str(answer) == TOO_FEW else answer


def _summary(results: Results, endpoint: Endpoint) -> str:
    row = results.table("follow_up", text=TEXT).iloc[0]
    if pd.isna(row["observed_risk"]):
        return ""
    sentence = f"The observed risk by {endpoint.horizon_words} is {percent(row['observed_risk'])}"
    if row["censored"] > 0:
        sentence += f", allowing for {number(row['censored'])} {labels.rows()} whose follow-up ended sooner"
    if row["competing"] > 0:
        sentence += f"; {number(row['competing'])} met the competing cause first"
    return f"{sentence}."


def _exhibits(results: Results, endpoint: Endpoint) -> Iterator[Picture | Listing]:
    horizon = endpoint.horizon_words
    table = results.table("follow_up", text=TEXT)
    headers = {"sample": "Sample"} if len(table) > 1 else {}
    headers |= {"n": "Rows", "events": "Events", **({"competing": "Competing"} if endpoint.competing else {})}
    headers |= {"censored": "Censored", "event_free": "Event-free", "observed_risk": "Observed risk"}
    headers |= {"median_follow_up": "Median follow-up", "max_weight": "Largest weight"}
    shown = relabel(table.assign(observed_risk=table["observed_risk"].map(percent)), **headers)
    caption = f"What had happened by {horizon}. The censored are those whose follow-up ended sooner."
    yield Listing("follow_up", shown, caption, key=True)
    estimator = "Aalen-Johansen" if endpoint.competing else "Kaplan-Meier"
    caption = (
        f"Observed incidence ({estimator}) in each quarter of the predicted risk by {horizon}. "
        "A calibrated model's circles lie at the ends of their curves."
    )
    yield results.picture("incidence", caption, key=True)
    if len(results.table("hazard_ratios", text=TEXT)):
        note = " Each is for one cause, among those still free of both, and is not a ratio of risks."
        yield from ratio_exhibits(results, "hazard_ratio", key=True, note=note * bool(endpoint.competing))
    if len(tests := results.table("proportional_hazards", text=TEXT)):
        shown = tests.replace({"term": {"TOTAL": "all terms"}}).assign(
            p=tests["p"].astype(object).where(~(tests["p"] < 1e-4), "< 0.0001")
        )
        shown = relabel(shown, model="Model", cause="Cause", term="Term", chi2="χ²", df="df", p="p")
        yield Listing("prop_hazards", shown, "Tests of whether each term's hazard ratio is constant over time.")


def _methods(results: Results, endpoint: Endpoint) -> Iterator[tuple[str, str | None]]:
    horizon = endpoint.horizon_words
    causes = set(results.table("proportional_hazards", text=TEXT)["cause"])
    if causes:
        used = (
            "used all the follow-up" if endpoint.fit_to == "end" else f"took follow-up past {horizon} as censored there"
        )
        yield f"The Cox fits {used}, with Efron's method for tied times (Efron 1977).", _EFRON
        yield (
            "Proportional hazards were tested by score tests on the Kaplan-Meier scale of time (Grambsch and "
            "Therneau 1994).",
            _GRAMBSCH,
        )
    if "competing" in causes:
        yield (
            "The competing cause had a Cox model of its own with the same terms, and the risk of the event was "
            "computed from both hazards (van Geloven et al. 2022).",
            _VAN_GELOVEN,
        )
    competing = " A competing event counted as a non-event." * bool(endpoint.competing)
    yield (
        f"Performance and net benefit were measured at {horizon}, with inverse-probability-of-censoring weights from "
        "a Kaplan-Meier estimate that was made anew in each sample, subgroup and resample (McLernon et al. 2023). "
        f"This assumes that censoring is unrelated to risk.{competing}",
        _MCLERNON,
    )
