"""The short tables of the layer's section of the report."""

from collections.abc import Iterator

import pandas as pd

from netgain import labels
from netgain.analyses.layer.rows import SAME, TRUTHS, departures, first_of, where
from netgain.core.frames import Tables
from netgain.report.parts import Listing, percent, relabel

_SCORES = ["realised", "ceiling"]


def _shown(rows: pd.DataFrame, per_1000: str = "", percents: str = "", **headers: str) -> pd.DataFrame:
    """Under readable headers, with the columns `per_1000` and `percents` converted."""
    rows = rows.assign(**{name: 1000 * rows[name] for name in per_1000.split()})
    rows = rows.assign(**{name: rows[name].map(percent) for name in percents.split()})
    return relabel(rows, **headers)


def _gains(rows: pd.DataFrame, *, null: bool, **more: str) -> pd.DataFrame:
    return _shown(
        rows,
        "gain gain_lower gain_upper mcid perfect_gain null_gain",
        "threshold p_meets_mcid",
        **more,
        threshold="Threshold",
        gain="Gain",
        **({"null_gain": "Gain if no effect"} if null else {}),
        gain_lower="Lower",
        gain_upper="Upper",
        mcid="Would matter",
        perfect_gain="A perfect test",
        p_meets_mcid="Chance that it is enough",
        extra_cases_per_1000="Extra cases",
        number_needed_to_test="Number needed to test",
    )


def _samples(rows: pd.DataFrame, headline: pd.Series, *free: str) -> pd.DataFrame:
    """Of each scenario, the first variant with every value of `free`, and how it departs from the headline."""
    rows = pd.concat([first_of(own, *free) for _, own in rows.groupby("scenario", sort=False)] or [rows])
    return rows.assign(variant=departures(rows, headline))


def short_tables(tables: Tables, headline: str, level: str) -> Iterator[Listing]:
    gain = where(tables["gain"], level="all")
    names = {"scenario": "Scenario", "variant": "Variant"}
    first = gain.iloc[0]
    in_subgroup = bool(where(tables["populations"], population=first["population"])["offset"].any())
    lead = first_of(where(gain, scenario=headline, score=_SCORES), "panel")
    yield Listing(
        "gain",
        _gains(lead, null=in_subgroup, panel="Markers", score="Score"),
        f"Per 1,000 {labels.rows('admissions')}, under the {TRUTHS[lead['truth'].iloc[0]]}: medians over their "
        f"draws, with {level} ranges. The number needed to test is 1 / gain.",
        key=True,
    )
    yield Listing(
        "research",
        _shown(
            first_of(where(tables["information"], scenario=headline), "panel"),
            "test_harm evpi partial_evpi partial_evpi_mcse",
            "threshold p_worth_testing variance_share",
            panel="Markers",
            threshold="Threshold",
            test_harm="Harm of testing",
            p_worth_testing="Testing is better",
            evpi="Value of knowing all",
            term="Term",
            partial_evpi="Of knowing this term",
            partial_evpi_mcse="Its simulation error",
            variance_share="Share of variance",
        ),
        f"The expected value of perfect information, in net benefit per 1,000 {labels.rows('admissions')}.",
    )
    others = _samples(where(gain, score="realised"), first, "population", "effects", "modifier")
    others = others.drop_duplicates(["variant", "threshold"])
    yield Listing(
        "scenarios",
        _gains(others[others["variant"] != SAME], null=True, **names),
        f"The realised score under other assumptions, per 1,000 {labels.rows('admissions')}; gain.csv has every "
        "variant. "
        "A gain that would remain if the markers had no effect is not information.",
    )
    yield Listing(
        "accuracy",
        _shown(
            _samples(where(tables["accuracy"], level="all", score=_SCORES), first, "panel"),
            **names,
            score="Score",
            auc="AUC",
            auc_gain="AUC gain",
            nri_first_cut="NRI, first threshold",
            nri_all_cuts="NRI, all thresholds",
            nri_continuous="Continuous NRI",
        ),
        "Discrimination and reclassification. NRI can be large where decisions hardly change.",
    )
    yield Listing(
        "studies",
        _shown(
            _samples(where(tables["studies"], score="realised"), first, "population"),
            "exact_gain lower upper",
            "threshold p_positive p_meets_mcid",
            **names,
            threshold="Threshold",
            exact_gain="True gain",
            lower="Observed, lower",
            upper="Observed, upper",
            p_positive="Estimate is above 0",
            p_meets_mcid="Estimate is enough",
        ),
        f"How the realised score's gain would vary by chance in a study of the population's size, per 1,000, with "
        f"{level} ranges. The two shares are not power: they count estimates, however wide their intervals, and a "
        "useless marker's is above 0 about half the time.",
    )
    headers = {"effects": "Effects", "term": "Term", "frequency": "Frequency", "median": "Median"}
    headers |= {"lower": "Lower", "upper": "Upper"}
    if not tables["terms"]["adjusted"].all():
        headers["conditional"] = "Median, made conditional"
    if tables["terms"]["explained"].any():
        headers["explained"] = "Variance explained by the predictors"
    yield Listing(
        "terms",
        relabel(tables["terms"], **headers),
        f"Log odds ratios (per copy, for yes against no, or per SD) with {level} limits.",
    )
    yield Listing(
        "populations",
        _shown(
            where(tables["populations"], level="all").drop_duplicates("population"),
            percents="share event_rate",
            population="Population",
            share="Share of the cohort",
            event_rate="Event rate",
            offset="Offset (log odds)",
        ),
        "The populations.",
    )
