"""The clinical model's verdict and decision curves in the report."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from netgain.core.mcid import Mcid
from netgain.labels import rows, the_outcome
from netgain.report.answers import Answer
from netgain.report.mcid import definition, standard
from netgain.report.missing import beside_usefulness
from netgain.report.parts import Listing, Picture, ReportSettings, Results, Section, number, percent, relabel
from netgain.report.references import DECISION_CURVES, OPTIMISM
from netgain.report.verdicts import in_thousands, per_1000, usefulness_answer, verdict_listing

_MODELS = {"refit": "the refitted clinical model", "published": "the published equation", "given": "the given equation"}
_SCENARIOS = {
    "observed": "In use, on observed outcomes",
    "baseline": "In use, expected",
    "published": "Published, expected",
    "published_rule_refit_truth": "Published, if the refit were true",
    "published_rule_observed": "Published, on observed outcomes",
    "with_twins": "Published, expected, before twins were merged",
    "published_by_admission": "Published, expected, ignoring patients",
    "copula": "Published, expected, in the copula's population",
}


@dataclass(frozen=True)
class DcaReportSettings(ReportSettings):
    """The standard for a gain, the baseline's resampling, and the cohort's column of patients."""

    mcid_fraction: float
    tests_per_case: float | None
    interval: float
    bootstrap: int
    patient: str | None


SETTINGS = DcaReportSettings


def section(results: Results[DcaReportSettings]) -> Section:
    settings = results.settings
    verdict = results.table("verdict")
    summary = results.table("summary")
    agreement = results.table("recalibration").iloc[0]
    fitted = verdict["model"].iloc[0] == "refit"
    model = _MODELS[verdict["model"].iloc[0]]
    unit = rows("admissions" if settings.patient else "rows")
    mcid = Mcid(settings.mcid_fraction, settings.tests_per_case)
    answer = usefulness_answer(verdict, model, settings.interval, unit, fitted=fitted)
    about = next((row for _, row in results.table("imputation_summary").iterrows()), None)
    imputed = beside_usefulness(about, verdict, results.table("complete_cases_verdict"))
    numbers = " ".join(filter(None, [answer.numbers, _flags(summary), imputed, _agreement(agreement)]))
    answer = Answer(answer.sentence, numbers, answer.gains, answer.interval)
    return Section(
        title="Decision curves",
        verdict=f"{answer} {_to_matter(summary, mcid)}".strip(),
        answers={f"Is {model} useful as it is?": answer},
        exhibits=list(_exhibits(results, verdict, summary, unit, fitted=fitted)),
        cautions=list(_cautions(summary, fitted=fitted)),
        methods=_methods(results, model, mcid, agreement, fitted=fitted),
        references=[DECISION_CURVES, *[OPTIMISM] * (fitted and settings.bootstrap > 0)],
    )


def _leading(summary: pd.DataFrame, scenario: str) -> pd.Series:
    return summary[summary["scenario"] == scenario].iloc[0]


def _flags(summary: pd.DataFrame) -> str:
    row = _leading(summary, "observed")
    if pd.isna(row["tp_per_1000"]) or not 0 < row["flagged"] < 1:
        return ""
    return (
        f"At {percent(row['threshold'])} it flags {number(1000 * row['flagged'])} of 1,000, and "
        f"{number(row['tp_per_1000'])} of those had {the_outcome()}."
    )


def _agreement(row: pd.Series) -> str:
    if pd.isna(row["action"]) or row["action"] == "agrees":
        return ""
    found = (
        f"Its risks do not agree with this cohort (calibration slope {number(row['calibration_slope'], 2)}; observed "
        f"over expected events {number(row['oe_ratio'], 2)}; both should be 1)."
    )
    if row["action"] == "kept":
        return f"{found} They still serve as the truth for simulated markers, since `baseline.recalibrate` is false."
    return f"{found} Wherever risks serve as the truth, as for simulated markers, they were recalibrated first."


def _to_matter(summary: pd.DataFrame, mcid: Mcid) -> str:
    row = _leading(summary, "baseline")
    if not row["mcid"] > 0:
        return ""
    whose = standard(mcid, capped=row["mcid_rule"] == "half_of_perfect")
    perfect = (
        "Even a perfect test would add only" if row["mcid_rule"] == "beyond_perfect" else "A perfect test would add"
    )
    return (
        f"To matter at {percent(row['threshold'])}, a marker must add {per_1000(row['mcid'])} per 1,000, by "
        f"{whose}. {perfect} {per_1000(row['perfect_gain'])}."
    )


def _exhibits(
    results: Results[DcaReportSettings], verdict: pd.DataFrame, summary: pd.DataFrame, unit: str, *, fitted: bool
) -> Iterator[Picture | Listing]:
    level = percent(results.settings.interval)
    corrected = ", corrected for optimism" if fitted and results.settings.bootstrap else ""
    yield results.picture(
        "decision_curve",
        f"Net benefit on observed outcomes{corrected}, with its {level} band. The expected curve takes the risks as "
        "true, so it cannot lose and is no evidence.",
        key=True,
    )
    yield verdict_listing(
        "verdict", verdict, f"Per 1,000 {unit}{corrected}, with {level} limits of the gain.", {}, key=True
    )
    yield results.picture("yields", "What the equation in use finds and costs, and the gain that would matter.")
    scaled = ["net_benefit", "net_benefit_lower", "net_benefit_upper", "treat_all", "mcid", "perfect_gain", "flagged"]
    shown = relabel(
        in_thousands(summary, *scaled).replace({"scenario": _SCENARIOS}),
        scenario="Equation and truth",
        threshold="Threshold",
        flagged="Flagged",
        tp_per_1000="True positives",
        fp_per_1000="False positives",
        net_benefit="Net benefit",
        net_benefit_lower="Lower",
        net_benefit_upper="Upper",
        treat_all="Treat all",
        mcid="Would matter",
        perfect_gain="A perfect test adds",
    )
    yield Listing("scenarios", shown, f"Every scenario, per 1,000 {unit}, with {level} limits.")


def _cautions(summary: pd.DataFrame, *, fitted: bool) -> Iterator[str]:
    if fitted:
        yield "The verdict holds for patients like these. It is no external validation."
    if (summary["mcid"][summary["scenario"] == "baseline"] == 0).any():
        yield "Where the model flags no one, no gain is set that would matter. `dca.tests_per_case` would set one."


def _methods(results: Results[DcaReportSettings], model: str, mcid: Mcid, agreement: pd.Series, *, fitted: bool) -> str:
    settings = results.settings
    level = percent(settings.interval)
    drawn = "patients" if settings.patient else "rows"
    text = (
        f"Risks from {model} at or above the threshold t were flagged, and net benefit was TP − FP · t/(1 − t) on "
        "observed outcomes (Vickers and Elkin 2006)."
    )
    if fitted and settings.bootstrap:
        text += (
            f" It was corrected for optimism by refitting in {settings.bootstrap:,} resamples of {drawn} "
            f"(Harrell et al. 1996), whose spread also gave the {level} intervals."
        )
    elif not fitted:
        text += f" The {level} intervals of its gains came from the influence of each of the {drawn}."
    if not fitted or settings.bootstrap:
        text += " It was called useful if its interval lay above both treating everyone and treating no one."
    if agreement["action"] == "recalibrated":
        text += (
            f" Where its risks served as the truth they were recalibrated, with intercept "
            f"{number(agreement['intercept'])} and slope {number(agreement['slope'])} on the log odds scale."
        )
    return f"{text} A marker's gain was compared with {definition(mcid)}."
