"""The planned studies' sizes in the report."""

from collections.abc import Mapping
from dataclasses import dataclass

import pandas as pd

from netgain.analyses.sample_size.plan import Plan
from netgain.labels import capital, label
from netgain.report.answers import Answer
from netgain.report.parts import Listing, ReportSettings, Results, Section, number, relabel

_SOURCES = {
    "development": "Riley RD et al. BMJ 2020;368:m441.",
    "validation": "Riley RD et al. Stat Med 2021;40:4230-4251.",
}
_VERBS = {"development": "develop", "validation": "validate"}
_MEASURES = {
    "oe_ratio": "the ratio of observed to expected events",
    "calibration_slope": "the calibration slope",
    "auc": "the AUC",
    "net_benefit": "standardised net benefit",
}


@dataclass(frozen=True)
class SampleSizeReportSettings(ReportSettings):
    """Each planned study, by its name."""

    plans: Mapping[str, Plan]


SETTINGS = SampleSizeReportSettings


def section(results: Results[SampleSizeReportSettings]) -> Section:
    summary = results.table("summary", text=["name"])
    plans = results.settings.plans
    sizes = {name: summary[summary["name"] == name].set_index("criterion") for name in plans}
    answers = {
        f"How many patients are needed to {_VERBS[plan.purpose]} the model ({label(name)})?": _answer(plan, sizes[name])
        for name, plan in plans.items()
    }
    aims = [_aim(plans[name], criterion) for name, criterion in zip(summary["name"], summary["criterion"], strict=True)]
    shown = summary.assign(name=summary["name"].map(label), criterion=list(map(capital, aims)))
    table = relabel(shown, name="Study", criterion="Aim", n="Patients", events="Events")
    return Section(
        title="Sample size",
        verdict=" ".join(
            f"{capital(label(name))}: {_needs(sizes[name])}, to {_VERBS[plan.purpose]} the model."
            for name, plan in plans.items()
        ),
        answers=answers,
        exhibits=[Listing("summary", table, "What each aim needs. A study needs the largest of its own.", key=True)],
        cautions=[
            "These sizes are only as good as their assumptions. They are for a yes/no outcome in independent patients "
            "with complete data; repeated admissions, censoring and missing values call for more.",
            *(f"{capital(label(name))}: {warning}" for name, plan in plans.items() for warning in plan.warnings()),
        ],
        methods=" ".join(_methods(name, plan, sizes[name]) for name, plan in plans.items()),
        references=[_SOURCES[plan.purpose] for plan in plans.values()],
    )


def _as_given(share: float) -> str:
    return f"{100 * share:g}%"


def _needs(sizes: pd.DataFrame) -> str:
    required = sizes.loc["required"]
    return f"at least {number(required['n'])} patients, with about {number(required['events'])} events"


def _answer(plan: Plan, sizes: pd.DataFrame) -> Answer:
    deciding = str(sizes["n"].drop("required").idxmax())
    return Answer(
        f"The study needs {_needs(sizes)}.",
        f"That assumes {_assumptions(plan)}. The aim that needs the most is {_aim(plan, deciding)}.",
    )


def _aim(plan: Plan, criterion: str) -> str:
    if criterion in _MEASURES:
        return f"a 95% interval {plan.width(criterion):g} wide for {_MEASURES[criterion]}"
    return {
        "shrinkage": f"coefficients that need shrinking by at most {_as_given(1 - plan.shrinkage)}",
        "optimism": "an apparent Nagelkerke R² at most 0.05 too high",
        "mean_risk": f"an overall risk known to within {100 * plan.margin:g} percentage points",
        "required": "all of these",
    }[criterion]


def _assumptions(plan: Plan) -> str:
    prevalence = f"a prevalence of {_as_given(plan.prevalence)}"
    strength = f"a Cox-Snell R² of {plan.r2:g}" if plan.r2 else f"an AUC of {plan.auc:g}"
    if plan.purpose == "validation":
        return f"{prevalence} and a calibrated model with {strength}"
    return f"{prevalence}, {plan.parameters:,} candidate coefficient{'s' * (plan.parameters != 1)} and {strength}"


def _risks(plan: Plan) -> str:
    if plan.logit_normal:
        return "The log odds were taken as normal, with mean {:g} and SD {:g}.".format(*plan.logit_normal)
    if plan.risk_beta:
        return "The risks were taken to follow a beta distribution with shapes {:g} and {:g}.".format(*plan.risk_beta)
    implied = f", which gives a Cox-Snell R² of {number(plan.cox_snell)}" * (plan.purpose == "development")
    return f"The log odds were taken as normal with equal variance in events and non-events{implied}."


def _methods(name: str, plan: Plan, sizes: pd.DataFrame) -> str:
    aims = "; ".join(_aim(plan, criterion) for criterion in sizes.index.drop("required"))
    paper = "Riley et al. 2020" if plan.purpose == "development" else "Riley et al. 2021"
    sentences = [f"The {plan.purpose} study ({label(name)}) was sized for these aims ({paper}): {aims}."]
    sentences.append(f"The calculation assumed {_assumptions(plan)}.")
    if not plan.r2:
        sentences.append(_risks(plan))
    if plan.threshold and plan.sensitivity is not None and plan.specificity is not None:
        sentences.append(
            f"At a threshold of {_as_given(plan.threshold)}, sensitivity was taken as {_as_given(plan.sensitivity)} "
            f"and specificity as {_as_given(plan.specificity)}."
        )
    return " ".join([*sentences, f"It gave {_needs(sizes)}."])
