import numpy as np

from netgain.tables.disclosure import is_small


def test_extremes_are_shown_only_without_the_small_cell_rule(analyse, patients):
    patients["x"] = np.arange(300) / 2
    shown, hidden = (analyse(patients, "y ~ x", min_cell)["describe"].iloc[1] for min_cell in (1, 5))
    assert shown[["lowest", "highest"]].tolist() == ["0 0.5 1 1.5 2", "147.5 148 148.5 149 149.5"]
    assert hidden[["lowest", "highest"]].isna().all()
    assert hidden["mean"] == shown["mean"] == 74.75


def test_a_small_count_cannot_be_had_from_the_total_or_a_moment(analyse, patients):
    patients["rare"], patients["stage"] = np.arange(300) < 3, [0] * 200 + [1] * 98 + [2] * 2
    patients.loc[298:, "age"] = np.nan
    run = analyse(patients, "y ~ rare + stage + age")
    counts, described = run["frequencies"].set_index("variable"), run["describe"].set_index("variable")
    assert counts.loc["rare", ["count", "share"]].isna().all(axis=None)
    assert counts.loc["stage", "count"].isna().tolist() == [False, True, True]
    assert described.loc[["rare", "stage"], ["info", "mean", "gmd"]].isna().all(axis=None)
    assert described.loc["age", ["n", "missing"]].isna().all()


def test_a_quantile_gives_back_neither_a_hidden_count_nor_an_extreme(analyse, patients):
    few = patients[:70].assign(rare=np.arange(70) < 4)
    shown, hidden = (analyse(few, "y ~ rare + age", k)["describe"].set_index("variable") for k in (1, 5))
    assert 0 < shown.loc["rare", "q95"] < 1  # only a count of 4 gives this
    assert hidden.loc["rare", "q05":"q95"].isna().tolist() == [True, *[False] * 5, True]
    assert hidden.loc["age", "q05":"q95"].equals(shown.loc["age", "q05":"q95"])
    tiny = analyse(patients[:11], "y ~ age")["describe"].set_index("variable")
    assert tiny.loc["age", "q05":"q95"].dropna().index.tolist() == ["q50"]


def test_the_histogram_is_closed_on_the_right_and_hides_small_bins(analyse, patients):
    run = analyse(patients[:40].assign(y=np.arange(40) % 4 == 0), "y ~ 1")
    assert run["risk_histogram"].query("count > 0")[["bin_upper", "count"]].values.tolist() == [[0.25, 40]]
    true, shown = (analyse(patients, "y ~ age", min_cell)["risk_histogram"]["count"] for min_cell in (1, 5))
    assert true.sum() == 300
    assert shown.isna().tolist() == is_small(true, 5).tolist()


def test_by_default_no_curve_has_a_small_step(analyse, patients):
    formulas, events = {"a": "y ~ age", "b": "y ~ age + log(marker)"}, patients["y"].sum()
    full, thin = (analyse(patients, formulas, min_cell, decision={"bootstrap": 0}) for min_cell in (1, 5))
    assert full["decision"]["threshold"].nunique() == 1001
    assert thin["complete_decision"].equals(full["decision"])
    assert thin["decision"].equals(full["decision"].loc[thin["decision"].index])
    assert set(thin["decision_difference"]["threshold"]) == set(thin["decision"]["threshold"])
    for strategy in formulas:
        rows = thin["decision"].query(f"policy == 'opt_in' and strategy == '{strategy}'")
        assert rows["sensitivity"].nunique() > 5
        for flagged, total in ((rows["sensitivity"], events), (1 - rows["specificity"], 300 - events)):
            assert not is_small(np.diff([1, *flagged, 0]) * total, 5).any()
