"""Intervals and verdicts under censoring and a competing cause. benchmarks/survival_coverage.py runs hundreds."""

import numpy as np
import pandas as pd
import pytest

import censored_studies as simulated
from simulated_studies import at_most, compared

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


@pytest.mark.parametrize(("effect", "rows", "shown"), [(0, 300, 0), (1, 1000, 6)])
def test_a_marker_gains_only_if_it_has_an_effect_and_intervals_hold_the_truth(effect, rows, shown):
    population = simulated.followed(10_000, effect, np.random.default_rng(0))
    tables, covers = zip(
        *(simulated.marker_study(rows, effect, seed, population, 30) for seed in range(6)), strict=True
    )
    table = pd.concat(tables).query("threshold == 0.4")
    assert (table["direction"] == "gain").sum() == shown
    assert (~table["covered"]).sum() <= at_most(6, 0.06)
    assert np.sum(~np.array(covers)) <= at_most(24, 0.05)
    assert table["useful"].all() or not effect


def test_noise_is_not_called_useful():
    assert not np.any([simulated.noise_is_called_useful(seed, 30) for seed in range(6)])


def test_the_intervals_of_true_risks_hold_their_true_scores():
    population = simulated.followed(20_000, 0.7, np.random.default_rng(0))
    found = pd.DataFrame(simulated.validation_covers(300, seed, population, 40) for seed in range(8)).astype(bool)
    assert found.pop("a stretch is named").sum() <= at_most(8, 0.03)
    assert (~found).sum().max() <= at_most(8, 0.07)


@pytest.mark.parametrize(("followed", "verdict"), [(12, "uncertain"), (120, "harmful")])
def test_flagged_rows_that_were_lost_are_no_evidence_of_harm(followed, verdict):
    """A tenth of all rows reach the horizon. At a risk of 5%, it is likely that 12 of them have no event."""
    sizes = [1000, followed, 9000, 9 * followed]
    data = pd.DataFrame({"p": np.repeat([0.02, 0.06, 0.02, 0.06], sizes), "t": np.repeat([2, 2, 0.1, 0.1], sizes)})
    data["status"] = 0
    data.loc[:19, ["t", "status"]] = [0.5, 1]
    survival = {"time": "t", "horizon": 1, "event": 1}
    found = compared(data, None, outcome="status", risk_columns="p", survival=survival, thresholds=[0.05])
    assert found.verdict["verdict"].item() == verdict
