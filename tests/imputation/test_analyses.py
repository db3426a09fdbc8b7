"""Analyses of models with gaps: against mice, and against what must hold whatever the data."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import netgain
from analyses import Run
from incomplete import BASE, FULL, TRUTH, logit, study, with_gaps
from netgain.errors import InputError
from netgain.imputation.tables import COLUMNS
from netgain.prediction.given import equation_of
from netgain.release.missing import GAP_TABLES
from netgain.release.policy import released
from support import REFERENCE, ROOT

GAPS = ROOT / "data" / "validation" / "gaps.csv"
FORMULA = "death ~ age + sbp + smoker + stage + marker"
GIVEN = {"intercept": -6.5, "age": 0.05, "sbp": 0.012, "smoker": 0.6, "stage=II": 0.4, "stage=III": 0.9, "marker": 0.9}
FEW = {"imputations": 5, "iterations": 3}
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def reference(name):
    return pd.read_csv(REFERENCE / "imputation" / f"{name}.csv")


def simulated(seed, patients=400, **options):
    rng = np.random.default_rng(seed)
    return with_gaps(study(rng, patients, **options), rng)


def run(frame, folder, **settings):
    frame.to_csv(folder / "rows.csv", index=False)
    defaults = {"formulas": {"base": BASE, "full": FULL}, "bootstrap": 20, "impute": FEW}
    decision = {"mark": [0.2], "grid": [0.2], "bootstrap": 0}
    return Run({"data": str(folder / "rows.csv"), "decision": decision, **defaults, **settings})


def gains(found):
    """`added_value`, without the cost of the other tables."""
    return found.judge.verdict_tables()["added_value"]


@pytest.fixture(scope="module")
def gaps():
    models = {"formulas": {"full": FORMULA}, "equations": {"given": GIVEN}}
    return Run({"data": str(GAPS), **models, "impute": {"imputations": 100}, "bootstrap": 10})


def test_coefficients_agree_with_mice(gaps):
    ours = gaps["coefficients"]
    theirs = reference("coefficients")
    assert ((ours.estimate - theirs.estimate).abs() < 0.15 * theirs.se + 4 * theirs.between_sd * 0.02**0.5).all()
    # From m imputations an se has the relative error fmi / sqrt(2 (m - 1)): 3% for the ratio of two, at most.
    assert ours.se.to_numpy() == pytest.approx(theirs.se.to_numpy(), rel=0.1)
    assert ours.fmi.to_numpy() == pytest.approx(theirs.fmi.to_numpy(), abs=0.12)
    assert gaps["fit"][["n", "n_dropped"]].to_numpy().tolist() == [[800, 0]]


def test_pooled_tests_agree_with_mice(gaps):
    ours = gaps["anova"].set_index("term")
    for row in reference("tests").itertuples():
        # F goes with 1 / se^2, so it has twice the relative error of an se.
        assert ours.wald_chi2[row.variable] / row.df == pytest.approx(row.f, rel=0.2)


def test_risks_are_scored_without_the_outcome(gaps):
    ours = gaps["performance"].query("subgroup == 'all'").set_index(["model", "measure"]).estimate
    theirs = reference("performance").set_index(["model", "measure"])
    for model in ("full", "given"):
        assert ours[model, "auc"] == pytest.approx(theirs.estimate[model, "auc"], abs=0.012)
        assert ours[model, "oe_ratio"] == pytest.approx(theirs.estimate[model, "oe_ratio"], abs=0.03)
        assert theirs.leaked[model, "auc"] > ours[model, "auc"] + 0.04


def test_the_tables_count_the_gaps(gaps):
    data = pd.read_csv(GAPS)
    missing = gaps["missing"].set_index("column")
    assert missing.missing.to_dict() == data.isna().sum()[["smoker", "stage", "marker"]].to_dict()
    assert missing.method.tolist() == ["logistic", "multinomial", "matching"]
    assert missing.event_rate_missing["marker"] == pytest.approx(data.death[data.marker.isna()].mean())
    patterns = gaps["missing_patterns"].set_index("pattern").rows
    assert (patterns["complete"], patterns.sum()) == (len(data.dropna()), 800)
    compared = gaps["imputation"].set_index("column")
    assert compared.observed_sd["marker"] == pytest.approx(data.marker.std())
    assert compared.imputed_mean["stage"].sum() == pytest.approx(1)
    assert compared.drift.abs().max() < 4
    sizes = gaps["performance"].query("subgroup == 'complete' and measure == 'n' and model == 'full'")
    assert sizes.set_index("level").estimate.to_dict() == {
        "yes": patterns["complete"],
        "no": 800 - patterns["complete"],
    }


def test_shared_tables_follow_from_rounded_counts(gaps):
    shared = {name: released(gaps[name], GAP_TABLES[name], 10) for name in COLUMNS}
    missing = shared["missing"]
    assert (missing.missing % 10 == 0).all()
    assert missing.share.to_numpy() == pytest.approx(missing.missing.to_numpy(float) / 800, rel=5e-3)
    assert shared["missing_patterns"].rows.min() >= 10
    assert not any(name.startswith("_") for table in shared.values() for name in table)


def test_dropping_gives_the_complete_case_fit_and_still_counts_the_gaps(gaps):
    dropped = Run({"data": str(GAPS), "formulas": {"full": FORMULA}, "incomplete": "drop", "bootstrap": 10})
    assert dropped["coefficients"].estimate.to_numpy() == pytest.approx(reference("coefficients").complete_cases, 1e-6)
    rates = ["column", "missing", "event_rate_missing", "event_rate_observed"]
    pd.testing.assert_frame_equal(dropped["missing"][rates], gaps["missing"][rates])
    assert set(dropped["missing"].method) == {"dropped"}
    beside = gaps["complete_cases_verdict"].query("model == 'full'")
    pd.testing.assert_frame_equal(beside, dropped["verdict"])


def test_imputing_complete_data_changes_nothing(tmp_path):
    data = study(np.random.default_rng(1), 300)
    data["ward"] = data.x1.mask(data.x2 > 1)
    imputed = run(data, tmp_path, impute={"auxiliary": "ward"})
    dropped = run(data, tmp_path, incomplete="drop")
    for table in ("coefficients", "comparisons", "added_value", "performance"):
        pd.testing.assert_frame_equal(imputed[table], dropped[table])


@pytest.mark.parametrize("per_patient", [[], ["b"]])
def test_results_ignore_the_order_of_rows_and_the_patients_ids(tmp_path, per_patient):
    data = simulated(2, 150, rows=3).round(1)
    data["b"] = data.b.mask(data.patient < 20)
    shuffled = data.sample(frac=1, random_state=1).assign(patient=lambda own: 5000 - own.patient)
    settings = {"patient": "patient", "impute": FEW | {"per_patient": per_patient}}
    first, second = (run(frame, tmp_path, **settings) for frame in (data, shuffled))
    pd.testing.assert_frame_equal(first["coefficients"], second["coefficients"], rtol=1e-6)
    pd.testing.assert_frame_equal(gains(first), gains(second), rtol=1e-6)


def test_a_noise_marker_that_is_mostly_missing_gains_nothing(tmp_path):
    """Scored on sets made with the outcome, it would seem to: its imputations would carry the outcome."""
    rng = np.random.default_rng(3)
    data = study(rng, 1500, coefficients=TRUTH | {"marker": 0})
    data["marker"] = data.marker.mask(rng.random(1500) < 0.96)
    found = run(data, tmp_path, bootstrap=40, impute={"imputations": 20})
    auc = found["performance"].query("measure == 'auc' and level == 'no'").set_index("model").estimate
    assert auc["full"] < auc["base"] + 0.005
    assert found["added_value"].query("subgroup == 'all'").direction.item() != "gain"
    assert any("over half" in warning for warning in found.analysis.warnings)


def test_a_real_marker_gains_where_it_was_measured(tmp_path):
    rng = np.random.default_rng(4)
    data = study(rng, 3000, coefficients=TRUTH | {"marker": 1.5})
    data["marker"] = data.marker.mask(rng.random(3000) < 0.4)
    found = run(data, tmp_path, bootstrap=40, impute={"imputations": 20})
    direction = gains(found).set_index("level").direction
    assert direction[["all", "yes"]].tolist() == ["gain", "gain"]
    assert direction["no"] != "gain"
    assert found["comparisons"].p.item() < 1e-6


def test_a_marker_does_not_help_to_fill_the_gaps_of_the_model_without_it(tmp_path):
    """The marker is x again, and is always recorded. So it gains exactly where x is missing."""
    rng = np.random.default_rng(14)
    x = rng.normal(size=1000)
    data = pd.DataFrame({"x": x, "z": rng.normal(size=1000), "marker": x + rng.normal(0, 0.1, 1000)})
    data = data.assign(y=(rng.random(1000) < expit(-1.5 + 2 * x)) * 1, x=data.x.mask(rng.random(1000) < 0.5))
    found = run(data, tmp_path, formulas={"base": "y ~ x + z", "full": "y ~ x + z + marker"}, impute={})
    auc = found["performance"].query("measure == 'auc' and level == 'no'").set_index("model").estimate
    assert auc.tolist() == pytest.approx([0.5, 0.87], abs=0.07)
    direction = found["added_value"].set_index("level").direction
    assert direction[["all", "no", "yes"]].tolist() == ["gain", "gain", "unclear"]


@pytest.mark.parametrize("per_patient", [[], ["m"]])
def test_patients_without_their_marker_add_nothing_to_its_precision(per_patient):
    """The marker alone is in the model, and half the patients lack it at random: its error is that of the rest."""
    rng = np.random.default_rng(15)
    patient = np.arange(400).repeat(6)
    marker = rng.normal(size=400)[patient]
    event = 0.9 * rng.normal(size=400)[patient] + 0.45 * rng.normal(size=2400) > 0.3
    data = pd.DataFrame({"id": patient, "m": np.where(patient < 200, marker, np.nan), "y": event * 1})
    imputed = netgain.fit(data, "y ~ m", patient="id", impute={"imputations": 100, "per_patient": per_patient})
    dropped = netgain.fit(data, "y ~ m", patient="id", incomplete="drop")
    # Imputed row by row, Rubin's rules alone give 0.77 of it.
    assert imputed.coefficients.se[1] == pytest.approx(dropped.coefficients.se[1], rel=0.1)


def test_a_pair_that_is_not_nested_gets_no_p(tmp_path):
    found = run(simulated(5), tmp_path, formulas={"a": "y ~ x1 + b", "c": "y ~ marker + f"})["comparisons"]
    assert np.isnan(found.p.item())
    assert np.isfinite(found.aic_difference.item())


def test_an_external_sample_is_imputed_by_itself_and_without_its_outcome(tmp_path):
    rng = np.random.default_rng(6)
    elsewhere = simulated(7, 1500)
    risks = []
    for outcome in (elsewhere.y, rng.permutation(elsewhere.y)):
        elsewhere.assign(y=outcome).to_csv(tmp_path / "elsewhere.csv", index=False)
        found = run(
            study(rng, 2000),
            tmp_path,
            validate_on={"b": str(tmp_path / "elsewhere.csv")},
            formulas={"full": FULL},
            impute={"iterations": 4},
        )
        cells = found.analysis.samples["b"].cells
        risks.append(equation_of(TRUTH).risks(cells).risk[0][cells.cell])
    complete = elsewhere.notna().all(axis=1)
    assert risks[0][complete] == pytest.approx(expit(logit(elsewhere[complete])))
    change = (risks[0] - risks[1])[~complete]
    assert abs(np.corrcoef(change, elsewhere.y[~complete])[0, 1]) < 0.12  # three standard errors
    assert found["imputation_summary"]["sample"].tolist() == ["b"]


@pytest.fixture(scope="module")
def fitted():
    return netgain.fit(simulated(8, 1500), FULL, impute=FEW).coefficients


@pytest.mark.parametrize(
    ("method", "equation"),
    [
        ("none", TRUTH),
        ("intercept", TRUTH | {"intercept": -2.6}),
        ("recalibration", {term: 1.8 * value for term, value in TRUTH.items()}),
        ("refit", TRUTH | {"x2": -0.4}),
    ],
)
def test_updating_finds_what_is_wrong_with_an_equation(tmp_path, fitted, method, equation):
    found = run(
        simulated(8, 1500),
        tmp_path,
        formulas={},
        outcome="y",
        equations={"old": equation},
        impute={"imputations": 20, "iterations": 4},
        bootstrap=5,
    )
    assert found["updating"].query("chosen").method.item() == method
    updated = found["updated_equation"].coefficient.to_numpy()
    assert (np.abs(updated - list(TRUTH.values())) < 3 * fitted.se).all()
    if method == "refit":  # it is the formula's own pooled fit, but for the noise of the imputations
        assert (np.abs(updated - fitted.estimate) < fitted.se).all()
    assert np.isfinite(found["updating_decision"].after).all()


def test_an_ordinal_outcome_with_a_spline_and_a_product(tmp_path):
    rng = np.random.default_rng(9)
    whole = study(rng, 1500)
    grade = np.digitize(logit(whole) + rng.logistic(size=1500), [-1.5, 0])
    data = with_gaps(whole.assign(y=grade == 2), rng).assign(y=grade)
    found = run(data, tmp_path, formulas={"full": FULL, "wide": "y ~ x1 + x2 * b + f + rcs(marker, 3)"}, penalty={})
    slopes = found["coefficients"].query("model == 'full'").iloc[2:]
    assert (np.abs(slopes.estimate - list(TRUTH.values())[1:]) < 3 * slopes.se).all()
    assert found["proportional_odds"].query("term == 'TOTAL'").p.min() > 0.01
    assert found["knots"].value.tolist() == pytest.approx(data.marker.quantile([0.1, 0.5, 0.9]).tolist())
    assert found["effects"].risk_upper.notna().all()
    assert found["penalty"].query("simple == 0 and nonlinear == 0").df.tolist() == pytest.approx([6, 8])
    assert any("'marker', 'b'" in text or "'marker' and 'b'" in text for text in found.analysis.warnings)


@pytest.mark.parametrize(("incomplete", "fate"), [("impute", "imputed"), ("drop", "left out")])
def test_a_column_that_one_hospital_never_recorded_is_named(tmp_path, incomplete, fate):
    data = simulated(10).assign(hospital=np.repeat(["North", "South", "East", "West"], 100))
    assert run(data, tmp_path, subgroups="hospital", incomplete=incomplete)["never_recorded"].empty
    data["b"] = data.b.mask(data.hospital == "East")
    warnings = run(data, tmp_path, subgroups="hospital", incomplete=incomplete).analysis.warnings
    assert [
        fate in text for text in warnings if text.startswith("'b' was never recorded where 'hospital' is 'East'")
    ] == [True]


def test_chains_that_have_not_settled_are_reported(tmp_path):
    rng = np.random.default_rng(11)
    x = rng.normal(size=2000)
    twins = pd.DataFrame({"u": x + rng.normal(0, 0.1, 2000), "v": x + rng.normal(0, 0.1, 2000)})
    z = x + rng.normal(size=2000)
    data = twins.mask(pd.Series(z > -0.5), axis=0).assign(z=z, y=(rng.random(2000) < 0.3) * 1)
    found = run(data, tmp_path, formulas={"a": "y ~ u + v + z"}, impute={"imputations": 20, "iterations": 4})
    assert any("still drifting" in text for text in found.analysis.warnings)


def test_the_api_gives_the_workflows_numbers(tmp_path):
    data = simulated(12).round(6)
    found = run(data, tmp_path)
    compared = netgain.compare(data, {"base": BASE, "full": FULL}, impute=FEW, bootstrap=20, thresholds=[0.2])
    assert compared.added_value.corrected.to_numpy() == pytest.approx(gains(found).corrected.to_numpy())
    fitted = netgain.fit(data, FULL, impute=FEW)
    pd.testing.assert_frame_equal(fitted.coefficients, compared.models["full"].coefficients)
    assert fitted.missing["missing"].missing.sum() == data.isna().sum().sum()
    assert netgain.fit(data, FULL, incomplete="drop").indices["n"] == len(data.dropna())


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"incomplete": "mean"}, "impute"),
        ({"impute": {"imputations": 2}}, "5"),
        ({"impute": {"auxiliary": ["y"]}}, "outcome"),
        ({"impute": {"per_patient": ["b"]}}, "needs `patient`"),
        ({"impute": {"per_patient": ["markr"]}, "patient": "patient"}, "Did you mean 'marker'"),
    ],
)
def test_bad_settings_are_refused_alike_by_config_and_api(tmp_path, settings, message):
    with pytest.raises(InputError, match=message):
        run(simulated(13), tmp_path, **settings)
    with pytest.raises(InputError, match=message):
        netgain.fit(simulated(13), FULL, **settings)
