"""The architecture sweeps and the polygenic benchmark in the report."""

import pandas as pd

from netgain.analyses.sweeps import axes
from netgain.analyses.sweeps.labels import first_setting, setting_labels, some_of
from netgain.analyses.sweeps.report_answer import SweepResults, answer_of
from netgain.analyses.sweeps.report_settings import SweepsReportSettings
from netgain.errors import listing
from netgain.labels import label
from netgain.report.mcid import definition, too_small_to_show
from netgain.report.parts import Listing, Picture, Results, Section, number, percent, relabel
from netgain.report.references import DECISION_CURVES

SETTINGS = SweepsReportSettings
_TITLE = "What it would take"
_LATIN_HYPERCUBE = "McKay MD, Beckman RJ, Conover WJ. Technometrics 1979;21:239-245."
_POLYGENIC_ACCURACY = "Daetwyler HD, Villanueva B, Woolliams JA. PLoS ONE 2008;3:e3395."


def _shares(summary: pd.DataFrame) -> list[Listing]:
    def span(shares: pd.Series) -> str:
        return " to ".join(dict.fromkeys(percent(share) for share in (shares.min(), shares.max())))

    rows = summary.assign(
        threshold="At " + summary["threshold"].map(percent), percent=100 * summary["share_reaching_mcid"]
    )
    rows["setting"] = pd.concat([setting_labels(part) for _, part in rows.groupby("scenario")])
    scenarios = rows.groupby("scenario", sort=False)
    overview = pd.DataFrame({"Scenario": list(scenarios.groups), "Settings": scenarios["setting"].nunique().to_numpy()})
    settings = rows.drop_duplicates(["scenario", "variant", *axes.SETTINGS])
    settings = relabel(settings, scenario="Scenario", setting="Setting", architectures="Architectures")
    for threshold, part in rows.groupby("threshold", sort=False):
        overview[threshold] = part.groupby("scenario", sort=False)["share_reaching_mcid"].agg(span).to_numpy()
        settings[f"{threshold} (%)"] = part["percent"].to_numpy()
    caption = "Share of the architectures tried that reach the MCID"
    return [
        Listing(
            "overview",
            overview,
            f"{caption}, from each scenario's worst setting to its best. Their grids may differ.",
            key=True,
        ),
        Listing("shares", settings, f"{caption}, in every setting."),
    ]


def _fewest_loci(results: Results, name: str) -> Listing:
    rows = results.table(f"{name}/frontier", text=["variant"])
    rows = first_setting(rows[rows["kind"] == "min_loci"])
    rows = rows[rows["raf"] == some_of(rows["raf"], 1)[0]]
    table = pd.DataFrame({"Odds ratio": rows["odds_ratio"].unique()})
    for (threshold, criterion), part in rows[rows["mcid"] > 0].groupby(["threshold", "criterion"], sort=False):
        table[f"At {percent(threshold)}, {criterion}"] = part["value"].to_numpy()
    caption = f"Fewest loci that reach the MCID in the first setting of “{label(name)}”, at a frequency of "
    return Listing("fewest_loci", table, f"{caption}{percent(rows['raf'].iloc[0])}. A dash is none of those tried.")


def _pictures(sweeps: SweepResults) -> list[Picture]:
    results = sweeps.results
    pictures = []
    for name in sweeps.names:
        weights = "in the median discovery study" if name in sweeps.estimated else "with known weights"
        captions = {
            "heat_map": "gain with known weights, as a multiple of the gain that would matter (MCID). "
            "The darker side of the line reaches it",
            "frontier": f"the fewest loci that reach the MCID {weights}. The grey band is none of those tried",
        }
        key = name in [*sweeps.names[:1], *sweeps.estimated[:1]]
        for kind, caption in captions.items():
            if results.has(f"{name}/{kind}.png"):
                pictures.append(results.picture(f"{name}/{kind}", f"Scenario “{label(name)}”: {caption}.", key=key))
                key = False
    return pictures


def _polygenic_exhibits(results: Results[SweepsReportSettings], needed: pd.DataFrame) -> list[Picture | Listing]:
    discovery = results.table("polygenic_discovery", text=["study"])
    grid = results.settings.polygenic
    assert grid is not None
    shown = grid.curves_at or some_of(discovery["or_per_sd"], 4)
    discovery = discovery[discovery["or_per_sd"].isin(shown) & (discovery["scheme"] == discovery["scheme"].iloc[0])]
    studies = {"study": "Study", "study_accuracy": "Its accuracy"} if discovery["study"].notna().any() else {}
    return [
        results.picture("polygenic", "Gain of a polygenic score as a multiple of the MCID.", key=True),
        Listing(
            "polygenic_needed",
            relabel(
                needed.assign(threshold=needed["threshold"].map(percent)),
                scheme="Recentring",
                threshold="Threshold",
                or_per_sd_needed="Odds ratio per SD",
                auc_score_alone="AUC, score alone",
                baseline_auc="AUC, clinical",
                auc="AUC, both",
            ),
            "The weakest polygenic score that reaches the MCID if it is known exactly.",
        ),
        Listing(
            "polygenic_discovery",
            relabel(
                discovery.assign(threshold=discovery["threshold"].map(percent)),
                or_per_sd="Odds ratio per SD",
                threshold="Threshold",
                effective_loci="Effective loci",
                accuracy_needed="Accuracy needed",
                cases_balanced="Cases needed",
                **studies,
            ),
            "The discovery study that a polygenic score needs, with as many controls as cases. A dash means that even "
            "a perfect score falls short.",
        ),
    ]


def _cautions(summary: pd.DataFrame, needed: pd.DataFrame) -> list[str]:
    cautions = [
        "The loci are hypothetical, and assumed independent of the clinical profile. A share of architectures "
        "describes the grid that was tried; it is not the chance that such loci exist."
    ]
    unjudged = {
        *summary.loc[summary["share_reaching_mcid"].isna(), "threshold"],
        *needed.loc[needed["mcid"] == 0, "threshold"],
    }
    if unjudged:
        cautions.append(
            f"The clinical model flags no one at {listing(map(percent, sorted(unjudged)))}. Its MCID there is 0, and "
            "ratios and verdicts are blank. Set dca.tests_per_case to have a target at every threshold."
        )
    if (summary["scheme"] == "global").any() or (needed["scheme"] == "global").any():
        cautions.append(
            "Global recentring leaves the clinical model miscalibrated, and the score gets the credit for repairing "
            "that. It is a sensitivity analysis."
        )
    if (summary["linkage_rho"] > 0).any():
        cautions.append(
            "Linkage raises the gain here, because every linked locus keeps its full causal effect. For several "
            "markers of one causal variant, count one locus and use `tag_r`."
        )
    if uncertain := summary["verdicts_uncertain"].sum():
        cautions.append(
            f"{number(uncertain)} of the {number(summary['architectures'].sum())} verdicts are within two Monte Carlo "
            "errors of the MCID. `value_low` and `value_high` in frontier.csv show how far that can move a frontier."
        )
    if len(needed):
        cautions.append(
            "The polygenic benchmark is optimistic: it takes the loci as known in advance, and the score as "
            "recalibrated in this cohort."
        )
    return cautions


def _methods(sweeps: SweepResults) -> tuple[str, list[str]]:
    settings = sweeps.results.settings
    summary = sweeps.summary
    text = (
        f"Gain was the difference in net benefit (Vickers and Elkin 2006) between the clinical model with and without "
        f"a genetic score, under the same true risks, at {listing(map(percent, settings.thresholds), 20)}. It was "
        f"compared with {definition(settings.mcid)}."
    )
    if sweeps.results.horizon:
        text += f" Risks and odds ratios were those for an event by {sweeps.results.horizon}."
    references = [DECISION_CURVES]
    meanings = {"profile": "each clinical profile's risk", "global": "only the overall event rate"}
    schemes = dict.fromkeys([*summary["scheme"], *(settings.polygenic.scheme if settings.polygenic else [])])
    text += f" Genetic terms were recentred to hold {' or, separately, '.join(meanings[name] for name in schemes)}."
    if sweeps.names:
        cells = summary["architectures"].sum() / len(settings.thresholds)
        text += (
            f" We evaluated {number(cells)} combinations of loci, per-allele odds ratio, allele frequency and "
            "assumptions, with genotypes in Hardy-Weinberg equilibrium and independent of the clinical profile. "
            "Gains with known weights were summed over the exact distribution of the number of risk alleles."
        )
    if sweeps.estimated:
        text += (
            f" For estimated weights, {number(settings.replicates)} discovery studies per combination were drawn as "
            "a Latin hypercube (McKay et al. 1979) shared by all combinations, and the joint distribution of risk "
            "alleles and score was computed by convolution on a lattice. We report the median gain with its Monte "
            f"Carlo error, and call a score reliable if "
            f"{percent(settings.reliable_share)} of studies reach the MCID. Study sizes assume "
            f"{percent(settings.discovery.case_fraction)} cases."
        )
        references.append(_LATIN_HYPERCUBE)
    if settings.polygenic:
        text += (
            " The polygenic benchmark took true and estimated scores as bivariate normal, integrated numerically, and "
            "related accuracy to discovery size and the effective number of loci after Daetwyler et al. (2008)."
        )
        references.append(_POLYGENIC_ACCURACY)
    return text, references


def section(results: Results[SweepsReportSettings]) -> Section:
    sweeps = SweepResults(results)
    needed = results.table("polygenic_needed")
    if pd.isna((sweeps.cells(sweeps.names[0]) if sweeps.names else needed)["mcid"].iloc[0]):
        return too_small_to_show(_TITLE, results)
    exhibits: list[Picture | Listing] = [*_pictures(sweeps)]
    if sweeps.names:
        exhibits += [*_shares(sweeps.summary), _fewest_loci(results, sweeps.names[0])]
    if len(needed):
        exhibits += _polygenic_exhibits(results, needed)
    answer = answer_of(sweeps, needed)
    methods, references = _methods(sweeps)
    cautions = _cautions(sweeps.summary, needed)
    if results.horizon:
        cautions.append("Each odds ratio is that for an event by the horizon. It is not a hazard ratio.")
    return Section(
        title=_TITLE,
        verdict=str(answer),
        answers={"What would it take to reach the clinically important gain?": answer},
        exhibits=exhibits,
        cautions=cautions,
        methods=methods,
        references=references,
    )
