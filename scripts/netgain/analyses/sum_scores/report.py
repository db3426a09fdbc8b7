"""A sum score in the report."""

from dataclasses import dataclass

import pandas as pd

from netgain.analyses.models.report import fit_cautions, p_text, test_name
from netgain.analyses.models.report_exhibits import p_cell
from netgain.analyses.models.report_samples import SampleFindings
from netgain.analyses.sum_scores.settings import LassoSettings
from netgain.errors import listing
from netgain.labels import label
from netgain.report.parts import Listing, Picture, ReportSettings, Results, Section, number, percent, relabel
from netgain.report.terms import formula_words
from netgain.sample.sample import DEVELOPMENT

_STEYERBERG = "Steyerberg EW. Clinical Prediction Models, 2nd edition. Springer, 2019."
_HOLM = "Holm S. Scand J Stat 1979;6:65-70."
_LASSO = "Tibshirani R. J R Stat Soc B 1996;58:267-288."


@dataclass(frozen=True)
class SumScoreReportSettings(ReportSettings):
    """The keys of a score that its methods tell of."""

    adjust: str | None
    lasso: LassoSettings
    interval: float
    patient: str | None


SETTINGS = SumScoreReportSettings


def section(results: Results[SumScoreReportSettings]) -> Section:
    tests = results.table("equal_weights", text=["test"])
    weights = results.table("weights", text=["component"])
    fit = results.table("fit")
    cv = results.table("lasso_cv")
    settings = results.settings
    cautions, alarms = fit_cautions(results, fit)
    findings = SampleFindings(results)
    answer = _overall(tests)
    wald = bool(tests["method"].eq("wald").any())
    shown = relabel(
        tests.assign(
            test=["The score", "All components", *tests["test"][2:]],
            p=p_cell(tests["p"]),
            p_holm=p_cell(tests["p_holm"]),
        ),
        test="Test",
        score_coef="Score",
        component_coef="Deviation",
        component_se="SE of deviation",
        lr_chi2="Wald χ²" if wald else "LR χ²",
        df="df",
        p="p",
        p_holm="p, Holm",
    )
    effects = {"weight": "Points", "common": "Common", "separate": "Own", "separate_se": "SE"}
    effects |= {"lasso_min": "LASSO, minimum", "lasso_1se": "LASSO, 1 SE"} if len(cv) else {}
    exhibits: list[Picture | Listing] = [
        results.picture("weights", f"Each component's own effect, with {percent(settings.interval)} limits.", key=True),
        Listing("tests", shown, "The score, all components against it, then each one's deviation.", key=True),
        Listing("weights", relabel(weights, component="Component", **effects), "Log odds per point of the score."),
    ]
    if len(cv):
        exhibits.append(results.picture("lasso", "The LASSO on deviations from the common effect."))
    return Section(
        title=f"Sum score: {label(results.name)}",
        verdict=" ".join(filter(None, [_score(tests.iloc[0]), answer, _shrunk(cv)])),
        answers={f"Do the components of the score “{label(results.name)}” need weights of their own?": answer},
        exhibits=exhibits,
        cautions=[
            "Finding no difference does not prove the weights right: a rare component's own effect is barely known.",
            *filter(None, [findings.dropped(DEVELOPMENT)]),
            *cautions,
        ],
        alarms=alarms,
        methods=_methods(findings, settings, len(weights), lasso=bool(len(cv)), wald=wald),
        references=[_STEYERBERG, _HOLM, *[_LASSO] * bool(len(cv))],
    )


def _score(row: pd.Series) -> str:
    if pd.isna(row["score_coef"]):
        return ""
    if pd.isna(row["score_se"]):
        return "The score separates the outcome, so its effect has no finite estimate."
    return f"Each point of the score changes the log odds by {number(row['score_coef'], 2)} ({p_text(row['p'])})."


def _overall(tests: pd.DataFrame) -> str:
    row = tests.iloc[1]
    if pd.isna(row["p"]) and row["df"] != 0:
        return "The weights cannot be tested, or too few patients or events stand behind the test to share it."
    if pd.isna(row["p"]):
        return "Only one component varies, so the weights cannot be tested."
    test = f"{test_name(row['method'])} {number(row['lr_chi2'])} on {number(row['df'])} df, {p_text(row['p'])}"
    finding = "fit better than" if row["p"] < 0.05 else "are not shown to beat"
    apart = tests["test"][tests["p_holm"] < 0.05]
    which = (
        f" The score's weight is off for {listing(map(label, apart))} (Holm-adjusted p < 0.05)." if len(apart) else ""
    )
    return f"Weights of their own for the components {finding} the score's ({test}).{which}"


def _shrunk(cv: pd.DataFrame) -> str:
    if not cv["is_min"].any():
        return ""
    best, sparse = (cv["nonzero"][cv[rule]].iloc[0] for rule in ("is_min", "is_1se"))
    if not best and not sparse:
        return "The cross-validated LASSO shrinks every deviation to 0."
    return (
        f"The LASSO keeps {best} deviation{'s' * int(best != 1)} at its cross-validated minimum, and "
        f"{sparse or 'none'} by the one-standard-error rule."
    )


def _methods(
    findings: SampleFindings, settings: SumScoreReportSettings, components: int, *, lasso: bool, wald: bool
) -> str:
    rows = f"{number(findings.table('samples')['n'].iloc[0])} {findings.unit()}"
    tests = "Wald tests clustered by patient" if wald else "likelihood-ratio tests"
    adjusted = f", adjusted for {formula_words(settings.adjust)}" if settings.adjust else ""
    text = (
        f"In {rows} with complete data, a model of the weighted sum of {components} components"
        f"{adjusted} was compared, by {tests}, with a model of the components apart and with the sum "
        "plus each component in turn (Steyerberg 2019). The components' p-values were adjusted by Holm's (1979) method."
    )
    if lasso:
        column = settings.lasso.fold_column
        folds = (
            f"the folds in the column `{column}`"
            if column
            else f"{settings.lasso.folds} folds{' of whole patients,' * wald} stratified by outcome"
        )
        text += (
            " Unstandardised deviations from the common effect were shrunk by the LASSO (Tibshirani 1996), with the "
            f"score's model as an offset; the penalty was cross-validated over {folds}, refitting the offset in each."
        )
    return text
