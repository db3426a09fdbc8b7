"""Inputs that once gave wrong numbers, under every section that reads rows and through the API."""

from decimal import Decimal

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose

import netgain
from analyses import Run
from cohorts import configured, export, prepared
from netgain.analyses.sum_scores.settings import SumScoreSettings, step_settings
from netgain.analyses.sum_scores.study import read_sum_score
from netgain.core.typed import typed
from netgain.errors import InputError, InputWarning
from support import REFERENCE, checked, read

FILES = REFERENCE / "inputs"
FORMULA = "event ~ a + b + age"


def by_cohort(frame, folder, **keys):
    cohort = {"predictors": ["a", "b", "age"], **keys}
    found = prepared(configured(frame, folder, cohort=cohort, baseline={"formula": FORMULA})).extract
    return found.predictors.assign(event=found.outcome).dropna().sum()


def by_models(frame, folder, **keys):
    frame.to_csv(path := folder / "d.csv", index=False)
    sample = Run({"data": str(path), "formulas": {"m": FORMULA}, **keys}).models["m"].sample
    return sample.everyone.dropna().sum()


def by_sum_scores(frame, folder, **keys):
    frame.to_csv(path := folder / "d.csv", index=False)
    score = {"data": str(path), "outcome": "event", "components": ["a", "b"], "adjust": "age", **keys}
    settings = step_settings(checked({"sum_scores": {"s": score}}))["tables"]["s"]
    sample = read_sum_score(typed(SumScoreSettings, settings), read)[0].sample
    return sample.everyone.dropna().sum()


def by_api(frame, _, **keys):
    sample = netgain.fit(frame, FORMULA, **keys)._model.sample
    return sample.everyone.dropna().sum()


EVERYWHERE = pytest.mark.parametrize("totals", [by_cohort, by_models, by_sum_scores, by_api])


@EVERYWHERE
@pytest.mark.parametrize(("column", "code"), [("a", 99), ("event", 9), ("age", 999), ("age", -99)])
def test_a_code_stops_everywhere_and_once_declared_its_rows_are_missing(tmp_path, totals, column, code):
    clean = export()
    coded = clean.assign(**{column: clean[column].mask(clean.index < 3, code)})
    with pytest.raises(InputError, match=rf"rows \d, \d and \d, column '{column}'.*missing"):
        totals(coded, tmp_path)
    found = totals(coded, tmp_path, missing={column: code})
    assert_allclose(found[["a", "age", "event"]], clean[3:][["a", "age", "event"]].sum())


@EVERYWHERE
def test_words_and_real_values_are_declared_alike_everywhere(tmp_path, totals):
    clean = export().assign(age=lambda frame: frame["age"].mask(frame.index == 0, 999))
    worded = clean.assign(
        a=2 - clean["a"], b=np.where(clean["b"], "Checked", "Unchecked"), event=np.where(clean["event"], "ja", "nej")
    )
    keys = {"yes_words": {"*": "ja", "a": 1}, "no_words": {"*": "nej", "a": 2}, "real": {"age": 999}}
    names = ["a", "b", "age", "event"]
    assert_allclose(totals(worded, tmp_path, **keys)[names], clean[names].sum())


@EVERYWHERE
@pytest.mark.parametrize("leak", ["1957-04-23", "patient", "Name"])
def test_dates_ids_and_free_text_are_refused_everywhere(tmp_path, totals, leak):
    frame = export()
    frame["age"] = {"patient": frame["patient"], "Name": "Name " + frame.index.astype(str)}.get(leak, leak)
    with pytest.raises(InputError, match=r"column 'age'.*(is a date|looks like an identifier)"):
        totals(frame, tmp_path, patient="patient")


def test_an_analysis_of_the_cohorts_file_inherits_its_codebook(tmp_path):
    cohort = {"predictors": {"first": "a"}, "missing": {"first": 9, "*": -99}, "levels": {"first": [1, 0]}}
    config = configured(export(), tmp_path, cohort=cohort)
    model = {"data": config["cohort"]["data"], "formulas": {"m": FORMULA}, "missing": {"age": 999}}
    codebook = checked(config | {"models": {"m": model}})["models"]["m"]["codebook"]
    assert (codebook["missing"], codebook["levels"]) == ({"a": ["9"], "*": ["-99"], "age": ["999"]}, {"a": ["1", "0"]})
    with pytest.raises(InputError, match=r"Set cohort\.missing instead"):
        checked(config | {"models": {"m": {"add": "age", "missing": [999]}}})


@pytest.mark.parametrize(
    ("case", "formula", "keys", "chi2", "df"),
    [
        ("codes_with_leading_zeros", "factor(code)", {}, 23.60399, 3),
        ("codes_with_leading_zeros", "code", {"levels": {"code": ["420", "117", "0117", "0420"]}}, 23.60399, 3),
        ("unknown_outcome_code", "age + fever", {"missing": {"event": 9}}, 29.40878, 2),
        ("empty_interaction_cell", "snp1 * snp2", {}, 6.864092, 4),
    ],
)
def test_likelihood_ratios_match_r(case, formula, keys, chi2, df):
    run = Run({"data": str(FILES / f"{case}.csv"), "formulas": {"m": f"event ~ {formula}"}, **keys})
    assert run["fit"].loc[0, ["lr_chi2", "df"]].tolist() == [pytest.approx(chi2, abs=1e-5), df]
    assert ("snp" in formula) == any("no row has some combination" in note for note in run.models["m"].warnings())


def test_decimals_from_a_database_are_numbers():
    data = pd.read_csv(FILES / "decimal_column.csv", converters={"dose": Decimal})
    model = netgain.fit(data, "event ~ dose")
    assert model.indices[["lr_chi2", "df"]].tolist() == [pytest.approx(18.35712, abs=1e-5), 1]


@pytest.mark.parametrize("far", [99_999, 999_999, 9_999_999, 999_999_999])
def test_one_far_value_is_not_separation(far):
    data = pd.read_csv(FILES / "far_outlier.csv").replace(9_999_999, far)
    with pytest.warns(InputWarning, match="used as it is"):
        model = netgain.fit(data, "event ~ marker")
    assert model.indices["status"] == "ok"
    near = data[data["marker"] < far]  # the far row adds nothing to the likelihood
    reference = sm.Logit(near["event"], sm.add_constant(near["marker"])).fit(disp=False, tol=1e-12)
    assert_allclose(model.coefficients[["estimate", "se"]], np.c_[reference.params, reference.bse], rtol=1e-7)
    assert model.coefficients["estimate"][1] == pytest.approx(0.594556, abs=1e-6)
    assert model.validate(bootstrap=200)["validation"]["skipped"].max() == 0


def test_separation_beside_a_far_value_is_still_separation():
    data = pd.DataFrame({"marker": [*range(20), 5e6], "event": [0] * 10 + [1] * 11})
    with pytest.warns(UserWarning, match="separated"):
        assert netgain.fit(data, "event ~ marker").indices["status"] == "separated"


def test_risks_under_an_index_that_repeats_come_with_a_warning():
    frame = export()
    result = netgain.compare(pd.concat([frame[:300], frame[300:].reset_index(drop=True)]), {"m": FORMULA})
    with pytest.warns(UserWarning, match="index repeats"):
        assert_allclose(result.risks["m"], netgain.fit(frame, FORMULA).risks)


def test_new_rows_are_read_as_the_fitted_ones_were():
    frame = export().assign(a=lambda f: np.where(f["a"], "Yes", "No"), ward=np.resize(["008", "010", "012"], 600))
    model = netgain.fit(frame, "event ~ a + ward + age")
    assert model.coefficients["term"][1:4].tolist() == ["a=Yes", "ward=010", "ward=012"]
    other = frame.assign(a=(frame["a"] == "Yes").astype(int), ward=frame["ward"].astype(int))
    assert_allclose(model.predict(other), model.risks)
    with pytest.raises(InputError, match="code for unknown"):
        model.predict(frame.assign(age=frame["age"].mask(frame.index == 0, 999)))
