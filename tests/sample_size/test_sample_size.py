import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import expit, polygamma

import netgain
from netgain.analyses.sample_size.risks import RiskDensity
from netgain.errors import InputError
from support import REFERENCE, checked

CASES = yaml.safe_load((REFERENCE / "sample_size/cases.yaml").read_text())
EXPECTED = pd.read_csv(REFERENCE / "sample_size/sizes.csv")
NEW = {"purpose": "development", "prevalence": 0.174, "parameters": 24, "r2": 0.288}
OLD = {"purpose": "validation", "prevalence": 0.2, "auc": 0.8}


def needed(keys, **changes):
    return netgain.sample_size(**keys | changes).set_index("criterion")["n"]


@pytest.mark.filterwarnings("ignore:The risks of")
@pytest.mark.parametrize("name", CASES["sample_size"])
def test_the_published_examples_are_met_exactly(name):
    expected = EXPECTED[EXPECTED["name"] == name].drop(columns="name").reset_index(drop=True)
    pd.testing.assert_frame_equal(netgain.sample_size(**CASES["sample_size"][name]), expected)


@settings(max_examples=25, deadline=None)
@given(st.floats(0.001, 1000), st.floats(0.001, 1000))
def test_beta_risks_give_the_closed_form(a, b):
    exact = a * b / ((a + b) * (a + b + 1)) * (polygamma(1, a + 1) + polygamma(1, b + 1))
    assert RiskDensity.beta(a, b).slope_information() == pytest.approx(exact, rel=1e-8)


@settings(max_examples=25, deadline=None)
@given(st.floats(1e-6, 0.999999), st.floats(0.501, 0.9999))
def test_risks_from_an_auc_average_the_prevalence_and_give_a_size(prevalence, auc):
    assert RiskDensity.from_auc(prevalence, auc).expected(expit) == pytest.approx(prevalence, rel=1e-8)
    for keys in (OLD, NEW | {"r2": None}):
        sizes = needed(keys, prevalence=prevalence, auc=auc)
        assert sizes["required"] == sizes.max() > 0


def test_studies_of_that_size_get_the_width_that_was_asked_for():
    rng = np.random.default_rng(1)
    size = needed(OLD, prevalence=0.3, logit_normal=[-1.1, 1.3])["calibration_slope"]
    widths = []
    for _ in range(20):
        logit = rng.normal(-1.1, 1.3, size)
        fit = sm.Logit(rng.binomial(1, expit(logit)), sm.add_constant(logit)).fit(disp=0)
        widths.append(3.92 * fit.bse[1])
    # One study's width varies by 3%, so the mean of 20 by 0.7%.
    assert np.mean(widths) == pytest.approx(0.2, rel=0.025)


def test_events_are_not_rounded_up_by_binary_noise():
    sizes = netgain.sample_size(**NEW | {"prevalence": 0.07, "r2": 0.1, "margin": 0.0501}).set_index("criterion")
    assert sizes.loc["mean_risk"].tolist() == [100, 7]


def test_risks_that_disagree_with_the_prevalence_are_warned_of():
    with pytest.warns(UserWarning, match="average 50%, but the prevalence is 20%"):
        needed(OLD, risk_beta=[2, 2])
    with pytest.warns(UserWarning, match="logit_normal"):
        needed(OLD, logit_normal=[-3, 1])


@pytest.mark.filterwarnings("error")
def test_risks_that_agree_are_not():
    assert needed(OLD, risk_beta=[1, 4])["auc"] == needed(OLD)["auc"]


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        (NEW | {"r2": 0.65}, r"r2 is 0.65; at this prevalence a Cox-Snell R² must be below 0.603"),
        (NEW | {"r2": 0.55, "shrinkage": 0.5}, "shrinkage is 0.5; it must be above the R²"),
        (NEW | {"r2": None, "auc": 0.999, "shrinkage": 0.5}, "shrinkage is 0.5; it must be above the R²"),
        (NEW | {"auc": 0.8}, "not both"),
        (NEW | {"r2": None}, "Give either"),
        (NEW | {"parameters": None}, "parameters is missing"),
        (NEW | {"parameters": 2.5}, "whole number"),
        (NEW | {"widths": {"auc": 0.05}}, "widths is a setting for validation"),
        (NEW | {"prevalence": 17.4}, "prevalence is 17.4"),
        (NEW | {"prevalence": float("nan")}, "prevalence is"),
        (NEW | {"purpose": "updating"}, "development"),
        (OLD | {"auc": None}, "auc is missing"),
        (OLD | {"auc": 0.5}, "auc is 0.5"),
        (OLD | {"parameters": 3}, "parameters is a setting for development"),
        (OLD | {"threshold": 0.1, "sensitivity": 0.8}, r"Add \S*specificity"),
        (OLD | {"widths": {"net_benefit": 0.1}}, r"Add \S*threshold"),
        (OLD | {"widths": {"slope": 0.1}}, "widths.slope is not a"),
        (OLD | {"widths": 0.1}, "widths is 0.1"),
        (OLD | {"logit_normal": [-2, 0]}, r"logit_normal\[1\] is 0"),
        (OLD | {"risk_beta": [1]}, r"risk_beta is \[1\]"),
        (OLD | {"logit_normal": [-2, 1], "risk_beta": [1, 4]}, "not both"),
    ],
)
def test_a_mistake_gets_one_line_in_a_notebook_and_in_a_config(keys, message):
    with pytest.raises(InputError, match=message) as notebook:
        netgain.sample_size(**keys)
    with pytest.raises(InputError, match=message) as config:
        checked({"sample_size": {"a": keys}})
    assert "sample_size.a." in str(config.value)
    assert "\n" not in str(notebook.value) + str(config.value)


def test_the_workflow_writes_the_sizes_and_reports_them(study):
    config = {"sample_size": CASES["sample_size"] | {"odd": OLD | {"risk_beta": [2, 2]}, "off": None}}
    assert "average 50%" in study.configure(config).run().output
    pd.testing.assert_frame_equal(study.table("sample_size/summary").query("name != 'odd'"), EXPECTED)
    page = (study.folder / "results/report.html").read_text()
    assert "The study needs at least 662 patients, with about 116 events." in page
    assert "needs the most is a 95% interval 0.3 wide for the calibration slope" in page
    assert "average 50%" in page
