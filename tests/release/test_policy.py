"""The policy on single tables."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgain.release.declaration import Declaration, UndeclaredError, declared
from netgain.release.policy import released
from netgain.release.rounding import on_even_grid, significant
from netgain.tables.writer import table_bytes

SITES = Declaration(
    labels="site",
    counts="n",
    events="events",
    estimates="rate auc",
    descriptives="age",
    findings="verdict",
    withheld="oldest",
    derive=lambda rounded: {"rate": rounded["events"] / rounded["n"]},
)


def site(n, events):
    columns = {"site": "A", "n": n, "events": events, "rate": events / n, "auc": 0.71234, "age": 61.234}
    group = {"_patients": n, "_events": events, "_non_events": n - events}
    return pd.DataFrame([columns | {"verdict": "useful", "oldest": 97} | group])


def lines(frame, table, min_cell=5):
    return table_bytes(released(frame, table, min_cell)).decode().splitlines()[1:]


@pytest.mark.parametrize(
    ("n", "events", "shown"),
    [
        (212, 33, "A,210,35,0.167,0.712,61.2,useful,"),
        (212, 5, "A,210,5,0.0238,0.712,61.2,useful,"),
        (212, 4, "A,210,,,,61.2,,"),
        (212, 0, "A,210,,,,61.2,,"),
        (212, 209, "A,210,,,,61.2,,"),
        (4, 2, "A,,,,,,,"),
    ],
)
def test_a_group_shows_what_its_size_allows(n, events, shown):
    assert lines(site(n, events), SITES) == [shown]


def test_with_min_cell_1_a_table_is_exact_but_for_the_policys_own_columns():
    assert lines(site(4, 1), SITES, 1) == ["A,4,1,0.25,0.71234,61.234,useful,97"]


@given(st.lists(st.integers(0, 10**7), min_size=1), st.integers(2, 20))
def test_counts_are_the_nearest_multiples_and_only_rows_may_show_a_zero(counts, min_cell):
    exact = pd.Series(counts)
    shown = released(pd.DataFrame({"n": counts, "events": counts}), Declaration(counts="n", events="events"), min_cell)
    assert shown["events"].isna().equals(exact < min_cell)
    assert shown["n"].isna().equals(exact.between(1, min_cell - 1))
    assert (shown["n"].dropna() % min_cell == 0).all()
    assert ((shown["n"] - exact).dropna().abs() <= min_cell / 2).all()


def test_a_share_follows_a_blank_count_as_rounded():
    table = Declaration(counts="n", descriptives="share", derive=lambda rounded: {"share": rounded["n"] / 100})
    frame = pd.DataFrame({"n": [1, 2, 3, 4], "share": [0.01, 0.02, 0.03, 0.04]})
    assert lines(frame, table) == [",0", ",0", ",0.05", ",0.05"]


@given(st.floats(-1e12, 1e12).filter(lambda value: abs(value) > 1e-200))
def test_a_written_estimate_has_three_digits(value):
    (text,) = lines(pd.DataFrame({"x": [value]}), Declaration(estimates="x"))
    assert len(text.split("e")[0].replace(".", "").strip("-0")) <= 3
    assert float(text) == pytest.approx(value, rel=0.005)


def test_what_is_missing_or_infinite_stays_so():
    np.testing.assert_array_equal(significant([np.nan, np.inf, -np.inf, 0]), [np.nan, np.inf, -np.inf, 0])


def test_in_a_long_table_the_row_says_what_is_a_count():
    table = Declaration(labels="measure", estimates="estimate", by="measure", count_rows="n", event_rows="events")
    frame = pd.DataFrame({"measure": ["auc", "n", "events", "brier"], "estimate": [0.71234, 12_347, 0, 0.123456]})
    assert lines(frame, table) == ["auc,0.712", "n,12345", "events,", "brier,0.123"]


def test_a_note_is_shared_in_its_other_wording_or_not_at_all():
    frame = pd.DataFrame({"note": ["Slow.", "3 rows lost.", "Ann has none."], "_shared": [None, "Rows lost.", ""]})
    assert lines(frame, Declaration(notes="note")) == ["Slow.", "Rows lost."]
    assert len(lines(frame, Declaration(notes="note"), 1)) == 3


@given(st.integers(2, 1000), st.sampled_from([0.001, 0.0005]), st.floats(0, 1))
def test_a_curve_keeps_30_even_thresholds_over_its_range_and_the_named_one(points, step, place):
    grid = np.round(0.01 + step * np.arange(points), 10)
    named = grid[0] + place * (grid[-1] - grid[0])
    thresholds = np.union1d(grid, [named])
    frame = pd.DataFrame({"threshold": thresholds, "_named": thresholds == named})
    both = pd.concat([frame.assign(model="a"), frame.assign(model="b", _named=False)])
    shown = released(both, Declaration(labels="model threshold", curve="threshold"), 5)
    first, second = (rows["threshold"].tolist() for _, rows in shown.groupby("model"))
    assert first == second
    assert {named, grid[0], grid[-1]} <= set(first)
    assert min(points, 30) <= len(first) <= 61
    assert np.diff(first).max() <= max(step, (grid[-1] - grid[0]) / 29) + 1e-9


def test_an_uneven_grid_still_keeps_30():
    assert on_even_grid(np.geomspace(0.0001, 0.5, 40)).sum() >= 30


@pytest.mark.parametrize("min_cell", [1, 5])
def test_an_undeclared_column_is_not_released(min_cell):
    with pytest.raises(UndeclaredError, match="'youngest'"):
        released(site(200, 50).assign(youngest=18), SITES, min_cell)


def test_an_undeclared_table_is_not_released():
    with pytest.raises(UndeclaredError, match=r"results/copula/new\.csv"):
        declared("results/copula/new.csv")


def test_a_name_wins_over_a_pattern_and_a_users_underscore_stays():
    table = Declaration(labels="*", counts="admissions _n", estimates="*_mcse")
    frame = pd.DataFrame({"_cmv": [1], "admissions": 12, "_n": 12, "gain_mcse": 0.12345})
    assert released(frame, table, 5).to_dict("records") == [{"_cmv": 1, "admissions": 10, "gain_mcse": 0.123}]
