"""The layer's answer on cohorts whose risks, or whose MCID, once misled it."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

from cohorts import configured, export, refitted
from layer.building import tables_of
from netgain.analyses.layer.report_answers import Headline
from netgain.analyses.layer.settings_plans import typed_plans
from netgain.analyses.layer.sources import Clinical
from netgain.analyses.sweeps.clinical import ClinicalRules
from netgain.analyses.sweeps.options import ScenarioSettings
from netgain.analyses.sweeps.scenario import run_scenario
from netgain.core.mcid import Mcid
from netgain.core.typed import typed
from support import REFERENCE, checked

CASES = REFERENCE / "verdicts"
YES_NO = {"terms": {"marker": {"prevalence": 0.3}}, "effects": {"guess": {"fixed": {"marker": 0.69}}}}


def answered(config):
    cohort, _, equations = refitted(config, resamples=50)
    tables = tables_of(config, Clinical(cohort, equations, None))
    headline = Headline(tables, next(iter(typed_plans(checked(config)).values())))
    return tables, tables["gain"].query("score == 'realised'"), headline.reaches(), (cohort, equations)


def unattainable():
    layer = {"terms": {"marker": {"normal": True}}, "effects": {"near_perfect": {"fixed": {"marker": 10}}}}
    cohort = {"data": str(CASES / "unattainable_mcid.csv"), "outcome": "died", "predictors": ["age"]}
    return {"cohort": cohort, "layer": layer}


def overpredicting(folder):
    (folder / "equation.csv").write_text("term,published\nintercept,-3.2\nage,0.04\ndiab,1.1\n")
    columns = {"patient": "id", "outcome": "event", "predictors": ["age", "diab"]}
    return {
        "cohort": {"data": str(CASES / "overpredicting_equation.csv"), **columns},
        "baseline": {"published": str(folder / "equation.csv"), "use": "published"},
        "dca": {"thresholds": [0.3, 0.2]},
        "layer": YES_NO,
    }


def test_the_mcid_is_one_that_a_near_perfect_marker_meets():
    _, gain, said, _ = answered(unattainable())
    assert gain["threshold"].tolist() == [0.05, 0.1, 0.2]
    assert 1000 * gain["perfect_gain"].iloc[0] == pytest.approx(31, abs=0.5)
    np.testing.assert_allclose(gain["mcid"], gain["perfect_gain"] / 2)
    assert said.sentence.endswith("that is enough.")
    assert "half of what a perfect test would" in said.numbers
    assert "recalibration" not in said.numbers


def test_the_users_own_standard_holds_even_where_a_perfect_test_falls_short():
    _, gain, said, _ = answered(unattainable() | {"dca": {"tests_per_case": 25}})
    assert gain["mcid"].tolist() == pytest.approx([0.04] * 3)
    assert gain["enough"].tolist() == ["no", "yes", "yes"]
    assert "own standard of one net case for every 25 tests. Even a perfect test would fall short" in said.numbers


def test_an_equation_that_overpredicts_is_recalibrated_and_the_users_threshold_leads(tmp_path):
    config = overpredicting(tmp_path)
    tables, gain, said, _ = answered(config)
    assert tables["populations"]["event_rate"].item() == pytest.approx(0.134, abs=1e-6)
    assert gain["threshold"].tolist() == [0.3, 0.2]
    assert said.sentence.startswith("At a risk threshold of 30%")
    assert "rest on its risks after recalibration" in said.numbers
    config["baseline"]["recalibrate"] = False
    tables, _, said, _ = answered(config)
    assert tables["populations"]["event_rate"].item() > 0.363
    assert "recalibration" not in said.numbers


def test_an_equation_that_ranks_backwards_gives_everyone_the_same_risk(tmp_path):
    rng = np.random.default_rng(1)
    frame = pd.DataFrame({"x": rng.normal(size=700).round(3)})
    frame["event"] = 1 * (rng.random(700) < expit(-1.5 + frame["x"]))
    (tmp_path / "equation.csv").write_text("term,published\nintercept,-1.5\nx,-1\n")
    terms = {"marker": {"prevalence": 0.3}, "other": {"normal": True, "explained": 0.3, "effect": 0}}
    scenario = {"tables": ["curve", "accuracy", "attribution", "flows", "studies", "power"], "n_studies": 5}
    config = configured(
        frame,
        tmp_path,
        cohort={"patient": None, "admission": None, "predictors": ["x"]},
        baseline={"published": str(tmp_path / "equation.csv"), "use": "published"},
        dca={"thresholds": [0.25]},
        layer=YES_NO | {"terms": terms, "scenarios": {"s": scenario}, "power": {"sizes": [1000]}},
        sweeps={"scenarios": {"s": {"n_loci": 3, "odds_ratio": 2, "raf": 0.3, "sigma": [0, 0.01]}}, "replicates": 2},
    )
    tables, gain, said, (cohort, equations) = answered(config)
    rate = frame["event"].mean()
    odds = np.linspace(0.05, 0.5, 450_001)  # of those without the marker
    carrier = expit(np.log(np.interp(rate, 0.7 * odds / (1 + odds) + 0.3 * expit(np.log(odds) + 0.69), odds)) + 0.69)
    assert gain["gain"].item() == pytest.approx(0.3 * (carrier - 0.25) / 0.75, abs=1e-8)
    assert "The clinical score flags no one there" in said.numbers
    assert 0 < tables["power"]["power_gain"].item() < 1
    settings = checked(config)["derived"]["sweeps"]["scenarios"]["s"]
    known, estimated = run_scenario(
        typed(ScenarioSettings, settings), ClinicalRules(cohort, equations, None, [0.25], Mcid())
    )["gain"]
    assert estimated == pytest.approx(known, rel=0.02)


def test_an_imputed_cohort_has_its_own_rates_in_every_stratum(tmp_path):
    frame = export(600)
    gaps = frame.assign(a=frame["a"].mask(frame.index % 7 == 0))
    layer = YES_NO | {
        "populations": {"all": {}, "with_a": {"subgroup": {"flag": "a"}}},
        "scenarios": {"s": {"population": ["all", "with_a"], "tables": ["studies"], "n_studies": 5}},
    }
    rates = answered(configured(gaps, tmp_path, layer=layer))[0]["populations"]
    assert rates["event_rate"].tolist() == pytest.approx(
        [frame["event"].mean(), frame.query("a == 1")["event"].mean()], abs=0.02
    )
    assert rates["share"].tolist() == pytest.approx([1, frame["a"].mean()], abs=0.02)
