"""The calculator, in Chromium, gives the model's own risks."""

import json

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import netgain
from browser import Browser
from netgain.analyses.models.settings_typed import CurveDisplay
from netgain.analyses.paper.figures_scales import nomogram
from netgain.analyses.paper.instruments import prevalence_shift
from netgain.analyses.paper.report_calculator import calculator
from netgain.core.typed import typed
from netgain.release.rounding import RISK_TOLERANCE
from netgain.report.page import calculator_html

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
SURVIVAL = {"survival": {"time": "days", "horizon": 365}}
COMPETING = {"survival": {"time": "first", "horizon": 365, "event": 1, "competing": [2]}}
RISKS = """%s.map((row) => {
  for (const field of document.querySelectorAll("[data-title]")) {
    field.value = row[field.dataset.title.toLowerCase()];
    field.dispatchEvent(new Event("input", {bubbles: true}));
  }
  return Number(document.querySelector("output").dataset.risk);
})"""
SAID = 'document.querySelector("output").textContent'


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    own = Browser(tmp_path_factory.mktemp("chromium"))
    yield own
    own.close()


@pytest.fixture
def shown(browser, tmp_path):
    def show(instruments, width=1000):
        page = tmp_path / "calculator.html"
        page.write_text(calculator_html(calculator(instruments, [0.2]), simulated=True), encoding="utf-8")
        browser.open(page, width)
        return browser

    return show


@pytest.mark.parametrize(
    ("formula", "options"),
    [
        ("y ~ rcs(age, 5) + rcs(log(crp), 3) + stage + factor(ward)", {}),
        ("y ~ rcs(age, 4) * stage + log(crp) * smoker + stage:smoker", {}),
        ("y ~ I(age >= 40 & age < 65) + sqrt(pmin(crp, 30) + 1) + offset(I(-ward^2 / 10))", {}),
        ("died ~ rcs(age, 3) * smoker + stage + log2(crp)", SURVIVAL),
        ("status ~ rcs(age, 3) + stage * smoker + log(crp)", COMPETING),
    ],
)
def test_risks_are_those_of_predict(paper, patients, shown, formula, options):
    rows = patients[:60]
    expected = netgain.fit(patients, formula, **options).predict(rows)
    run = paper(patients, formula, **options)
    script = RISKS % rows.to_json(orient="records")
    assert_allclose(shown(run.instruments()).value(script), expected, rtol=1e-7)
    assert_allclose(shown(run.instruments(min_cell=5)).value(script), expected, atol=RISK_TOLERANCE)


@pytest.mark.parametrize("options", [{"outcome": "y"}, {"outcome": "died", **SURVIVAL}])
def test_a_given_equation_has_its_own_risks(paper, patients, shown, options):
    given = {
        "intercept": -3.123,
        "log(crp)": 0.5,
        "stage=III": 0.7,
        "smoker=yes": 0.3,
        "ward=2": -0.4,
        "age:smoker": 0.01,
    }
    run = paper(patients, "", formulas={}, equations={"published": given}, **options)
    rows = patients[:60]
    score = -3.123 + 0.5 * np.log(rows["crp"]) + 0.7 * (rows["stage"] == "III") - 0.4 * (rows["ward"] == 2)
    score += rows["smoker"] * (0.3 + 0.01 * rows["age"])
    expected = -np.expm1(-np.exp(score)) if "survival" in options else 1 / (1 + np.exp(-score))
    script = RISKS % rows.to_json(orient="records")
    assert_allclose(shown(run.instruments(shift=1.0)).value(script), expected, rtol=1e-9)  # a shift is for fits alone
    assert_allclose(shown(run.instruments(min_cell=5)).value(script), expected, atol=RISK_TOLERANCE)
    assert nomogram(run.instruments()["published"])


def test_case_control_risks_are_at_the_given_prevalence(paper, patients, shown):
    run = paper(patients, "y ~ age + smoker", decision={"mark": [0.05], "prevalence": 0.02})
    shift = prevalence_shift(run["samples"], typed(CurveDisplay, run.settings["figures"]["curves"]))
    model = run.models["m"]
    expected = model.risks_in(model.fit.as_batch(), patients[:9]).risk[0]
    assert expected.max() < 0.1
    assert_allclose(shown(run.instruments(shift=shift)).value(RISKS % patients[:9].to_json(orient="records")), expected)


def test_the_keyboard_alone_gives_a_risk_and_a_decision_on_a_phone(paper, patients, shown):
    formula = "y ~ age + stage + log(crp)"
    page = shown(paper(patients, formula).instruments(), width=320)
    risk = netgain.fit(patients, formula).predict(pd.DataFrame({"age": [71], "stage": "III", "crp": 12.5})).item()
    for key in ["Tab", *"71", "Tab", "ArrowDown", "ArrowDown", "Tab", *"12.5", "Tab", *"5"]:
        page.press(key)
    assert page.value(SAID) == f"{risk:.1%}, at or above the threshold: act."
    page.press("9")
    assert page.value(SAID) == f"{risk:.1%}, below the threshold: do not act."
    assert page.value("document.documentElement.scrollWidth") <= 320
    assert page.value('performance.getEntriesByType("resource").length') == 0


def test_values_that_the_model_cannot_take_or_has_not_seen_are_named(paper, patients, shown):
    page = shown(paper(patients, "y ~ age + log(crp)").instruments())
    for row, said in (({"age": 50, "crp": 0}, "Crp cannot have that value"), ({"age": "", "crp": 3}, "Age needs")):
        page.value(RISKS % json.dumps([row]))
        assert page.value(SAID).startswith(f"no risk, since {said}")
    page.value(RISKS % json.dumps([{"age": 120, "crp": 3}]))
    assert page.value('document.querySelector(".unusual").textContent').endswith(": Age.")


def test_a_level_that_looks_like_markup_stays_text(paper, patients, shown):
    level = "</script><b>\"x' & y"
    data = patients.replace({"stage": {"III": level}})
    page = shown(paper(data, "y ~ stage").instruments())
    assert_allclose(page.value(RISKS % json.dumps([{"stage": level}])), data["y"][data["stage"] == level].mean())
    assert page.value('document.querySelectorAll("b").length') == 0


def test_there_is_no_calculator_of_a_separated_model_or_of_a_few_patients(paper, patients):
    first = np.arange(len(patients)) < 4
    rare = patients.assign(rare=first.astype(int), y=np.where(first, [0, 1] * 450, patients["y"]))
    run = paper(rare, "y ~ age + rare")
    assert list(run.instruments()) == ["m"]
    assert not run.instruments(min_cell=5)
    assert not paper(rare.assign(y=rare["y"] | first), "y ~ age + rare").instruments()
