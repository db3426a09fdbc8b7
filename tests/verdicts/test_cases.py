"""Small studies in which a careless verdict is the opposite of the truth, from the config to the report's words."""

import re
from html import unescape

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit

from analyses import Run
from cohorts import prepared, refitted
from netgain.analyses.dca.curves import Curves, recalibration_table
from netgain.analyses.dca.scenarios import resample_decisions
from netgain.tables.writer import read_result
from support import REFERENCE, unshipped

CASES = REFERENCE / "verdicts"
NOISE = {"data": str(CASES / "noise.csv"), "outcome": "event", "predictors": [f"x{i}" for i in range(8)]}
OVERPREDICTING = {
    "cohort": {
        "data": str(CASES / "overpredicting_equation.csv"),
        "patient": "id",
        "outcome": "event",
        "predictors": ["age", "diab"],
    },
    "baseline": {"published": str(CASES / "equation.csv"), "use": "published"},
}
REPEATED = {"data": str(CASES / "repeated_patients.csv"), "patient": "id", "outcome": "event", "predictors": ["age"]}


def judged(config, thresholds, resamples=300):
    cohort, baseline, equations = refitted(config, resamples)
    curves = Curves(thresholds, [0.1], 0.2, None, 0.9)
    decisions = resample_decisions(cohort, baseline, thresholds, curves.grid)
    return decisions.verdict, curves.tables(decisions.curves)["summary"], baseline, equations


def words(study):
    page = (study.folder / "work/exact/report.html").read_text()
    return " ".join(unescape(re.sub(r"<[^>]*>", " ", page)).split())


def test_noise_is_not_useful_although_it_expects_to_be():
    verdict, summary, baseline, _ = judged({"cohort": NOISE}, [0.05, 0.1, 0.2])
    assert "useful" not in set(verdict["verdict"])
    assert (verdict["gain"] <= 0).all()
    assert recalibration_table(baseline)["action"].item() == "recalibrated"
    assert summary["scenario"].iloc[0] == "observed"


def test_an_equation_that_overpredicts_is_harmful_and_is_recalibrated_to_serve_as_the_truth():
    verdict, summary, _, equations = judged(OVERPREDICTING, [0.3, 0.2], resamples=0)
    assert verdict[["model", "threshold", "verdict"]].values.tolist() == [
        ["published", t, "harmful"] for t in (0.3, 0.2)
    ]
    assert_allclose(sorted(verdict["net_benefit"]), [-0.105, -0.044], atol=5e-4)
    rows = pd.read_csv(CASES / "overpredicting_equation.csv")
    assert expit(equations["baseline"].logit(rows)).mean() == pytest.approx(rows["event"].mean())
    expected = summary.set_index(["scenario", "threshold"])["tp_per_1000"]
    assert expected["baseline", 0.2] < 1000 * rows["event"].mean() < expected["published", 0.2]


def test_recalibration_can_be_switched_off():
    config = OVERPREDICTING | {"baseline": OVERPREDICTING["baseline"] | {"recalibrate": False}}
    *_, baseline, equations = judged(config, [0.3], resamples=0)
    assert equations["baseline"].coefficients.tolist() == [-3.2, 0.04, 1.1]
    assert recalibration_table(baseline)["action"].item() == "kept"


def test_an_equation_with_its_signs_reversed_is_harmful_and_tells_the_truth_nothing(tmp_path):
    (tmp_path / "reversed.csv").write_text("term,estimate\nintercept,1\nage,-0.04\ndiab,-1.1\n")
    config = OVERPREDICTING | {"baseline": {"use": str(tmp_path / "reversed.csv")}}
    verdict, _, _, equations = judged(config, [0.13], resamples=0)
    assert verdict[["model", "verdict"]].values.tolist() == [["given", "harmful"]]
    assert not equations["baseline"].slopes.any()


def test_a_model_that_flags_everyone_or_no_one_is_never_useful():
    verdict, *_ = judged({"cohort": OVERPREDICTING["cohort"]}, [0.001, 0.13, 0.95])
    assert verdict["flags"].tolist() == ["everyone", "some", "no_one"]
    assert verdict["verdict"].tolist() == ["uncertain", "useful", "uncertain"]


@pytest.mark.parametrize(
    "analysis",
    [
        {"add": "marker"},
        {"data": REPEATED["data"], "formulas": {"base": "event ~ age", "model": "event ~ age + marker"}},
    ],
)
def test_a_null_marker_of_repeated_patients_is_tested_on_the_patients(analysis):
    run = Run(analysis, cohort=REPEATED)
    assert run["samples"][["n", "patients"]].values.tolist() == [[600, 150]]
    assert_allclose(run["comparisons"][["lr_chi2", "p"]].iloc[0], [1.8553, 0.173], atol=3e-4)
    assert set(run["added_value"]["direction"]) == {"unclear"}


def test_without_a_patient_column_repeats_are_pointed_out(tmp_path):
    rows = pd.read_csv(REPEATED["data"])
    formulas = {"m": "event ~ age + marker"}
    assert (
        "'id' looks like an id that repeats"
        in Run({"data": REPEATED["data"], "formulas": formulas})["warnings"]["warning"].item()
    )
    cohort = REPEATED | {"patient": None}
    assert "'id' looks like an id" in prepared({"cohort": cohort}).tables["warnings"]["warning"].item()
    rows.drop(columns="id").to_csv(tmp_path / "bare.csv", index=False)
    assert (
        "repeat another exactly"
        in Run({"data": str(tmp_path / "bare.csv"), "formulas": formulas})["warnings"]["warning"].item()
    )
    rows.drop_duplicates("id").to_csv(tmp_path / "once.csv", index=False)
    assert Run({"data": str(tmp_path / "once.csv"), "formulas": formulas})["warnings"].empty


def test_a_site_that_goes_with_the_incomplete_rows_is_named(tmp_path):
    rows = pd.read_csv(REPEATED["data"]).assign(site=lambda rows: np.array(["north", "south", "west"])[rows["id"] % 3])
    rows.assign(age=rows["age"].mask(rows["site"] == "west")).to_csv(tmp_path / "gaps.csv", index=False)
    cohort = REPEATED | {"data": str(tmp_path / "gaps.csv"), "keep": {"site": "value"}, "incomplete": "drop"}
    warning, cause = prepared({"cohort": cohort}).tables["warnings"]["warning"]
    assert cause.startswith("'age' was never recorded where 'site' is 'west'.")
    assert warning == "Of the 3 values of 'site', 1 went with the incomplete rows: west."


def test_the_report_says_harmful_and_leads_with_the_users_first_threshold(study):
    layer = {"terms": {"marker": {"prevalence": 0.3}}, "effects": {"guess": {"fixed": {"marker": 0.69}}}}
    study.configure(OVERPREDICTING | {"dca": {"thresholds": [0.3, 0.2]}, "layer": layer, "figures": {"dpi": 50}}).run()
    text = words(study)
    assert "The published equation is harmful at a threshold of 30% and 20%." in text
    assert "they were recalibrated first" in text
    assert read_result(study.folder / "results/dca/verdict.csv")["verdict"].tolist() == ["harmful", "harmful"]
    assert read_result(study.folder / "results/layer/gain.csv")["threshold"].iloc[0] == 0.3


def test_gusto_goes_from_its_file_to_a_measured_markers_verdict():
    cohort = {
        "data": str(unshipped("data/large/gusto.csv.gz")),
        "outcome": "DAY30",
        "predictors": ["AGE", "SEX", "DIA"],
    }
    gains = Run({"add": "SHO", "bootstrap": 50}, cohort=cohort).judge.verdict_tables()["added_value"]
    assert gains["threshold"].tolist() == [0.05, 0.1, 0.2]
    assert gains["direction"].tolist() == ["gain"] * 3
    assert gains["verdict"].iloc[0] == "too_small"


def test_a_near_perfect_marker_meets_the_mcid_because_that_is_attainable(study):
    cohort = {"data": str(CASES / "unattainable_mcid.csv"), "outcome": "died", "predictors": ["age"]}
    layer = {"terms": {"marker": {"normal": True}}, "effects": {"near_perfect": {"fixed": {"marker": 10}}}}
    study.configure({"cohort": cohort, "baseline": {"bootstrap": 50}, "layer": layer}).run("results/layer/gain.csv")
    gain = (
        read_result(study.folder / "work/exact/layer/gain.csv")
        .query("threshold == 0.05 and score == 'ceiling'")
        .iloc[0]
    )
    assert gain["perfect_gain"] == pytest.approx(0.031, abs=5e-4)
    assert gain["mcid"] == pytest.approx(gain["perfect_gain"] / 2)
    assert gain["gain"] > gain["mcid"]
