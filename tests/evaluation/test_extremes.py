"""Verdicts and measures of models that flag everyone or no one, or whose log odds are infinite."""

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit

import netgain
from netgain.release.net_benefit import VERDICT
from netgain.release.policy import released

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def marked(base_risk, found_by_base=0):
    """2,000 rows with 100 cases. The marker flags 40 of them, and 20 others."""
    event = np.arange(2000) < 100
    marker = np.where((np.arange(2000) - 60) % 2000 < 60, 0.6, 0.03)
    base = np.where((np.arange(2000) - 60) % 2000 < found_by_base, 0.6, base_risk)
    return pd.DataFrame({"y": event.astype(int), "base": base, "marker": marker})


@pytest.mark.parametrize(
    ("found_by_base", "standard", "verdict", "rule"),
    [
        (0, {}, "uncertain", "no_target"),
        (2, {}, "uncertain", "no_target"),
        (10, {}, "worthwhile", "fraction"),
        (0, {"tests_per_case": 200}, "worthwhile", "tests_per_case"),
        (0, {"tests_per_case": 25}, "too_small", "tests_per_case"),
    ],
)
def test_a_share_of_no_cases_is_no_standard(found_by_base, standard, verdict, rule):
    data = marked(0.05, found_by_base)
    found = netgain.compare(data, outcome="y", risk_columns=["base", "marker"], thresholds=[0.2], **standard)
    assert found.added_value[["direction", "verdict", "mcid_rule"]].iloc[0].tolist() == ["gain", verdict, rule]


@pytest.fixture(scope="module")
def two_groups():
    """Risks of 27% and 33%: refits often flag otherwise at 25% and 35%, but this model never will."""
    data = pd.DataFrame({"x": np.repeat([0, 1], 100), "y": np.r_[np.arange(100) < 27, np.arange(100) < 33] * 1})
    return netgain.compare(data, {"m": "y ~ x"}, thresholds=[0.25, 0.35, 0.3])


def test_a_model_that_flags_everyone_or_no_one_neither_gains_nor_loses(two_groups):
    verdict = two_groups.verdict
    assert verdict["flags"].tolist() == ["everyone", "no_one", "some"]
    assert verdict["gain"][:2].tolist() == [0, 0]
    assert verdict["net_benefit"][:2].tolist() == pytest.approx([0.05 / 0.75, 0])
    assert verdict["net_benefit"][2] < 0.03 / 2 / 0.7 - 0.005  # where it does choose, it is still corrected
    curve = two_groups.tables["decision"].query("policy == 'opt_in' and strategy == 'm' and threshold == 0.25")
    assert curve["corrected"].item() == pytest.approx(0.05 / 0.75)


def test_an_uncorrected_net_benefit_is_shared_only_from_rounded_counts():
    def shared(events):
        """At the site, everyone is flagged though treating no one is better: the gain is that of treating all."""
        site = pd.DataFrame({"x": 1, "y": (np.arange(200) < events) * 1, "site": "here"})
        others = pd.DataFrame({"x": np.arange(1000) % 2, "y": (np.arange(1000) % 10 % 4 == 1) * 1, "site": "there"})
        others.loc[:39, "y"] = 1
        found = netgain.compare(pd.concat([site, others]), {"m": "y ~ x"}, subgroups="site", thresholds=[0.2])
        exact = found._judge.verdict_tables()["subgroup_verdict"]
        return released(exact, VERDICT, 5).query("level == 'here'")[["flags", "gain"]].iloc[0].tolist()

    assert shared(19) == shared(21) == ["everyone", pytest.approx(-0.125)]


@pytest.mark.parametrize("rare", ["a", "z"])
@pytest.mark.parametrize("timed", [False, True])
def test_a_separated_level_leaves_the_slope_elsewhere_as_the_other_rows_have_it(rare, timed, recwarn):
    rng = np.random.default_rng(1)

    def sample(rows):
        data = pd.DataFrame({"x": rng.normal(size=rows), "f": rng.choice(["m", "n", rare], rows, p=[0.5, 0.47, 0.03])})
        event = rng.random(rows) < expit(-1.5 + data.x)
        return data.assign(y=event * 1, days=np.where(event, rng.random(rows), 2))

    development = sample(1000)
    development.loc[development.f == rare, ["y", "days"]] = [0, 2]
    elsewhere = sample(2000)
    found = netgain.compare(
        development,
        {"m": "y ~ x + f"},
        validate_on={"all": elsewhere, "others": elsewhere[elsewhere.f != rare]},
        survival={"time": "days", "horizon": 1} if timed else None,
        bootstrap=5,
    )
    measures = found.performance.pivot(index="measure", columns="sample", values="estimate")
    same = measures.loc[["calibration_slope", "ici", *["cox_slope"] * timed]]
    assert same["all"].to_numpy() == pytest.approx(same["others"].to_numpy(), rel=1e-4)
    assert measures.loc["calibration_slope", "all"] == pytest.approx(1, abs=0.25)
    if not timed:  # no line can mend a risk of 0 for a row with the event
        assert set(found.tables["updating"]["sample"]) == {"others"}
        assert sum("so it is not updated" in str(warning.message) for warning in recwarn) == 1
    # The level's events are still missed.
    assert measures.loc["oe_ratio", "all"] > measures.loc["oe_ratio", "others"]
    if not timed:
        lower = found.performance.query("measure == 'calibration_slope'").set_index("sample")["lower"]
        assert lower["all"] == pytest.approx(lower["others"], rel=1e-4)
