import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from scipy.special import expit
from scipy.stats import mannwhitneyu

from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.analyses.meta.analysis import meta_analyse
from netgain.analyses.meta.release import TABLES
from netgain.analyses.meta.report_sites import judged
from netgain.analyses.meta.settings import site_settings
from netgain.analyses.meta.settings_typed import MetaSettings
from netgain.analyses.meta.site_scores import SiteSettings, judge_sites
from netgain.core.typed import typed
from netgain.errors import InputError
from netgain.release.policy import released
from netgain.tables.writer import table_bytes
from support import checked, demo_config, read

COUNTS = ["tp", "tn", "n_event", "n_nonevent"]


@pytest.fixture
def export():
    """Simulated admissions at five hospitals."""
    rng, size = np.random.default_rng(1), 2000
    rows = pd.DataFrame({"age": rng.normal(60, 10, size).round(), "smoker": rng.integers(2, size=size)})
    rows["hospital"] = rng.choice(list("ABCDE"), size, p=[0.4, 0.3, 0.15, 0.13, 0.02])
    rows["admitted"] = [f"{year}-03-15" for year in rng.integers(2019, 2022, size)]
    return rows.assign(died=rng.binomial(1, expit(-1.5 + 0.06 * (rows["age"] - 60) + rows["smoker"] * 0.8)))


@pytest.fixture
def validate(tmp_path):
    """The sites as studies. `validate.tables` are their own tables, and `validate.settings` the analysis's."""

    def run(rows, by, *, formula="age + smoker", key=b"k" * 32, baseline=None, source=None, **cohort):
        rows.to_csv(tmp_path / "export.csv", index=False)
        cohort = {"data": str(tmp_path / "export.csv"), "outcome": "died", "predictors": ["age", "smoker"], **cohort}
        sampler = {"warmup": 10, "draws": 10, "max_rounds": 1}
        analysis = {"from_cohort": {"by": by, **(source or {})}, "threshold": 0.2, "sampler": sampler}
        sections = {"baseline": {"formula": formula, **(baseline or {})}, "dca": {"tests_per_case": 100}}
        config = checked({"cohort": cohort, "meta": {"a": analysis}, **sections})
        run.settings = typed(MetaSettings, config["meta"]["a"])
        cohort = prepare_cohort(typed(CohortSettings, config["cohort"]), read, key).cohort
        found = judge_sites(cohort, typed(SiteSettings, site_settings(config["meta"]["a"], config)), read)
        run.tables = found.tables
        return found.studies[0]

    return run


def held_out(rows, sites, formula="age + smoker", patient=None):
    """Each row's risk by statsmodels, from a fit without its site and that site's patients."""
    risk = pd.Series(np.nan, rows.index)
    for site in sites.dropna().unique():
        own = sites == site
        rest = ~own if patient is None else ~patient.isin(patient[own])
        risk[own] = smf.logit(f"died ~ {formula}", rows[rest]).fit(disp=0).predict(rows[own])
    return risk


def counted(rows, sites, risk):
    died = rows["died"] == 1
    cells = [died & (risk >= 0.2), ~died & (risk < 0.2), died, ~died]
    return pd.concat(cells, axis=1).groupby(sites).sum().to_numpy()


def by_statsmodels(rows, sites, *args, **keys):
    return counted(rows, sites, held_out(rows, sites, *args, **keys))


def test_counts_equal_those_of_separate_fits(export, validate):
    studies = validate(export, "hospital", formula="age * smoker")
    np.testing.assert_array_equal(studies.counts[COUNTS], by_statsmodels(export, export["hospital"], "age * smoker"))
    assert studies.labels["hospital"].tolist() == list("ABCDE")


@pytest.mark.parametrize("by", ["year", "admitted", "Admitted"])
def test_the_date_column_stands_for_its_year(by, export, validate):
    studies = validate(export, by, date="admitted")
    np.testing.assert_array_equal(studies.counts[COUNTS], by_statsmodels(export, export["admitted"]))
    assert studies.labels[by].tolist() == ["2019", "2020", "2021"]


def test_a_flag_marks_two_sites(export, validate):
    studies = validate(export, "central", flags={"central": {"column": "hospital", "equals": ["A", "C"]}})
    np.testing.assert_array_equal(studies.counts[COUNTS], by_statsmodels(export, export["hospital"].isin(["A", "C"])))


def test_a_model_of_the_site_alone_leaves_the_other_sites_event_rate(export, validate):
    counts = validate(export, "smoker", formula="smoker").counts
    flagged = export.groupby("smoker")["died"].mean().to_numpy()[::-1] >= 0.2
    assert counts["tp"].tolist() == (counts["n_event"] * flagged).tolist()


def test_a_site_in_the_model_loses_its_terms(export, validate):
    predictors = ["age", "smoker", "hospital"]
    studies = validate(export, "hospital", formula="age + smoker + factor(hospital)", predictors=predictors)
    np.testing.assert_array_equal(studies.counts[COUNTS], by_statsmodels(export, export["hospital"]))
    assert studies.notes["site_terms_removed"]
    np.testing.assert_array_equal(
        validate(export, "smoker").counts[COUNTS], by_statsmodels(export, export["smoker"], "age")
    )


@pytest.mark.parametrize("penalty", ["none", "firth"])
def test_a_term_seen_at_one_site_only_is_left_out_of_that_refit(penalty, export, validate):
    export["smoker"] *= export["hospital"] == "A"
    studies = validate(export, "hospital", baseline={"penalty": penalty})
    assert studies.notes["refits_not_finite"] == 1
    without = validate(export, "hospital", formula="age", baseline={"penalty": penalty})
    assert studies.counts.iloc[0].equals(without.counts.iloc[0])


def test_a_separated_refit_is_counted_and_firth_avoids_it(export, validate):
    export["smoker"] *= (export["hospital"] == "A") | (export["died"] == 0)
    studies = validate(export, "hospital")
    assert studies.notes["refits_not_finite"] == 1
    assert studies.counts["tp"][0] <= len(export.query("hospital == 'A' and died == 1 and smoker == 0"))
    assert validate(export, "hospital", baseline={"penalty": "firth"}).notes["refits_not_finite"] == 0


@pytest.mark.parametrize(("missing", "noted"), [(302, 300), (3, None)])
def test_admissions_without_a_site_are_in_every_refit(missing, noted, export, validate):
    export = export[export["hospital"] != "E"].reset_index(drop=True)
    export.loc[: missing - 1, "hospital"] = None
    studies = validate(export, "hospital")
    np.testing.assert_array_equal(studies.counts[COUNTS], by_statsmodels(export, export["hospital"]))
    found = [tables["settings"].set_index("key")["value"] for tables in shared(studies, validate)]
    assert [run["admissions_without_site"] for run in found] == [missing, noted]


def test_coded_sites_depend_neither_on_the_key_nor_on_the_order_of_rows(export, validate):
    def published(rows, key):
        studies = validate(rows, "hospital", key=key, keep={"hospital": "code"})
        assert studies.labels["hospital"].tolist() == [f"Group {row}" for row in range(1, 6)]
        tables = validate.tables | meta_analyse(studies, validate.settings, 1).tables
        return [table_bytes(table) for table in tables.values()]

    assert published(export, b"a" * 32) == published(export[::-1], b"b" * 32)


def shared(studies, validate, min_cell=5):
    """The exact tables, and those that the policy lets out."""
    exact = meta_analyse(studies, validate.settings, 1).tables | validate.tables
    return exact, {name: released(table, TABLES[name], min_cell) for name, table in exact.items()}


def test_a_site_of_few_patients_shows_nothing_about_itself(export, validate):
    export.loc[:1, "hospital"] = "Annexe"
    exact, tables = shared(validate(export.assign(crp=export["age"] % 7), "hospital", source={"add": "crp"}), validate)
    assert "Annexe" in set(exact["forest"]["hospital"])
    for name in ("studies", "voi_centers", "forest", "sites", "performance", "gain"):
        assert b"Annexe" not in table_bytes(tables[name])
        own = tables[name].query("row == 2").drop(columns=["row", "threshold"], errors="ignore")
        assert set(own["labels"]) == set(own["hospital"]) == {"Group 2"}
        assert own.select_dtypes("number").isna().all(axis=None)
    assert tables["voi_centers"].query("row == 2")["winner"].isna().all()


def test_a_site_of_few_events_shows_its_name_and_rounded_size_alone(export, validate):
    export = export.drop(export.query("hospital == 'E' and died == 1").index[3:])
    _, tables = shared(validate(export, "hospital"), validate)
    own = tables["forest"].query("hospital == 'E'")
    assert own[["estimate", "lower", "upper", "prevalence"]].isna().all(axis=None)
    assert set(own["n"]) == {5 * round((export["hospital"] == "E").sum() / 5)}
    assert set(own["estimate_source"]) == {"suppressed"}
    assert tables["studies"].groupby("hospital")["suppressed"].all().tolist() == [False] * 4 + [True]
    assert tables["forest"].query("hospital != 'E'")[["estimate", "lower", "upper"]].notna().all(axis=None)


def test_shared_estimates_cannot_tell_apart_counts_that_round_alike(export, validate):
    studies = validate(export, "hospital")

    def last_site(counts):
        studies.counts.loc[4, COUNTS] = counts
        studies.patients.loc[4] = [counts[2] + counts[3], *counts[2:]]
        tables = shared(studies, validate)[1]
        return [tables[name].query("row == 5") for name in ("forest", "studies", "voi_centers")]

    one_missed = last_site([20, 61, 21, 101])
    assert list(map(table_bytes, one_missed)) == list(map(table_bytes, last_site([18, 57, 22, 99])))
    assert one_missed[0]["estimate"].tolist() == pytest.approx([0.0833, np.nan, 1, 0.6], nan_ok=True)


def test_a_cohort_of_too_few_events_shows_no_pooled_result(export, validate):
    _, tables = shared(validate(export, "hospital"), validate, min_cell=900)
    assert tables["summary"].select_dtypes("number").isna().all(axis=None)
    assert tables["verdict"]["verdict"].isna().all()


def test_the_thresholds_are_those_of_the_decision_curves_in_their_order():
    config = demo_config("cohort") | {"dca": {"thresholds": [0.2, 0.05, 0.1]}}
    config["meta"] = {"all": {"from_cohort": "year"}, "own": {"from_cohort": "year", "threshold": 0.3}}
    found = checked(config)["meta"].values()
    assert [[own["threshold"], *own["further_thresholds"]] for own in found] == [[0.2, 0.05, 0.1], [0.3]]


@pytest.mark.parametrize(
    ("by", "message"),
    [
        ("died", "which is cohort.outcome"),
        ("country", "has 1 value"),
        ("morgue", "too few events or non-events remain"),
        ("hospitl", "Did you mean 'hospital'"),
    ],
)
def test_a_column_that_marks_no_sites_is_refused(by, message, export, validate):
    with pytest.raises(InputError, match=message):
        validate(export.assign(country="X", morgue=export["died"]), by)


def test_from_cohort_needs_a_cohort():
    with pytest.raises(InputError, match="needs the section cohort"):
        checked({"meta": {"a": {"from_cohort": "year", "threshold": 0.1}}})


def test_a_left_out_sites_patients_take_their_other_rows_along(export, validate):
    export["patient"] = np.arange(len(export)) // 2
    counts = validate(export, "hospital", patient="patient").counts[COUNTS]
    np.testing.assert_array_equal(counts, by_statsmodels(export, export["hospital"], patient=export["patient"]))
    assert (counts != by_statsmodels(export, export["hospital"])).any(axis=None)


def test_patients_who_are_in_every_site_leave_nothing_to_fit(export, validate):
    export = export.assign(patient=np.arange(len(export)) // 2, visit=np.arange(len(export)) % 2)
    with pytest.raises(InputError, match="every row of the patients who have it"):
        validate(export, "visit", patient="patient")


@pytest.mark.parametrize("way", ["published", "use", "terms", "file", "column"])
def test_a_given_equation_is_judged_as_it_is_and_named(way, export, validate, tmp_path):
    terms = {"intercept": 2.0, "age": -0.06, "smoker": 0.3}
    file = tmp_path / "old.csv"
    pd.Series(terms).rename_axis("term").rename("estimate").to_csv(file)
    export["score"] = expit(2 - 0.06 * export["age"] + 0.3 * export["smoker"])
    keys, name = {
        "published": ({"baseline": {"published": str(file), "use": "published"}}, "the published equation"),
        "use": ({"baseline": {"use": str(file)}}, "the equation in old.csv"),
        "terms": ({"source": {"equation": terms}}, "the given equation"),
        "file": ({"source": {"equation": str(file)}}, "the equation in old.csv"),
        "column": ({"source": {"risk_column": "score"}}, "the “score” model"),
    }[way]
    counts = validate(export, "hospital", **keys).counts[COUNTS]
    np.testing.assert_array_equal(counts, counted(export, export["hospital"], export["score"]))
    assert judged(validate.settings.from_cohort) == name
    assert validate.tables["pooled_performance"].query("measure == 'auc'")["upper"].item() < 0.5


def test_each_sites_auc_and_calibration_are_those_of_its_held_out_risks(export, validate):
    validate(export, "hospital")
    found = validate.tables["performance"].set_index(["hospital", "measure"])
    for site, rows in export.assign(risk=held_out(export, export["hospital"])).groupby("hospital"):
        cases, others = (rows.loc[rows["died"] == died, "risk"].round(10) for died in (1, 0))
        line = smf.logit("died ~ np.log(risk / (1 - risk))", rows).fit(disp=0, cov_type="HC0")
        auc = mannwhitneyu(cases, others).statistic / (len(cases) * len(others))
        expected = [auc, len(cases) / rows["risk"].sum(), line.params.iloc[1]]
        assert found.loc[site, "estimate"].tolist() == pytest.approx(expected, rel=1e-4)  # the refits' tolerance
        slope = found.loc[site, "calibration_slope"]
        error = line.bse.iloc[1] * np.sqrt(len(rows) / (len(rows) - 1))
        assert slope["upper"] - slope["estimate"] == pytest.approx(1.959964 * error, rel=1e-3)


def with_marker(effect, sites=12, size=6000):
    rng = np.random.default_rng(2)
    rows = pd.DataFrame({"age": rng.normal(60, 10, size).round(), "smoker": rng.integers(2, size=size)})
    rows = rows.assign(hospital=rng.integers(sites, size=size), crp=rng.lognormal(size=size).round(3))
    return rows.assign(died=rng.binomial(1, expit(-1.6 + 0.04 * (rows["age"] - 60) + effect * np.log(rows["crp"]))))


@pytest.mark.parametrize(
    ("effect", "harm", "expected"),
    [
        (1, 0, ["worthwhile", "gain", "gain"]),
        (0, 0, ["too_small", "unclear", "unclear"]),
        (1, 0.1, ["too_small", "loss", "loss"]),
    ],
)
def test_a_markers_gain_is_that_of_separate_fits_and_its_verdict_follows_the_truth(effect, harm, expected, validate):
    rows = with_marker(effect)
    validate(rows, "hospital", source={"add": "log(crp)", "harm": harm})
    before, after = (held_out(rows, rows["hospital"], f"age + smoker{more}") >= 0.2 for more in ("", "+ np.log(crp)"))
    gains = ((after.astype(int) - before) * (rows["died"] - 0.2) / 0.8).groupby(rows["hospital"])
    gain = validate.tables["gain"]
    np.testing.assert_allclose(gain["estimate"], gains.mean(), atol=1e-9)
    np.testing.assert_allclose(gain["upper"] - gain["estimate"], 1.959964 * gains.sem(), atol=1e-7)
    pooled = validate.tables["added_value"].iloc[0]
    assert pooled[["verdict", "direction", "new_direction"]].tolist() == expected
    assert pooled["mcid"] == 0.01


def test_many_small_sites_average_what_the_whole_cohort_shows(validate):
    rows = with_marker(1, sites=200, size=6000)
    validate(rows, "hospital", source={"add": "log(crp)"})
    pooled = validate.tables["pooled_performance"].query("model == 'with_marker'").set_index("measure")["estimate"]
    risk = smf.logit("died ~ age + smoker + np.log(crp)", rows).fit(disp=0).predict()
    cases, others = (risk[rows["died"] == died] for died in (1, 0))
    auc = mannwhitneyu(cases, others).statistic / (len(cases) * len(others))
    # One standard error each.
    assert pooled["auc"] == pytest.approx(auc, abs=0.008)
    assert pooled["oe_ratio"] == pytest.approx(1, abs=0.03)
    assert pooled["calibration_slope"] == pytest.approx(1, abs=0.045)


def test_dropped_rows_are_counted_by_site_and_a_site_that_vanished_is_kept_in_view(export, validate):
    export["crp"] = np.arange(len(export)) % 7.0
    export.loc[export["hospital"] == "B", "crp"] = np.nan
    export.loc[export["hospital"] == "C", "age"] = np.nan
    export.loc[export.query("hospital == 'A'").index[:12], "age"] = np.nan
    studies = validate(export, "hospital", source={"add": "crp"}, incomplete="drop")
    sizes = export["hospital"].value_counts()
    sites = validate.tables["sites"].set_index("hospital")
    assert sites["dropped"].to_dict() == {"A": 12, "D": 0, "E": 0, "B": sizes["B"], "C": sizes["C"]}
    assert (sites["n"] + sites["dropped"]).to_dict() == sizes.to_dict()
    assert (len(studies), studies.notes["rows_dropped"]) == (3, sites["dropped"].sum())


def test_a_site_that_never_measured_the_marker_is_named_and_does_not_dilute_its_gain(validate):
    rows = with_marker(1, sites=4, size=1200)
    rows.loc[rows["hospital"] == 2, "crp"] = np.nan
    rows.loc[rows.query("hospital == 0").index[:20], "age"] = np.nan
    with pytest.warns(UserWarning, match="'crp' was never recorded"):
        studies = validate(rows, "hospital", source={"add": "log(crp)"})
    sites = validate.tables["sites"]
    assert sites["never_recorded"].tolist() == ["", "", "crp", ""]
    assert sites["imputed"].tolist() == [20, 0, sites["n"][2], 0]
    assert (len(studies), studies.notes["rows_dropped"], studies.notes["imputed"]) == (4, 0, True)
    assert validate.tables["gain"]["hospital"].tolist() == ["0", "1", "3"]
    before, after = validate.tables["performance"].query("measure == 'auc' and hospital == '2'")["estimate"]
    assert after - before < 0.03  # an imputation that saw the outcome would raise it by 0.1 or more


def followed(size=4000):
    """Exponential times whose risk by day 100 is known, censored at a rate that differs by hospital."""
    rng = np.random.default_rng(3)
    rows = pd.DataFrame({"age": rng.normal(60, 10, size).round(), "smoker": rng.integers(2, size=size)})
    rows["hospital"] = rng.integers(4, size=size)
    time = rng.exponential(400 * np.exp(-0.06 * (rows["age"] - 60)))
    lost = rng.exponential(np.array([80, 150, 300, 1000])[rows["hospital"]])
    return rows.assign(days=np.minimum(time, lost), died=(time <= lost).astype(int), by_horizon=time <= 100)


def test_censored_sites_show_what_complete_follow_up_would(validate):
    rows = followed()
    survival = {"time": "days", "horizon": 100}
    validate(rows, "hospital", survival=survival)
    measured = validate.tables["pooled_performance"].set_index("measure")["estimate"]
    # The true risks, so that both analyses flag the same patients and only the censoring differs.
    rows["truth"] = -np.expm1(-np.exp(0.06 * (rows["age"] - 60)) / 4)
    source = {"risk_column": "truth"}
    censored = validate(rows, "hospital", source=source, survival=survival).counts
    complete = validate(rows.assign(died=rows["by_horizon"].astype(int)), "hospital", source=source).counts
    for share in ("n_event / (n_event + n_nonevent)", "tp / n_event", "tn / n_nonevent"):
        np.testing.assert_allclose(
            censored.eval(share), complete.eval(share), atol=0.06
        )  # two errors in the worst site
    assert censored.eval("n_event + n_nonevent").is_monotonic_increasing  # less censoring, more information
    assert censored["n_event"].sum() < complete["n_event"].sum()
    expected = validate.tables["pooled_performance"].set_index("measure")["estimate"]
    np.testing.assert_allclose(measured, expected, rtol=0.05)


def test_a_site_that_is_not_followed_to_the_horizon_is_refused_with_the_reason(validate):
    rows = followed(800)
    rows.loc[(rows["hospital"] == 0) & (rows["days"] > 50), ["days", "died"]] = [50, 0]
    with pytest.raises(InputError, match="no one is followed up to the horizon"):
        validate(rows, "hospital", survival={"time": "days", "horizon": 100})


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ({"add": "crp", "risk_column": "age"}, "has add and risk_column. Keep one"),
        ({"harm": 0.01}, "there is no `add`"),
        ({"add": "log(crp"}, "from_cohort.add: "),
        ({"add": "died"}, "which is cohort.outcome"),
        ({"equation": {"age": 0.1}}, "from_cohort.equation: An equation needs one term called `intercept`"),
        ({"risk_column": "age"}, "is not a risk from 0 to 1"),
    ],
)
def test_a_mistake_in_what_is_judged_is_refused(source, message, export, validate):
    with pytest.raises(InputError, match=message):
        validate(export, "hospital", source=source)
