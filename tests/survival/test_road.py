"""A time to an event is one more outcome: what holds for the others holds for it."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import netgain
from analyses import Run
from censored_studies import BY_ONE, followed
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.analyses.layer.sources import _Flag
from netgain.analyses.models.release import TABLES, equations_text
from netgain.core.typed import typed
from netgain.release.policy import released
from support import ROOT, checked, read

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SURVIVAL = {"time": "days", "horizon": 720, "event": "relapse", "competing": "died"}
COMPOSITE = {"time": "days", "horizon": 720, "event": ["relapse", "died"]}
FORMULA = "status ~ rcs(age, 3) + stage + log(marker)"


@pytest.fixture
def data():
    return pd.read_csv(ROOT / "data/survival/relapse_sim.csv")


def test_risks_and_net_benefit_recover_the_truth_despite_censoring():
    rows = followed(30_000, 0.8, np.random.default_rng(1))
    assert np.abs(netgain.fit(rows, "status ~ x + marker", survival=BY_ONE).risks - rows["truth"]).mean() < 0.005
    curve = netgain.decision_curve(rows, "status", "truth", survival=BY_ONE, thresholds=[0.3], bootstrap=0).iloc[0]
    expected = np.maximum(rows["truth"] - 0.3, 0).mean() / 0.7
    assert_allclose([curve["net_benefit"], curve["net_benefit_km"]], expected, atol=0.012)  # three standard errors


def test_uncensored_times_give_the_measures_of_a_yes_no_outcome(data):
    rows = data[data["status"].isin(["relapse", "died"]) | (data["days"] >= 720)]
    rows = rows.assign(y=(rows["status"] == "relapse") & (rows["days"] <= 720), risk=rows["age"] / 150)
    options = {"risk_columns": "risk", "thresholds": [0.4], "bootstrap": 0}
    timed = netgain.compare(rows, outcome="status", survival=SURVIVAL, **options)
    plain = netgain.compare(rows, outcome="y", **options)
    both = plain.performance.merge(timed.performance, on="measure")
    assert len(both) == len(plain.performance)
    assert_allclose(both["estimate_x"], both["estimate_y"], atol=1e-7)
    assert_allclose(timed.verdict["net_benefit"], plain.verdict["net_benefit"])


def test_the_order_of_the_rows_changes_nothing_not_even_the_bootstrap(data):
    found = [
        netgain.fit(rows, FORMULA, survival=SURVIVAL, patient="patient").validate(bootstrap=5)["validation"]
        for rows in (data, data.sample(frac=1, random_state=1))
    ]
    pd.testing.assert_frame_equal(*found)


def test_the_written_equation_and_the_same_given_back_have_the_fits_risks(data):
    model = netgain.fit(data, "status ~ age + stage", survival=COMPOSITE)
    scope = {"data": data}
    exec(model.equation("python"), scope)
    assert_allclose(scope["risk"], model.risks, atol=1e-9)
    terms = model.coefficients.set_index("term")["estimate"].to_dict()
    given = netgain.compare(data, equations={"old": terms}, outcome="status", survival=COMPOSITE, bootstrap=0)
    assert_allclose(given.risks["old"], model.risks, atol=1e-9)
    assert given.performance.set_index("measure")["estimate"]["cox_slope"] == pytest.approx(1)
    with pytest.raises(netgain.InputError, match="no equation"):
        netgain.fit(data, "status ~ age", survival=SURVIVAL).equation()


def test_an_offset_at_its_own_estimate_leaves_the_fit_as_it_was(data):
    free = netgain.fit(data, "status ~ age + treated", survival=COMPOSITE)
    held = data.assign(known=data["age"] * free.coefficients["estimate"][1])
    assert_allclose(netgain.fit(held, "status ~ treated + offset(known)", survival=COMPOSITE).risks, free.risks, 1e-7)


def test_a_model_without_terms_and_a_separated_competing_cause_are_still_judged(data):
    data["spared"] = (data["status"] != "died") & (data.index % 4 == 0)
    formulas = {"none": "status ~ 1", "m": "status ~ age + spared"}
    with pytest.warns(UserWarning, match="the competing cause is separated by 'spared'"):
        result = netgain.compare(data, formulas, survival=SURVIVAL, thresholds=[0.4], bootstrap=10)
    assert result.risks["none"].iloc[0] == pytest.approx(0.39616, abs=2e-3)  # Efron's hazard is nearly Aalen-Johansen's
    assert result.fit["status"].tolist() == ["ok", "ok", "ok", "separated"]
    assert result.tables["validation"].query("model == 'm'")["resamples"].tolist() == [10] * 4
    assert result.tables["hazard_ratios"]["hazard_ratio"].isna().tolist() == [False, False, False, True]


def test_effects_have_hazard_ratios_and_limits_from_refits(data):
    model = netgain.fit(data, "status ~ age + treated", survival=SURVIVAL)
    treated = model.effects(bootstrap=40).query("variable == 'treated'").iloc[1]
    row = model.coefficients.iloc[2]
    assert_allclose(
        np.log([treated["hazard_ratio"], treated["hazard_ratio_upper"]]),
        row["estimate"] + row["se"] * np.array([0, 1.959964]),
        1e-6,
    )
    assert treated["risk"] == pytest.approx(
        model.predict(pd.DataFrame({"age": [data["age"].median()], "treated": 1}))[0]
    )
    assert (
        treated["risk"] - 0.1 < treated["risk_lower"] < treated["risk"] < treated["risk_upper"] < treated["risk"] + 0.1
    )


def test_imputation_keeps_both_causes_effects_where_complete_cases_lose_them():
    """Here a marker is mostly unmeasured in those who are censored, so the complete rows overstate every risk."""
    rows = followed(2500, 0.8, np.random.default_rng(4))
    lost = np.random.default_rng(5).random(len(rows)) < np.where(rows["status"] == 0, 0.6, 0.1)
    gaps = rows.assign(marker=rows["marker"].mask(lost))
    options = {"survival": BY_ONE, "impute": {"imputations": 5, "iterations": 3}, "thresholds": [0.3], "bootstrap": 6}
    result = netgain.compare(gaps, {"base": "status ~ x", "m": "status ~ x + marker"}, **options)
    pooled = result.models["m"].coefficients
    whole = netgain.fit(rows, "status ~ x + marker", survival=BY_ONE).coefficients
    dropped = netgain.fit(gaps, "status ~ x + marker", survival=BY_ONE, incomplete="drop").coefficients
    assert_allclose(pooled["estimate"], whole["estimate"], atol=0.08)
    assert dropped["estimate"][0] - whole["estimate"][0] > 0.2
    assert (pooled["fmi"] > 0).tolist() == [False, True, True] * 2
    assert result.tables["validation"]["corrected"].notna().all()
    assert result.tables["proportional_hazards"]["p"].notna().all()
    assert (result.comparisons["p"] < 0.001).tolist() == [True, False]


def test_a_yes_no_study_never_loads_numba():
    code = (
        "import sys, pandas as pd, netgain\n"
        "data = pd.DataFrame({'y': [0, 0, 1, 0, 1, 1] * 9, 'x': range(54)})\n"
        "netgain.compare(data, {'m': 'y ~ x'}, bootstrap=2).tables\n"
        "sys.exit('numba' in sys.modules)"
    )
    assert not subprocess.run([sys.executable, "-c", code], capture_output=True).returncode


def test_the_example_in_the_docs_runs(monkeypatch):
    monkeypatch.chdir(ROOT)
    names = {}
    exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/survival.md").read_text(), re.DOTALL)[1], names)
    assert names["model"].proportional_hazards()["cause"].unique().tolist() == ["event", "competing"]


def test_a_shared_equation_keeps_its_link_and_a_rare_competing_cause_its_secrets(data, tmp_path):
    settings = {"data": str(ROOT / "data/survival/relapse_sim.csv"), "formulas": {"m": FORMULA}}
    run = Run(settings | {"survival": COMPOSITE})
    scope = {"data": data}
    exec(re.search(r"## Python\n(.*?)\n\n##", equations_text(run.models, 5, simulated=False), re.DOTALL)[1], scope)
    assert 0 < np.abs(scope["risk"] - run["risks"]["m"]).max() <= 0.002
    assert released(run["equation"], TABLES["equation"], 5)["coefficient"].notna().all()

    deaths = data.index[(data["status"] == "died") & (data["stage"] == "III") & (data["days"] <= 720)]
    data.drop(deaths[3:]).to_csv(tmp_path / "rows.csv", index=False)
    run = Run(settings | {"data": str(tmp_path / "rows.csv"), "survival": SURVIVAL})
    shared = released(run["coefficients"], TABLES["coefficients"], 5).set_index(["cause", "term"])["estimate"]
    assert shared.index[shared.isna()].tolist() == [("competing", "stage=III")]


def test_a_layers_subgroup_is_moved_to_its_own_risk_at_the_horizon(data):
    cohort = {"data": str(ROOT / "data/survival/relapse_sim.csv"), "outcome": "status", "survival": SURVIVAL}
    cohort |= {"predictors": ["treated"], "flags": {"late": {"column": "stage", "equals": "III"}}}
    included = prepare_cohort(typed(CohortSettings, checked({"cohort": cohort})["cohort"]), read, bytes(32)).cohort
    late = netgain.compare(data[data["stage"] == "III"], {"m": "status ~ 1"}, survival=SURVIVAL, bootstrap=0)
    rate = _Flag.of(included, "late", "key").event_rate(included.rows)
    assert rate == pytest.approx(late.tables["follow_up"]["observed_risk"].item())
