"""A meta-analysis's figures and tables in the report."""

from collections.abc import Iterator

import pandas as pd

from netgain.analyses.meta.names import METRICS
from netgain.analyses.meta.report_settings import MetaReportSettings
from netgain.analyses.meta.sources import fallbacks
from netgain.report.parts import Listing, Picture, Results, number, percent, relabel

_SCOPES = {
    "pooled": "Median setting",
    "predictive": "New setting",
    "pooled_known": "Known prevalence, pooled accuracy",
    "pooled_known_conditional": "Known prevalence, accuracy expected there",
    "predictive_known": "Known prevalence, new setting",
    "parameter": "Parameter",
}
_VALUES = {
    "expected_net_benefit_model": "Expected net benefit of the model",
    "expected_net_benefit_treat_all": "Expected net benefit of treating all",
    "strategy_gap": "Lead of the best strategy over the next",
    "evpi_population": "Knowing the average over settings (population EVPI)",
    "evpi_cluster": "Knowing each setting's own figures (cluster EVPI)",
    "evppi_prevalence": "Knowing each setting's prevalence (EVPPI)",
}
_WORDS = {
    "net_benefit_treat_all": "Net benefit of treating all",
    "net_benefit_gain": "Gain over treating all",
    "prob_useful": "Probability of being useful",
}


def _words(name: str) -> str:
    return _WORDS.get(name, name.replace("_", " ").capitalize())


def exhibits(results: Results[MetaReportSettings], verdicts: pd.DataFrame) -> list[Picture | Listing]:
    summary = results.table("summary")
    forest = results.table("forest", text=["labels"])
    level = percent(results.settings.interval)
    net_benefit, *other_plots = (_forest_picture(results, forest, metric) for metric in METRICS)
    return [
        net_benefit,
        _verdicts(verdicts, level),
        _headline(summary, level),
        *_value_tables(results.table("voi"), results.table("voi_centers", text=["labels"]), results.settings),
        *other_plots,
        _all_scopes(summary, level),
        _diagnostics(results),
        results.picture("trace", "The first four chains, which should overlap and show no trend."),
    ]


def _forest_picture(results: Results[MetaReportSettings], forest: pd.DataFrame, metric: str) -> Picture:
    sources = fallbacks(forest[forest["metric"] == metric], center=results.settings.forest.center, marked=False)
    caption = f"{_words(metric)} at a threshold of {percent(results.settings.threshold)}. {sources}"
    return results.picture(f"forest_{metric}", caption.strip(), key=metric == "net_benefit")


def _named(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(quantity=rows["quantity"].map(_words), scope=rows["scope"].map(_SCOPES))


def _verdicts(verdicts: pd.DataFrame, level: str) -> Listing:
    gains = {
        "pooled_gain": "Median setting",
        "pooled_lower": "Lower",
        "pooled_upper": "Upper",
        "gain": "New setting",
        "lower": "From",
        "upper": "To",
    }
    rows = verdicts.assign(
        threshold=verdicts["threshold"].map(percent),
        verdict=verdicts["verdict"].map(_words, na_action="ignore"),
        **{name: 1000 * verdicts[name] for name in gains},
    )
    table = relabel(rows, threshold="Threshold", verdict="Verdict", prob_useful=_WORDS["prob_useful"], **gains)
    caption = (
        f"Gain per 1,000 over the better of treating everyone and no one, with its {level} credible interval in the "
        f"median setting and its {level} prediction interval in a new one."
    )
    return Listing("verdict", table, caption, key=len(verdicts) > 1)


def _headline(summary: pd.DataFrame, level: str) -> Listing:
    pooled, new = (_named(summary[summary["scope"] == scope]) for scope in ("pooled", "predictive"))
    table = relabel(pooled, quantity="Quantity", median="Median setting", lower="Lower", upper="Upper").merge(
        relabel(new, quantity="Quantity", median="New setting", lower="From", upper="To")
    )
    caption = (
        f"Posterior medians, with the {level} credible interval of the median setting and the {level} prediction "
        "interval of a new one."
    )
    return Listing("pooled", table, caption, key=True)


def _all_scopes(summary: pd.DataFrame, level: str) -> Listing:
    # Relative utility is unbounded below, so its mean over new settings is unstable.
    unstable = (summary["quantity"] == "relative_utility") & summary["scope"].str.startswith("predictive")
    rows = _named(summary).assign(mean=summary["mean"].mask(unstable))
    table = relabel(
        rows, scope="Scope", quantity="Quantity", mean="Mean", median="Median", lower="Lower", upper="Upper"
    )
    return Listing("summary", table, f"Every quantity and parameter, with {level} limits.")


def rhat_text(rhat: float, results: Results) -> str:
    """With as many decimals as this copy holds."""
    return "–" if pd.isna(rhat) else f"{rhat:.{2 if results.rounded else 3}f}"


def _diagnostics(results: Results) -> Listing:
    rows = _named(results.table("diagnostics")).round({"ess_bulk": 0, "ess_tail": 0})
    rows["rhat"] = [rhat_text(rhat, results) for rhat in rows["rhat"]]
    headers = {"rhat": "R-hat", "ess_bulk": "Bulk ESS", "ess_tail": "Tail ESS", "passed": "Passed"}
    return Listing("diagnostics", relabel(rows, quantity="Quantity", scope="Scope", **headers), "Convergence.")


def _value_tables(voi: pd.DataFrame, centers: pd.DataFrame, settings: MetaReportSettings) -> Iterator[Listing]:
    if len(voi):
        rows = voi.assign(quantity=voi["quantity"].map(_VALUES), value=1000 * voi["value"], mcse=1000 * voi["mcse"])
        headers = {"quantity": "Quantity", "value": "Per 1,000", "mcse": "Monte Carlo error"}
        caption = "Expected net benefit, and what perfect information would add to it."
        if population := settings.voi.population:
            headers |= {"net_true_positives": "Net true positives", "interventions_avoided": "Interventions avoided"}
            caption += f" The last two columns say the same for {number(population)} patients."
        yield Listing("voi", relabel(rows, **headers), caption, key=True)
    if len(shown := centers.dropna(subset="winner")):
        values = {"net_benefit_model": "Model", "net_benefit_treat_all": "Treat all", "evpi_center": "EVPI"}
        rows = shown.assign(winner=shown["winner"].map(_words), **{name: 1000 * shown[name] for name in values})
        table = relabel(rows.fillna({"labels": ""}), row="Row", labels="Setting", winner="Best strategy", **values)
        yield Listing("centers", table, "Each setting's net benefit and the value of knowing it exactly, per 1,000.")
