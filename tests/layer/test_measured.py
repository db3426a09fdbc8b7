"""Pilot studies, panels as an analysis's `add`, and the predicted gain against the found one."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import yaml
from scipy.special import expit

from cohorts import configured, refitted
from layer.building import saved, tables_of
from layer.example_study import files, patients
from netgain.analyses.layer.check import check
from netgain.analyses.layer.found import found_table
from netgain.analyses.layer.link import Link
from netgain.analyses.layer.measured import with_score
from netgain.analyses.layer.report_found import answer
from netgain.analyses.layer.sources import Clinical
from netgain.errors import InputError
from support import ROOT, checked, read

CLINICAL = ["age", "diabetes", "ventilated"]
COHORT = {"patient": None, "admission": None, "outcome": "died", "predictors": CLINICAL}
PEOPLE = patients(3000, np.random.default_rng(1))


def study_of(folder, terms, frame=PEOPLE, **sections):
    layer = {"terms": terms, "thresholds": [0.15], "n_draws": 200, "scenarios": {"s": {}}} | sections.pop("layer", {})
    return configured(frame, folder, cohort=COHORT, layer=layer, **sections)


def layer_tables(config, **options):
    cohort, _, equations = refitted(config)
    return tables_of(config, Clinical(cohort, equations, None), **options)


def test_a_pilot_gives_the_kind_the_correlation_and_the_effect_of_its_own_regressions(tmp_path):
    pilot = patients(900, np.random.default_rng(2)).assign(high=lambda rows: 1 * (rows["rs1002"] > 0))
    pilot.loc[:49, "crp"] = np.nan
    path = saved(pilot, tmp_path / "pilot.csv")
    columns = {"crp": "log(crp)", "snp": "rs1001", "carrier": "high"}
    config = study_of(tmp_path, {name: {"like": {"data": path, "column": column}} for name, column in columns.items()})
    terms = layer_tables(config)["terms"].set_index("term")
    used = pilot.dropna().assign(crp=lambda rows: np.log(rows["crp"]) / np.log(rows["crp"]).std())
    fit = sm.Logit(used["died"], sm.add_constant(used[[*CLINICAL, "crp", "rs1001", "high"]])).fit(disp=0)
    np.testing.assert_allclose(terms["median"], fit.params[-3:], atol=1e-6)
    np.testing.assert_allclose(terms[["lower", "upper"]], fit.conf_int(0.1)[-3:], atol=1e-6)
    assert terms["explained"]["crp"] == pytest.approx(
        sm.OLS(used["crp"], sm.add_constant(used[CLINICAL])).fit().rsquared_adj
    )
    assert terms["kind"].tolist() == ["normal", "genotype", "yes_no"]
    assert terms["frequency"][1:].tolist() == pytest.approx([pilot["rs1001"].mean() / 2, pilot["high"].mean()])
    assert set(terms["pilot_rows"]) == {850}


@pytest.mark.parametrize("kind", ["skewed", "yes/no"])
def test_a_marker_like_a_column_gains_what_that_column_does(tmp_path, kind):
    rng = np.random.default_rng(3)
    frame = patients(20_000, rng)
    age = (frame["age"] - 62) / 9
    marker = (
        0.6 * age + rng.exponential(size=len(age))
        if kind == "skewed"
        else 1.0 * (rng.random(len(age)) < expit(age - 1))
    )
    frame = frame.assign(m=marker, died=1 * (rng.random(len(age)) < expit(-3.2 + frame["ventilated"] + 1.1 * marker)))
    fits = (
        sm.Logit(frame["died"], sm.add_constant(frame[x])).fit(disp=0).predict() for x in (CLINICAL, [*CLINICAL, "m"])
    )
    before, after = fits
    expected = np.mean((1.0 * (after >= 0.15) - (before >= 0.15)) * (after - 0.15) / 0.85)
    gain = layer_tables(
        study_of(tmp_path, {"m": {"like": "m"}}, frame, layer={"scenarios": {"s": {"truth": "median"}}})
    )["gain"]
    assert gain.query("score == 'realised'")["gain"].item() == pytest.approx(expected, rel=0.08)


@pytest.mark.parametrize(
    ("term", "frame", "message"),
    [
        ({"like": "crp"}, PEOPLE.assign(crp=PEOPLE["crp"].where(PEOPLE.index < 30)), "have under 10 events"),
        ({"like": "crp"}, PEOPLE.assign(crp=PEOPLE["died"]), "separates events from non-events"),
        ({"like": "age"}, PEOPLE, "which the clinical model has already"),
        ({"like": "rcs(crp, 4)"}, PEOPLE, "give one column, or a transform of one"),
        ({"like": "crp", "explained": 0.2}, PEOPLE, "takes how the marker goes with the predictors from the pilot"),
    ],
)
def test_a_pilot_that_cannot_serve_is_found_by_the_check(tmp_path, term, frame, message):
    with pytest.raises(InputError, match=message):
        list(check(checked(study_of(tmp_path, {"m": term}, frame)), read))


TERMS = {"snp": {"frequency": 0.3, "column": "rs1001"}, "crp": {"normal": True, "column": "log(crp)"}}
LAYER = {"panels": {"both": ["snp", "crp"], "one": ["crp"]}, "effects": {"e": {"fixed": {"snp": 0.7, "crp": 1.1}}}}


def test_a_panel_is_added_term_by_term_or_as_one_score(tmp_path):
    models = {
        "refit": {"add": "both"},
        "pooled": {"add": "both", "weights": "pooled"},
        "by_hand": {"add": ["rcs(crp, 3)", "rs1001"]},
        "unplanned": {"add": "one"},
    }
    raw = study_of(tmp_path, TERMS, layer=LAYER, models=models)
    config = checked(raw)
    added = [own["formulas"]["with_marker"].split("ventilated + ")[1] for own in config["models"].values()]
    assert added == ["rs1001 + log(crp)", "pooled_score", "rcs(crp, 3) + rs1001", "log(crp)"]
    assert list(config["derived"]["layer"]) == ["refit", "pooled", "by_hand"]
    terms = pd.DataFrame({"term": ["snp", "crp"], "conditional": [0.7, 1.1], "kind": ["genotype", "normal"]})
    link = Link(**config["derived"]["layer"]["pooled"])
    kept = with_score(refitted(raw)[0], link, {"terms": terms.assign(**link.variant)}).kept
    np.testing.assert_allclose(
        kept["pooled_score"], 0.7 * kept["rs1001"] + 1.1 * np.log(kept["crp"]) / np.log(kept["crp"]).std()
    )
    with pytest.raises(InputError, match=r"models\.m\.weights is pooled, so its `add` must be one panel"):
        checked(study_of(tmp_path, TERMS, layer=LAYER, models={"m": {"add": "one", "weights": "pooled"}}))


@pytest.mark.parametrize(
    ("found", "margin", "agreement", "words"),
    [
        (0.011, 0.003, "agrees", "is in line with the 10 that was predicted."),
        (0.0145, 0.003, "agrees", "is in line with"),  # outside its own interval, but the effects were uncertain too
        (0.004, 0.008, "agrees", "but also with no gain at all."),
        (0.002, 0.003, "below", "falls short of the 10"),
        (0.02, 0.003, "above", "exceeds the 10"),
        (0.02, np.nan, "untested", "has no interval"),
    ],
)
def test_the_comparison_can_come_out_each_way(found, margin, agreement, words):
    link = Link("a", "s", {"panel": "p"}, {"m": "m"}, None, 0.95)
    predicted = {"panel": "p", "score": "ceiling", "level": "all", "threshold": [0.1, 0.3], "gain": 0.01}
    sizes = dict.fromkeys(["_rows", "_patients", "_events", "_non_events"], 100)
    gain = pd.DataFrame(predicted | sizes).assign(gain_lower=0.007, gain_upper=0.014)
    own = {"found": found, "found_lower": found - margin, "found_upper": found + margin, "mcid": 0.005}
    measured = pd.DataFrame(own | {"direction": "gain" if found > margin else "unclear", "verdict": "uncertain"}, [0.1])
    table = found_table(link, {"gain": gain}, measured, 0.9)
    assert table["agreement"].tolist() == [agreement]
    assert words in answer(table, {"a": link}).sentence


def test_the_example_holds_its_own_simulation():
    for name, text in files().items():
        assert (ROOT / "data" / "marker_study" / name).read_text() == text


def test_the_shared_comparison_quotes_the_shared_analysis(study):
    config = yaml.safe_load((ROOT / "config" / "examples" / "marker_study.yaml").read_text())
    config["layer"] |= {"power": None, "n_draws": 50}
    config |= {"disclosure": {"min_cell": 5}, "models": {"genes": config["models"]["genes"] | {"bootstrap": 30}}}
    study.configure(config).run("results/layer/found.csv")
    found, added = (
        study.table("layer/found"),
        study.table("models/genes/added_value").query("sample == 'development' and subgroup == 'all'"),
    )
    np.testing.assert_array_equal(
        found[["found", "found_lower", "found_upper"]], added[["corrected", "lower", "upper"]]
    )
    assert found["agreement"].tolist() == ["agrees", "agrees"]
    assert study.table("models/genes/coefficients")["term"].iloc[-1] == "pooled_score"
