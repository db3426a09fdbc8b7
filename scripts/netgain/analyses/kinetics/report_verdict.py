"""The report's sentences on a kinetics analysis. Only what has converged, and what the visits show, is quoted.

In the shared copy the rows of a small group are blank, flags included, and so are never quoted.
"""

from collections.abc import Iterator

import pandas as pd

from netgain.analyses.kinetics.convergence import CONVERGED
from netgain.analyses.kinetics.report_names import quantity_words
from netgain.core.frames import row_with_most
from netgain.errors import listing
from netgain.labels import label
from netgain.report.answers import Answer
from netgain.report.parts import number, percent

FEATURES = {"y0": "Baseline", "y1": "Peak", "t1": "Days to peak", "half_time": "Days from peak to half"}
_NAMED = 2
_MOST_UNCONVERGED = 6


def holds(flags: pd.Series) -> pd.Series:
    """Where a flag is true, and neither false nor blank."""
    return flags.eq(True).fillna(False).astype(bool)


def fails(flags: pd.Series) -> pd.Series:
    return flags.eq(False).fillna(False).astype(bool)


def in_stratum(table: pd.DataFrame, stratum: object) -> str:
    """Nothing, unless `table` has several strata."""
    return f" in stratum {stratum}" if table["stratum"].nunique() > 1 else ""


def _limits(row: pd.Series) -> str:
    return f"{number(row['lower'], 2)} to {number(row['upper'], 2)}"


def _course(quoted: pd.DataFrame) -> str:
    """What one biomarker does, from those of its features that may be quoted."""
    value = {name: number(median, 2) for name, median in quoted["median"].items()}
    start = f" from {value['y0']}" if "y0" in value else ""
    when = f" around day {value['t1']}" if "t1" in value else ""
    clauses = []
    if "y1" in value:
        clauses.append(f"rises{start} to a peak of {value['y1']}{when}")
    else:
        clauses += [f"starts at {value['y0']}"] if start else []
        clauses += [f"peaks{when}"] if when else []
    if "half_time" in value:
        clauses.append(f"is down to half its peak {value['half_time']} days after it")
    return " and ".join(clauses)


def curve_answer(typical: pd.DataFrame, level: float) -> Answer:
    """From the `FEATURES` of the typical subject, by one model in each stratum."""
    curves = typical.groupby(["stratum", "biomarker"], sort=False)
    usable = typical[holds(typical["converged"]) & holds(typical["seen"])]
    courses = []
    intervals = []
    for (stratum, biomarker), rows in list(usable.groupby(["stratum", "biomarker"], sort=False))[:_NAMED]:
        name = f"{label(biomarker)}{in_stratum(typical, stratum)}"
        quoted = rows.set_index("parameter")
        courses.append(f"{name} {_course(quoted)}")
        limits = ", ".join(f"{FEATURES[str(feature)].lower()} {_limits(row)}" for feature, row in quoted.iterrows())
        intervals.append(f"for {name}, {limits}")
    reasons = {
        "its estimate has not converged": fails(typical["converged"]).any(),
        "the visits do not show it": fails(typical["seen"]).any(),
        "it rests on too few subjects to be shared": typical["converged"].isna().any(),
    }
    why = ", or ".join(reason for reason, applies in reasons.items() if applies)
    if not courses:
        return Answer(
            "This analysis cannot say how the biomarkers rise and fall.", f"For each part of the curve, {why}."
        )
    numbers = [f"The {percent(level)} credible intervals are: {'; '.join(intervals)}."]
    numbers += [f"A part of a curve is left unsaid where {why}."] if why else []
    numbers += ["The table gives the other curves."] if curves.ngroups > len(courses) else []
    return Answer(f"In a typical subject, {'; '.join(courses)}.", " ".join(numbers))


def correlation_sentence(population: pd.DataFrame, level: float) -> str:
    """Rounding keeps a limit's sign, so both copies find the same."""
    pairs = population[population["quantity"] == "cor_biomarker"].dropna(subset="converged")
    usable = pairs[holds(pairs["converged"])]
    if usable.empty:
        return "" if pairs.empty else "The estimates of the biomarkers' correlation have not converged."
    strongest = row_with_most(usable, usable["median"].abs())
    estimate = f"{number(strongest['median'], 2)} ({percent(level)} interval {_limits(strongest)})"
    where = in_stratum(population, strongest["stratum"])
    clear = int((usable["lower"] * usable["upper"] > 0).sum())
    if len(pairs) == 1:
        finding = "The biomarkers are correlated" if clear else "The data do not show the biomarkers to be correlated"
        return f"{finding} within subjects{where}: {estimate}."
    rest = f" Another {len(pairs) - len(usable)} did not converge." if len(usable) < len(pairs) else ""
    return (
        f"Of {len(usable)} correlations between biomarkers, {clear} {'has' if clear == 1 else 'have'} an interval that "
        f"excludes 0 (chance alone would give about {number(len(usable) * (1 - level), 1)}); the strongest is that of "
        f"{strongest['biomarker']}{where}, at {estimate}.{rest}"
    )


def comparison_sentence(comparison: pd.DataFrame) -> str:
    judged = comparison.dropna(subset="preferred")
    if not judged["stratum"].duplicated().any():
        return ""
    winners = judged[holds(judged["preferred"])].groupby("model")["stratum"].agg(listing)
    if winners.empty:
        return "No model can be named the better predictor of a new subject."
    stratified = comparison["stratum"].nunique() > 1
    named = [f"the {model} model{f' in {strata}' * stratified}" for model, strata in winners.items()]
    return f"Of the models fitted, a new subject is best predicted by {listing(named)}."


def recovery_sentence(recovery: pd.DataFrame, level: float) -> str:
    if recovery.empty:
        return ""
    covered = holds(recovery.loc[holds(recovery["converged"]), "covered"])
    if covered.empty:
        return "The data are simulated."
    return (
        f"The data are simulated; of the {len(covered)} quantities that converged, {covered.sum()} have the truth "
        f"within their {percent(level)} interval."
    )


def unconverged(population: pd.DataFrame) -> str:
    """The names of one fit's quantities that have not converged, the worst first."""
    failed = population[fails(population["converged"])]
    order = (-CONVERGED.shortfall(failed["rhat"], failed["ess_bulk"])).argsort(kind="stable")
    return listing(quantity_words(failed.iloc[order]), _MOST_UNCONVERGED)


def alarms(diagnostics: pd.DataFrame, population: pd.DataFrame) -> Iterator[str]:
    for _, fit in diagnostics[fails(diagnostics["converged"]) | fails(diagnostics["curves_converged"])].iterrows():
        own = population[(population["stratum"] == fit["stratum"]) & (population["model"] == fit["model"])]
        name = f"The {fit['model']} model{in_stratum(diagnostics, fit['stratum'])}"
        yield f"{name} {not_converged(fit, own)}"


def not_converged(fit: pd.Series, population: pd.DataFrame) -> str:
    """What failed and what to do, to follow the name of the fit. `fit` is its row of diagnostics.csv."""
    curves = f"R-hat up to {number(fit['curve_max_rhat'])}, bulk ESS down to {fit['curve_min_ess_bulk']:,.0f}"
    if fit["converged"]:
        return f"has typical curves that have not converged ({curves}). Do not quote them. Raise sampler.max_draws."
    failed = unconverged(population)
    return (
        f"has not converged (R-hat up to {number(fit['max_rhat'])}, bulk ESS down to {fit['min_ess_bulk']:,.0f}). "
        f"{f'Do not quote {failed}. ' * bool(failed)}"
        f"Its typical curves have {'' if fit['curves_converged'] else 'not '}converged ({curves}). {_remedy(fit)}"
    )


def _remedy(fit: pd.Series) -> str:
    if fit["noise"] == "normal" and fit["n_re_exposed"] != 0:  # a blank count is a small one
        other = "" if fit["model"] == "kronecker" else ", or the kronecker model"
        return f"Late rises can split the posterior in two: try `noise: t`{other}."
    return "Raise sampler.max_draws, or tighten the priors of what the visits cannot show."


def noise_notes(diagnostics: pd.DataFrame, name: str, asked: str, *, rounded: bool = False) -> Iterator[str]:
    """Where subjects seem re-exposed, and where a fit moved to t noise for it. `asked` is the config's `noise`."""
    for _, fit in diagnostics.dropna(subset="noise").iterrows():
        model = f"the {fit['model']} model{in_stratum(diagnostics, fit['stratum'])}"
        count = fit["n_re_exposed"]
        if count != 0:
            who = "a few subjects" if pd.isna(count) else f"{'about ' * rounded}{count:,.0f} of the subjects"
            yield (
                f"Under {model}, {who} rose or peaked late, as after a second exposure, which the curve does not "
                f"describe (work/kinetics/{name}/re_exposed.csv)."
            )
        if asked == "auto" and fit["noise"] == "t":
            yield (
                f"Late rises can split the posterior under normal noise, so {model} has Student-t noise, and its "
                "`noise_sd` is the scale of that t. Set `noise` to choose."
            )


def fit_warnings(diagnostics: pd.DataFrame, name: str, asked: str) -> Iterator[str]:
    """What the terminal and the log say of the fits. The report's alarms give the details."""
    for _, fit in diagnostics[~diagnostics["converged"]].iterrows():
        where = in_stratum(diagnostics, fit["stratum"])
        yield f"kinetics.{name}: The {fit['model']} model{where} has not converged; population.csv shows where."
    for note in noise_notes(diagnostics, name, asked):
        yield f"kinetics.{name}: {note}"
