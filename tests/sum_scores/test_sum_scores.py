import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit
from statsmodels.discrete.discrete_model import Logit
from statsmodels.stats.multitest import multipletests

from netgain.analyses.sum_scores.lasso import lasso_path, stratified_folds
from netgain.analyses.sum_scores.settings import SumScoreSettings, step_settings
from netgain.analyses.sum_scores.study import sum_score_tables
from netgain.core.typed import typed
from netgain.errors import InputError
from netgain.outcomes.ordinal import Ordinal
from netgain.sample.sample import Sample
from support import REFERENCE, checked, read, unshipped

KEYS = {"equal_weights": ["test"], "weights": ["component"], "lasso_path": ["step", "term"], "lasso_cv": ["step"]}


def tables_of(settings):
    config = checked({"sum_scores": {"a": settings}})
    return sum_score_tables(typed(SumScoreSettings, step_settings(config)["tables"]["a"]), read)


def real_case(name, **changes):
    folder = unshipped("reference/sum_scores")
    settings = yaml.safe_load((folder / "cases.yaml").read_text())["sum_scores"][name]
    return tables_of(settings | {"data": str(folder / settings["data"])} | changes), folder / name


@pytest.fixture
def patients():
    """Simulated: `c` has four times the effect of `a` and `b`."""
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.random((900, 3)) < 0.3, columns=list("abc")).astype(int)
    frame = frame.assign(age=rng.normal(60, 8, 900).round(), fold=np.arange(900) % 3)
    latent = frame[list("abc")] @ [0.5, 0.5, 2] + (frame["age"] - 60) / 20 + rng.logistic(size=900)
    return frame.assign(y=(latent > 1.5).astype(int), grade=np.digitize(latent, [0, 1.5]))


@pytest.fixture
def analyse(tmp_path):
    def run(frame, **settings):
        frame.to_csv(tmp_path / "data.csv", index=False)
        return tables_of({"data": str(tmp_path / "data.csv"), "outcome": "y", "components": list("abc")} | settings)

    return run


@pytest.mark.parametrize("case", ["eso", "birthwt"])
def test_every_table_is_that_of_rms_and_glmnet(case):
    tables, folder = real_case(case)
    for name, keys in KEYS.items():
        expected = pd.read_csv(folder / f"{name}.csv").set_index(keys)
        found = tables[name].set_index(keys).loc[expected.index, expected.columns]
        np.testing.assert_allclose(found.astype(float), expected.astype(float), rtol=1e-6, atol=1e-7, err_msg=name)


def test_the_surgery_data_give_the_published_figures_to_their_last_digit():
    tables, _ = real_case("eso", lasso=False)
    score = tables["coefficients"][["estimate", "se"]][:2].to_numpy().ravel()
    fit = tables["fit"][:1].assign(
        **dict(zip(["intercept", "intercept_se", "score_coef", "score_se"], score, strict=True))
    )
    for name, found in {"table_10_2": tables["equal_weights"], "fit": fit, "describe": tables["describe"]}.items():
        printed = pd.read_csv(REFERENCE / f"sum_scores/published/{name}.csv", dtype=str)
        if name != "fit":
            printed, found = (table.set_index(printed.columns[0]) for table in (printed, found))
        for (row, column), text in printed.stack().dropna().items():
            if row in found.index and column in found:
                half = 0.5001 * 10.0 ** -len(text.partition(".")[2])
                assert found.loc[row, column] == pytest.approx(float(text), abs=half), (name, row, column)


def test_the_tests_are_those_of_statsmodels(analyse, patients):
    table = analyse(patients, weights={"b": 0.5}, adjust="age", lasso=False)["equal_weights"].set_index("test")
    z = patients[list("abc")] * [1, 0.5, 1]
    columns = z.assign(score=z.sum(axis=1), age=patients["age"], one=1)

    def fit(*names):
        return Logit(patients["y"], columns[[*names, "age", "one"]]).fit(disp=0)

    gains = [
        fit("score").llf - fit().llf,
        *(fit(*m).llf - fit("score").llf for m in ["abc", *(["score", c] for c in "abc")]),
    ]
    np.testing.assert_allclose(table["lr_chi2"], 2 * np.array(gains), rtol=1e-7)
    assert table["df"].tolist() == [1, 2, 1, 1, 1]
    assert table.loc["b", "component_coef"] == pytest.approx(fit("score", "b").params["b"])
    np.testing.assert_allclose(table["p_holm"][2:], multipletests(table["p"][2:], method="holm")[1])


@given(st.integers(0, 1000))
def test_the_path_meets_the_conditions_of_a_minimum(seed):
    rng = np.random.default_rng(seed)
    z = (rng.normal(size=(80, 1)) + rng.normal(size=(80, 5)) > [0, 0, 1, 1, 2]) * [1, 1, 0.5, 10, 1]
    offset, weights, penalties = rng.normal(size=80), rng.integers(1, 4, 80) * 1.0, np.geomspace(0.3, 1e-4, 8)
    event = (rng.random(80) < expit(offset + z[:, 0])).astype(int)
    for penalty, theta in zip(penalties, lasso_path(offset, z, event, weights, penalties), strict=True):
        residual = weights * (event - expit(offset + theta[0] + z @ theta[1:])) / weights.sum()
        pull, on = residual @ z, theta[1:] != 0
        np.testing.assert_allclose([residual.sum(), *pull[on]], [0, *penalty * np.sign(theta[1:][on])], atol=1e-9)
        assert (np.abs(pull[~on]) <= penalty + 1e-9).all()


def test_the_lasso_finds_the_heavy_component_and_ends_at_the_free_fit(analyse, patients):
    tables = analyse(patients, lasso={"fold_column": "fold"})
    weights, cv = tables["weights"].set_index("component"), tables["lasso_cv"]
    assert weights.loc["c", "lasso_min"] > weights.loc["c", "common"] > weights.loc["a", "lasso_min"]
    full, losses = np.column_stack([np.ones(900), patients[list("abc")]]), []
    for fold in range(3):
        out = (patients["fold"] == fold).to_numpy()
        free = Logit(patients["y"][~out], full[~out]).fit(disp=0).params
        losses.append(-2 * Logit(patients["y"][out], full[out]).loglike(free) / 300)
    assert cv["cv_deviance"].iloc[-1] == pytest.approx(np.mean(losses), abs=2e-4)  # the last penalty is almost none
    assert cv["nonzero"][0] == 0 < cv["nonzero"][1]


def test_held_out_rows_do_not_inform_the_offset(analyse, patients):
    cv = analyse(patients, adjust="age", lasso={"fold_column": "fold"})["lasso_cv"]
    z, y, losses = patients[list("abc")].to_numpy(float), patients["y"].to_numpy(), []
    x = np.column_stack([np.ones(900), z.sum(axis=1), patients["age"]])
    for fold in range(3):
        out = (patients["fold"] == fold).to_numpy()
        offset = x @ Logit(y[~out], x[~out]).fit(disp=0).params
        path = lasso_path(offset[~out], z[~out], y[~out], np.ones(600), cv["lambda"].to_numpy())
        logit = offset[out] + path[:, :1] + path[:, 1:] @ z[out].T
        losses.append(2 * np.logaddexp(0, (1 - 2 * y[out]) * logit).mean(axis=1))
    np.testing.assert_allclose(cv["cv_deviance"], np.mean(losses, axis=0), atol=1e-7)
    np.testing.assert_allclose(cv["cv_se"], np.std(losses, axis=0, ddof=1) / np.sqrt(3), atol=1e-7)


def test_folds_are_even_within_each_outcome():
    event = (np.arange(103) < 23).astype(int)
    sample = Sample.of_complete(pd.DataFrame(index=range(103)), Ordinal("y", event))
    counts = pd.crosstab(stratified_folds(sample, 10, np.random.default_rng(0)), event)
    assert (counts.max() - counts.min()).tolist() == [0, 1]


def test_repeated_patients_are_tested_as_clusters_and_never_split_between_folds(analyse, patients):
    once = patients.assign(id=range(900))
    thrice = analyse(pd.concat([once] * 3), patient="id")
    x = np.column_stack([np.ones(900), once[list("abc")].sum(axis=1), once["c"]])
    robust = Logit(once["y"], x).fit(disp=0, cov_type="HC0")
    row = thrice["equal_weights"].set_index("test").loc["c"]
    assert row["method"] == "wald"
    assert row["lr_chi2"] == pytest.approx(robust.tvalues.iloc[2] ** 2 * 899 / 900 * 2697 / 2699)
    # Copies in one fold change no mean deviance. Copies in different folds would flatter every penalty.
    np.testing.assert_allclose(thrice["lasso_cv"]["cv_deviance"], analyse(once)["lasso_cv"]["cv_deviance"], rtol=1e-6)


def test_a_constant_component_has_an_empty_row_and_takes_no_df(analyse, patients):
    plain, found = analyse(patients), analyse(patients.assign(d=1), components=list("abcd"))
    pd.testing.assert_frame_equal(found["equal_weights"][:5], plain["equal_weights"], check_dtype=False)
    pd.testing.assert_frame_equal(found["lasso_cv"], plain["lasso_cv"])
    assert found["equal_weights"].filter(regex="^[^_]").iloc[5].dropna().to_dict() == {
        "test": "d",
        "status": "constant",
    }


def test_an_ordinal_outcome_is_tested_and_its_lasso_skipped_with_a_note(analyse, patients):
    tables = analyse(patients, outcome="grade")
    assert tables["equal_weights"].set_index("test")["p_holm"].idxmin() == "c"
    assert tables["lasso_cv"].empty
    assert tables["warnings"]["warning"].item() == "The LASSO was skipped: it needs an outcome with two levels."


def test_a_rare_separated_component_is_named(analyse, patients):
    patients["d"] = patients.index.isin(patients.query("y == 0 and a + b + c == 1").index[:3]).astype(int)
    patients["total"] = patients[list("abcd")].sum(axis=1)
    tables = analyse(patients, components=list("abcd"), score="total")
    row = tables["equal_weights"].iloc[-1]
    assert row["status"] == "separated"
    assert np.isnan(row["component_se"])
    assert row["lr_chi2"] > 0
    assert tables["weights"]["lasso_min"].notna().all()


def test_no_penalty_is_chosen_if_a_fold_has_no_finite_offset(analyse, patients):
    patients["site"] = np.where((patients["fold"] == 0) & (patients.index < 90), "small", "big")
    tables = analyse(patients, adjust="site", lasso={"fold_column": "fold"})
    assert tables["weights"]["lasso_min"].isna().all()
    assert "No LASSO penalty was chosen" in tables["warnings"]["warning"].item()


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        ({}, {"score": "age"}, "'age' is not the weighted sum.*would not be nested"),
        ({}, {"components": ["a"]}, "at least 2 entries"),
        ({}, {"weights": {"d": 2}}, "weights names 'd', which is not in components"),
        ({}, {"adjust": "age + a"}, "gives 'a' two of the roles"),
        ({}, {"adjust": "age^2"}, r"adjust: The term 'age\^2'"),
        ({"c": "high"}, {}, "column 'c' holds text where numbers are needed"),
        ({"c": lambda d: d["a"]}, {}, "'c' is collinear with 'a'"),
        ({"c": lambda d: 2 - d["a"] - d["b"]}, {}, "The sum score is the same in every row"),
        ({"fold": 1}, {"lasso": {"fold_column": "fold"}}, "The number of folds in 'fold' is 1"),
        ({"fold": [None, 1, 2] * 300}, {"lasso": {"fold_column": "fold"}}, "'fold' is missing in row"),
    ],
)
def test_bad_input_is_one_clear_error(analyse, patients, change, settings, message):
    with pytest.raises(InputError, match=message):
        analyse(patients.assign(**change), **settings)
