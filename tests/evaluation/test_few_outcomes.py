"""A verdict must not rest on a handful of rows that happen to agree."""

import numpy as np
import pandas as pd
import pytest

import netgain
from netgain.evaluation.performance import not_estimated

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def rows(*blocks):
    """Each block is (rows, events, risk)."""
    parts = [pd.DataFrame({"y": [1] * events + [0] * (n - events), "p": risk}) for n, events, risk in blocks]
    return pd.concat(parts, ignore_index=True)


def judged(data, columns="p", **options):
    return netgain.compare(data, outcome="y", risk_columns=columns, thresholds=[0.05], bootstrap=0, **options)


@pytest.mark.parametrize(("flagged", "verdict"), [(10, "uncertain"), (60, "uncertain"), (120, "harmful")])
def test_flagged_rows_without_an_event_show_harm_only_if_that_is_unlikely_at_the_threshold(flagged, verdict):
    # 0.95^60 = 0.046, and 0.95^120 = 0.002.
    found = judged(rows((500, 10, 0.02), (flagged, 0, 0.06))).verdict.iloc[0]
    assert found["verdict"] == verdict
    assert (found["upper"] < 0) == (verdict == "harmful")


@pytest.mark.parametrize(("spared", "verdict"), [(10, "uncertain"), (120, "useful")])
def test_sparing_a_few_rows_does_not_beat_treating_everyone(spared, verdict):
    assert judged(rows((500, 100, 0.2), (spared, 0, 0.04))).verdict["verdict"].item() == verdict


@pytest.mark.parametrize(("moved", "direction"), [(10, "unclear"), (120, "gain")])
def test_moving_a_few_rows_shows_no_gain(moved, direction):
    data = rows((500, 100, 0.2), (moved, 0, 0.04)).assign(base=0.2)
    assert judged(data, ["base", "p"]).added_value["direction"].item() == direction


def test_one_patient_gets_no_verdict():
    data = rows((500, 100, 0.2), (1, 0, 0.3)).assign(base=0.2, site=["large"] * 500 + ["alone"])
    found = judged(data, ["base", "p"], subgroups="site", tests_per_case=100)
    assert set(found.tables["subgroup_verdict"].query("level == 'alone'")["verdict"]) == {"uncertain"}
    verdicts = found.added_value.set_index("level")["verdict"]
    assert verdicts[["alone", "large"]].tolist() == ["uncertain", "too_small"]


@pytest.mark.parametrize(("size", "events", "finding"), [(15, 0, "unclear"), (150, 0, "below"), (12, 9, "above")])
def test_a_small_site_is_miscalibrated_only_if_its_count_is_unlikely(size, events, finding):
    data = rows((1000, 40, 0.04), (1000, 160, 0.16), (size, events, 0.16))
    data["site"] = ["large"] * 2000 + ["small"] * size
    found = netgain.compare(data, {"fit": "y ~ p"}, subgroups="site", bootstrap=40).performance
    assert found.query("level == 'small' and measure == 'oe_ratio'")["finding"].item() == finding


def test_a_stretch_of_the_curve_is_named_for_wrong_risks_and_not_for_a_tail_without_events():
    def named(data):
        return set(judged(data).tables["calibration_curve"]["finding"].dropna()) - {""}

    risks = np.linspace(0.01, 0.3, 30)
    assert named(rows(*((5, int(risk > 0.105), risk) for risk in risks))) == set()
    assert named(rows(*((100, round(30 * risk), risk) for risk in risks))) == {"below"}


def test_what_a_small_site_lacks_is_not_said_of_the_whole_sample():
    data = rows((300, 30, 0.1), (300, 90, 0.3), (8, 0, 0.1)).assign(flat=0.2, site=["large"] * 600 + ["small"] * 8)
    whole, apart = not_estimated(judged(data, ["flat", "p"], subgroups="site").performance)
    assert "calibration_slope cannot be estimated for flat, where" in whole
    assert "auc" in apart
    assert "in some subgroups" in apart


@pytest.mark.parametrize(("patients", "verdict"), [(4, "uncertain"), (120, "harmful")])
def test_many_rows_of_a_few_patients_show_no_harm(patients, verdict):
    data = rows((500, 10, 0.02), (120, 0, 0.06)).assign(id=[*range(500), *(500 + np.arange(120) % patients)])
    data["site"] = np.where(data["p"] > 0.05, "small", "large")
    found = judged(data, patient="id", subgroups="site")
    assert found.tables["subgroup_verdict"].query("level == 'small'")["verdict"].item() == verdict


@pytest.mark.parametrize(("patients", "finding"), [(3, "unclear"), (60, "above")])
def test_many_rows_of_a_few_patients_show_no_miscalibration(patients, finding):
    data = rows((500, 100, 0.2), (60, 36, 0.2)).assign(id=[*range(500), *(500 + np.arange(60) % patients)])
    found = judged(data.assign(site=np.where(data["id"] < 500, "large", "small")), patient="id", subgroups="site")
    assert found.performance.query("level == 'small' and measure == 'oe_ratio'")["finding"].item() == finding


def test_a_lone_event_that_ranks_first_gives_no_certain_auc():
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {"x": rng.normal(size=220), "z": rng.normal(size=220), "site": ["large"] * 200 + ["small"] * 20}
    )
    data["y"] = (rng.random(220) < 0.3 + 0.2 * np.sign(data["x"])) & (data["site"] == "large")
    data.loc[219, ["x", "y"]] = [data["x"][200:].max() + 0.5, True]
    auc = netgain.compare(data, {"m": "y ~ x + z"}, subgroups="site").performance.query("measure == 'auc'")
    assert auc["estimate"].iloc[2] == 1
    assert auc["corrected"].max() <= 1
    assert auc["lower"].notna().tolist() == [True, True, False]
