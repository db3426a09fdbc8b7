"""Table 1, the odds ratios, the nomogram and the checklist, against hand calculations and the model itself."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose
from scipy.special import expit, logit

from netgain.analyses.paper.figures_scales import nomogram, two_nomograms
from netgain.analyses.paper.flow import cohort_stages
from netgain.analyses.paper.tripod import checklist, has_findings


def test_table_one_describes_each_outcome_before_imputation(paper, patients):
    data = patients.assign(crp=patients["crp"].mask(patients.index % 10 == 0))
    table = paper(data, "y ~ crp + stage + smoker").copy("table_one").fillna({"level": ""})
    table = table.set_index(["group", "variable", "level"])
    cases, others = (data[data["y"] == value] for value in (1, 0))
    crp = table.loc["event", "crp", ""]
    assert (crp["n"], crp["missing"]) == (cases["crp"].count(), cases["crp"].isna().sum())
    assert_allclose(crp["q50"], cases["crp"].median())
    spread = np.sqrt((cases["crp"].var() + others["crp"].var()) / 2)
    assert_allclose(crp["smd"], (cases["crp"].mean() - others["crp"].mean()) / spread)
    p, q = ((own["stage"] == "III").mean() for own in (cases, others))
    assert_allclose(table.loc[("event", "stage", "III"), "smd"], (p - q) / np.sqrt((p * (1 - p) + q * (1 - q)) / 2))
    assert table.loc[("all", "smoker", "1"), "count"] == data["smoker"].sum()


def test_table_one_sets_a_validation_sample_against_development(paper, patients, tmp_path):
    patients.assign(age=patients["age"] + 10).to_csv(tmp_path / "older.csv", index=False)
    table = paper(patients, "y ~ age", validate_on={"older": str(tmp_path / "older.csv")}).copy("table_one")
    assert_allclose(table.query("group == 'all'")["smd"], [np.nan, 10 / patients["age"].std()])


def test_the_censored_are_not_counted_as_free_of_the_event(paper, patients):
    table = paper(patients, "died ~ age", survival={"time": "days", "horizon": 365}).copy("table_one")
    early = patients["days"] < 365
    assert table.set_index("group").loc["censored", "n"] == (early & (patients["died"] == 0)).sum()
    assert table["n"][1:].sum() == len(patients)


def test_the_shared_table_one_tells_nothing_of_a_few_patients_outcomes(paper, patients):
    rare = np.zeros(len(patients), dtype=int)
    rare[[*np.flatnonzero(patients["y"] == 0)[:40], *np.flatnonzero(patients["y"])[:2]]] = 1
    table = paper(
        patients.assign(rare=rare, usual=1 - rare),
        "y ~ age + rare",
        formulas={"m": "y ~ age + rare", "other": "y ~ usual"},
    ).copy("table_one", 5)
    by_outcome = table.query("group != 'all' and variable != 'age'")
    assert by_outcome[["count", "share", "smd"]].isna().all(axis=None)
    assert (table[["n", "count"]].fillna(0) % 5 == 0).all(axis=None)
    everyone = table.query("group == 'all' and variable == 'rare'").iloc[0]
    assert (everyone["count"], everyone["share"]) == (40, 0.0444)


def test_odds_ratios_are_those_of_statsmodels(paper, patients):
    table = paper(patients, "y ~ age + stage + log(crp)").copy("odds_ratios")
    fit = smf.logit("y ~ age + stage + np.log(crp)", patients).fit(disp=0)
    expected = np.exp(pd.concat([fit.params, fit.conf_int(0.05)], axis=1))
    age, _, third, crp = (row for _, row in table.iterrows())
    assert_allclose(age[["per_unit", "per_unit_lower", "per_unit_upper"]].tolist(), expected.loc["age"], rtol=1e-6)
    assert_allclose(third[["odds_ratio", "lower", "upper"]].tolist(), expected.loc["stage[T.III]"], rtol=1e-6)
    low, high = patients["crp"].quantile([0.25, 0.75])
    assert_allclose(crp["odds_ratio"], (high / low) ** fit.params["np.log(crp)"], rtol=1e-6)
    assert np.isnan(crp["per_unit"])


def test_a_cut_point_beyond_the_quartiles_still_has_its_odds_ratio(paper, patients):
    run = paper(patients, "y ~ I(crp >= 30)")
    assert_allclose(run["odds_ratios"]["odds_ratio"], np.exp(run.models["m"].slopes))


@pytest.mark.parametrize("options", [{}, {"survival": {"time": "days", "horizon": 100}}])
def test_reading_the_nomogram_gives_the_models_risk(paper, patients, options):
    run = paper(patients, f"{'died' if options else 'y'} ~ rcs(age, 4) + log(crp) * smoker + stage", **options)
    found = nomogram(run.instruments()["m"])
    assert sum(scale.title.startswith("Age") for scale in found.scales) == 2  # down to about 50, and up again
    assert_allclose(max(scale.points.max() for scale in found.scales), 100)

    def points(start, mark):
        scale = next(own for own in found.scales if own.title.startswith(start) and mark in own.marks)
        return scale.points[scale.marks.index(mark)]

    for age, crp, stage in ((30, 5, "I"), (80, 20, "III")):
        total = points("Age", str(age)) + points("Crp, if smoker is yes", str(crp)) + points("Stage", stage)
        patient = pd.DataFrame({"age": [age], "crp": crp, "smoker": 1, "stage": stage})
        read = expit(np.interp(total, found.totals, logit(found.risks)))
        assert_allclose(read, run.models["m"].predict(patient), atol=2e-3 if options else 1e-9)  # linear interpolation


COMPETING = {"time": "first", "horizon": 365, "event": 1, "competing": [2]}


def test_two_totals_give_the_risk_where_a_cause_competes(paper, patients):
    run = paper(patients, "status ~ age + stage", survival=COMPETING)
    found = two_nomograms(run.instruments()["m"])

    def total(own, *marks):
        points = (scale.points[scale.marks.index(mark)] for scale, mark in zip(own.scales, marks, strict=True))
        return np.array([sum(points)])

    for age, stage in ((30, "I"), (80, "III")):
        read = found.risks(total(found.event, str(age), stage), total(found.competing, str(age), stage))
        assert_allclose(read[0], run.models["m"].predict(pd.DataFrame({"age": [age], "stage": stage})), rtol=1e-7)


def test_the_shared_hazards_are_a_few_even_pieces_or_nothing(paper, patients):
    run = paper(patients, "status ~ age + stage", survival=COMPETING)
    shared = run.copy("cause_hazards", 5)
    assert len(shared) <= 8 < 100 < len(run.copy("cause_hazards"))
    assert set(shared["event_step"]) == {1 / len(shared)}
    # One piece is too coarse for these hazards, and two would each hold too few of the competing events.
    too_many = ((patients["status"] == 2) & (patients["first"] <= 365)).sum() // 2 + 1
    assert run.copy("cause_hazards", too_many).drop(columns="model").isna().all(axis=None)
    assert not run.instruments(too_many)


def test_a_cut_point_is_marked_and_too_many_lines_give_no_nomogram(paper, patients):
    scale = nomogram(paper(patients, "y ~ I(age >= 67) + smoker").instruments()["m"]).scales[0]
    assert scale.marks == ["20 to 60", "67 to 89"]
    crowded = paper(patients.assign(g=patients.index % 14), "y ~ age * factor(g) + age * stage")
    assert nomogram(crowded.instruments()["m"]) is None


def test_the_flow_names_only_what_was_removed():
    counts = {"rows_read": 90, "incomplete": 0, "twins_removed": np.nan, "duplicates_removed": 10, "admissions": 80}
    flow = pd.Series(counts | {"patients": 70, "events": 20}).rename_axis("step").reset_index(name="count")
    read, analysed = cohort_stages(flow, by_patient=True, imputes=False)
    assert [reason for reason, _ in read.removed] == ["Another row of the same admission", "Exact duplicate"]
    assert (analysed.n, analysed.details) == (80, [("Patients", 70), ("Events", 20)])


def test_the_checklist_claims_only_what_the_run_made():
    bare = {row["item"]: row for row in checklist([])}
    updated = {row["item"]: row for row in checklist(["results/models/a/updating.csv", "results/meta/a/summary.csv"])}
    assert len(bare) == 52
    assert has_findings(pd.DataFrame({"subgroup": ["complete", "sex"]}))
    assert not has_findings(pd.DataFrame({"subgroup": ["complete"]}))
    assert (bare["24"]["status"], updated["24"]["status"]) == ("authors", "answered")
    assert updated["24"]["where"] == "results/models/a/updating.csv"
    assert updated["10"]["status"] == "authors"
