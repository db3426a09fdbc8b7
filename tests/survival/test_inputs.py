"""Time and status as users give them, and the one line that each mistake gets."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import netgain
from analyses import Run
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.core.typed import typed
from netgain.errors import InputError
from support import ROOT, checked, read

FILE = ROOT / "data/survival/relapse_sim.csv"
SURVIVAL = {"time": "days", "horizon": 720, "event": "relapse", "competing": "died"}
DATES = {"from": "admitted", "to": "last_seen"}
COHORT = {"outcome": "status", "predictors": ["age"], "survival": SURVIVAL}


@pytest.fixture
def data():
    return pd.read_csv(FILE, dtype=str)


@pytest.fixture
def saved(tmp_path):
    def save(frame, name="rows.csv"):
        frame.to_csv(tmp_path / name, index=False)
        return str(tmp_path / name)

    return save


def analysis(file=FILE, formula="status ~ age", survival=None, **settings):
    own = {key: value for key, value in (SURVIVAL | (survival or {})).items() if value is not None}
    return {"data": str(file), "formulas": {"m": formula}, "survival": own} | settings


def one_line(call):
    with pytest.raises(InputError) as error:
        call()
    (line,) = str(error.value).splitlines()
    return line


@pytest.mark.parametrize(
    ("column", "cell", "survival", "expected"),
    [
        ("days", "-31", {}, "row 4, column 'days': the value is a negative time"),
        ("days", "Inf", {}, "row 4, column 'days': the value is not a finite number"),
        ("days", "unclear", {}, "row 4, column 'days': the value is not a finite number"),
        ("days", "2020-02-03", {}, "row 4, column 'days': the value is a date. For the days between two"),
        ("days", "9999", {}, "row 4, column 'days'"),
        ("last_seen", "1999-01-07", {"time": DATES}, "row 4, column 'last_seen': the value is before 'admitted'"),
        ("last_seen", "soon", {"time": DATES}, "row 4, column 'last_seen': the value is not a date"),
        ("status", "moved", {}, "has 2 values that models.a.survival does not list, first seen in rows 4 and"),
        ("status", "moved", {"censored": "alive"}, "row 4, column 'status': the value is in no"),
    ],
)
def test_a_bad_cell_is_named_by_its_row_and_column(data, saved, column, cell, survival, expected):
    data.loc[2, column] = cell
    line = one_line(lambda: Run(analysis(saved(data), survival=survival)))
    assert expected in line
    assert cell not in line.split(".csv")[1]


@pytest.mark.parametrize(
    ("settings", "expected"),
    [
        (analysis(survival={"competing": None}), "censoring a death overstates the risk"),
        (analysis(survival={"competing": None, "event": None}), "under models.a.survival.event"),
        (analysis(survival={"event": None}), "models.a.survival.event is missing"),
        (analysis(survival={"competing": ["died", "Relapse"]}), "lists 'relapse' under both event and competing"),
        (
            analysis(survival={"horizon": 2}),
            "No event happens by models.a.survival.horizon, 2. Is that in the same unit",
        ),
        (analysis(survival={"horizon": 9000}), "Nobody is known to be event-free at models.a.survival.horizon, 9,000"),
        (analysis(survival={"horizon": 0}), "models.a.survival.horizon"),
        (analysis(survival={"horizon": None}), "horizon"),
        (analysis(survival={"time": None}), "models.a.survival.time is missing"),
        (analysis(survival={"time": "status"}), "which is the outcome"),
        (analysis(survival={"time": "dayz"}), "Did you mean 'days'"),
        ({"data": str(FILE), "formulas": {"m": "Surv(days, status) ~ age"}}, "needs models.a.survival.horizon"),
        (analysis(formula="Surv(admitted, days, status) ~ age"), "start-stop"),
        (analysis(formula="Surv(age, status) ~ treated"), "contradicts models.a.survival.time"),
        (analysis(formula="status ~ age + strata(stage)"), "strata()"),
        (analysis(formula="status ~ age + log(days)"), "'days' is the time of models.a.survival"),
        (analysis(formula="status ~ treated + offset(age)"), "offset() cannot go with a competing cause"),
        (analysis(impute={"auxiliary": ["days"]}), "'days' is the time of models.a.survival"),
        (analysis(subgroups=["days"]), "'days' is the time of models.a.survival"),
        (analysis(outcome_levels=["died", "relapse"]), "models.a.outcome_levels cannot go with models.a.survival"),
        (analysis(event_level="relapse"), "models.a.event_level cannot go with"),
        (analysis(decision={"prevalence": 0.1}), "models.a.decision.prevalence cannot go with"),
        (analysis(penalty={}), "models.a.penalty cannot go with"),
        (analysis(firth=True), "models.a.firth cannot go with"),
        (analysis(equations={"old": {"intercept": -1}}), "models.a.equations.old cannot go with"),
    ],
)
def test_each_bad_setting_gets_its_one_line(settings, expected):
    assert expected in one_line(lambda: Run(settings))


@pytest.mark.parametrize(
    ("sections", "expected"),
    [
        ({"baseline": {"penalty": "firth"}}, "baseline.penalty cannot go with cohort.survival"),
        ({"baseline": {"published": str(ROOT / "data/published_model.csv")}}, "baseline.published cannot go with"),
        ({"meta": {"a": {"from_cohort": {"by": "stage", "add": "days"}}}}, "'days' is the time of cohort.survival"),
        ({"models": {"a": {"add": "days"}}}, "'days' is the time of cohort.survival"),
        ({"models": {"a": {"add": "marker", "survival": SURVIVAL}}}, "belong in cohort.survival"),
        ({"cohort": COHORT | {"data": str(FILE), "predictors": ["days"]}}, "'days' is the time of cohort.survival"),
    ],
)
def test_each_bad_setting_of_a_cohort_gets_its_one_line(sections, expected):
    assert expected in one_line(lambda: checked({"cohort": COHORT | {"data": str(FILE)}} | sections))


def test_the_copula_is_refused():
    cohort = COHORT | {"data": str(FILE), "survival": {"time": "days", "horizon": 720, "event": "relapse"}}
    config = {"cohort": cohort, "baseline": {"published": str(ROOT / "data/published_model.csv")}, "copula": {}}
    assert "copula cannot go with cohort.survival" in one_line(lambda: checked(config))


def test_a_status_of_one_and_two_is_never_guessed(data, saved):
    file = saved(data.assign(status=np.where(data["status"] == "relapse", 2, 1)))
    assert "never guessed" in one_line(lambda: Run(analysis(file, survival={"event": None, "competing": None})))
    assert Run(analysis(file, survival={"event": 2, "competing": None}))["fit"]["events"].item() == 203


def test_rows_without_a_time_or_a_status_are_counted_and_time_zero_is_valid(data, saved):
    data.loc[0, "days"] = ""
    data.loc[1, "status"] = "NA"
    data.loc[2, "days"] = "0"
    assert Run(analysis(saved(data)))["fit"][["n", "n_dropped"]].iloc[0].tolist() == [613, 2]


def test_dates_give_days_and_go_no_further(data, saved):
    for column in DATES.values():
        data[column] = pd.to_datetime(data[column]).dt.strftime("%d/%m/%Y")
    config = checked({"cohort": COHORT | {"data": saved(data), "survival": SURVIVAL | {"time": DATES}}})
    frame = prepare_cohort(typed(CohortSettings, config["cohort"]), read, bytes(32)).extract.frame()
    assert list(frame) == ["row", "outcome", "follow_up_time", "follow_up_status", "age"]
    assert_allclose(frame["follow_up_time"], data["days"].astype(float))


def test_twins_keep_the_earliest_event_of_either_cause_or_else_the_longest_follow_up(saved):
    rows = [
        *[(1, 50, 800, "alive"), (1, 50, 300, "relapse"), (1, 50, 500, "relapse")],
        *[(2, 60, 400, "relapse"), (2, 60, 100, "died")],
        *[(3, 70, 200, "alive"), (3, 70, 900, "alive"), (3, 70, 900, "alive")],
    ]
    frame = pd.DataFrame(rows, columns=["stay", "age", "days", "status"])
    for order in (frame, frame[::-1]):
        config = checked(
            {"cohort": COHORT | {"data": saved(order), "admission": "stay"}, "baseline": {"formula": "age"}}
        )
        cohort = prepare_cohort(typed(CohortSettings, config["cohort"]), read, bytes(32)).cohort
        kept = zip(cohort.predictors["age"], cohort.timed.follow_up.time, cohort.timed.follow_up.status, strict=True)
        assert sorted(kept) == [(50, 300, 1), (60, 100, 2), (70, 900, 0)]
        assert [cohort.flow[step] for step in ("twins_removed", "duplicates_removed", "events")] == [3, 2, 1]


def test_a_competing_cause_that_nobody_meets_is_dropped_with_a_warning(data, saved):
    run = Run(analysis(saved(data[data["status"] != "died"])))
    assert run["fit"]["cause"].tolist() == ["event"]
    assert "no row used met that cause" in " ".join(run["warnings"]["warning"])


def test_a_sample_or_subgroup_that_nobody_outlasts_is_left_empty_with_a_warning(data, saved):
    short = data["days"].astype(float) < 720
    data["site"] = np.where(short & (data.index % 3 == 0), "new", "old")
    settings = {"subgroups": ["site"], "validate_on": {"short": saved(data[short], "short.csv")}, "bootstrap": 20}
    settings["decision"] = {"mark": [0.3], "grid": [0.3], "bootstrap": 20}
    run = Run(analysis(saved(data), formulas={"m": "status ~ age", "n": "status ~ age + stage"}, **settings))
    assert "Sample short: Nobody is known to be event-free" in " ".join(run["warnings"]["warning"])
    assert "event-free at the horizon" in run["validation_warnings"]["warning"].iloc[0]
    for name, columns in (("performance", ["estimate"]), ("added_value", ["estimate", "verdict"])):
        table = run[name][~run[name].get("measure", run[name]["model"]).isin(["n", "events"])]
        unknown = (table["sample"] == "short") | (table["level"] == "new")
        assert table.loc[unknown, columns].isna().all(axis=None)
        assert table.loc[~unknown, columns].notna().all(axis=None)
    assert run["verdict"].query("sample == 'short'")[["net_benefit", "verdict", "flags"]].isna().all(axis=None)
    assert run["decision"].query("sample == 'short' and strategy == 'm'")["net_benefit"].isna().all()


@pytest.mark.parametrize(
    ("survival", "expected"),
    [
        (None, r"Surv\(...\) needs survival.horizon"),
        ({"horizon": "long"}, "needs a horizon above 0"),
        ({"horizon": 720, "evnt": 1}, "Did you mean 'event'"),
        ({"horizon": 720, "time": ["a", "b"]}, "survival.time is the name of a column"),
    ],
)
def test_the_api_checks_its_argument(survival, expected):
    with pytest.raises(InputError, match=expected):
        netgain.fit(pd.read_csv(FILE), "Surv(days, status) ~ age", survival=survival)
