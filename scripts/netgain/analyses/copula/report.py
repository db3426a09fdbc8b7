"""The copula in the report."""

from dataclasses import dataclass

import pandas as pd

from netgain.labels import label
from netgain.report.parts import Listing, ReportSettings, Results, Section, number, percent, relabel
from netgain.report.references import CONVERGENCE

_CLOSE = 2  # standard errors


@dataclass(frozen=True)
class CopulaReportSettings(ReportSettings):
    """The keys of `copula.ensemble`."""

    structure: str
    members: int


SETTINGS = CopulaReportSettings


def _verdict(fit: pd.DataFrame, name: str, targets: int) -> str:
    """`fit` has a row for each structure. Those of the cohort's own correlations may be blank."""
    own = fit.loc[name]
    agreement = f"comes within {_CLOSE} standard errors of each of the paper's {targets} figures"
    if own["max_abs_z"] > _CLOSE:
        agreement = f"misses one of the paper's {targets} figures by {number(own['max_abs_z'], 2)} standard errors"
    verdict = (
        f"Correlated as in “{label(name)}”, the predictors' distribution {agreement} (χ² = "
        f"{number(own['chi2'])}, against {number(fit.loc['independent', 'chi2'])} if they were independent)."
    )
    if pd.notna(own["total_variation"]):
        verdict += f" To match the cohort, {percent(own['total_variation'], 2)} of it would have to move."
        if pd.notna(least := fit.loc["tetrachoric", "total_variation"]):
            verdict += f" With the cohort's own correlations, {percent(least, 2)} would."
    return verdict


def section(results: Results[CopulaReportSettings]) -> Section:
    fit = results.table("fit")
    ensemble = results.table("ensemble")
    name = results.settings.structure
    count = results.table("targets")["target"].nunique()
    alarms = []
    if not ensemble["converged"].all():
        rhat = number(ensemble["rhat"].max(), 3 if results.rounded else 4)
        alarms.append(
            f"The ensemble has not converged (largest R-hat {rhat}, least effective size "
            f"{number(round(ensemble[['ess', 'ess_tail']].min().min()))}), so its ranges are unreliable."
        )
    fit["at_bound"] = fit["at_bound"].astype("str").str.replace(";", "; ")
    return Section(
        title="Predictors from the paper's margins",
        verdict=_verdict(fit.set_index("structure"), name, count),
        exhibits=[
            Listing(
                "fit",
                relabel(
                    fit,
                    structure="Structure",
                    chi2="χ²",
                    prevalence="Prevalence",
                    auc="AUC",
                    max_abs_z="Largest |z|",
                    total_variation="Distance from the cohort",
                    at_bound="At a bound",
                ),
                "Each correlation structure against the paper and the cohort (total variation distance).",
                key=True,
            ),
            results.picture("targets", "Each structure's distance from each published figure."),
            results.picture(
                "correlations",
                "Latent correlations." + " A blank pair has a small cell in the cohort." * results.rounded,
            ),
            results.picture("ensemble", f"The parameters of “{label(name)}” that fit the paper about equally well."),
            results.picture("traces", "Four of the ensemble's chains."),
            Listing(
                "ensemble",
                relabel(
                    ensemble.round({"ess": 0}),
                    parameter="Parameter",
                    q05="5%",
                    median="Median",
                    q95="95%",
                    rhat="R-hat",
                    ess="Effective size",
                ),
                "The ensemble and its diagnostics.",
            ),
        ],
        cautions=[
            f"The paper's {count} figures say little of how predictors go together, so a close fit with "
            f"{len(ensemble)} parameter{'s' * (len(ensemble) != 1)} does not prove a structure right.",
            "The ensemble is not a formal posterior: its errors are the paper's and ignore clustering by patient.",
        ],
        alarms=alarms,
        methods=(
            "The predictors were modelled as thresholded correlated normals with the published margins, with profile "
            "probabilities by sequential conditioning (Genz 1992). Each structure was fitted by bounded least squares "
            f"to {count} published figures. An ensemble of {results.settings.members} matrices was drawn from "
            "exp(−χ²/2) by Markov chain Monte Carlo, checked by rank-normalised R-hat (Vehtari et al. 2021)."
        ),
        references=[
            "Genz A. J Comput Graph Stat 1992;1:141-149.",
            CONVERGENCE,
        ],
    )
