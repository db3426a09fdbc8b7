"""Each verdict both ways, on a few simulated studies. benchmarks/verdicts.py runs hundreds of each."""

import numpy as np
import pandas as pd
import pytest

import simulated_studies as simulated
from simulated_studies import at_most


def test_noise_is_hardly_ever_called_useful():
    assert np.sum([simulated.noise_is_called_useful(seed) for seed in range(30)], axis=0).max() <= at_most(30, 0.03)


def test_a_good_model_is_called_useful():
    assert all(simulated.true_model_is_called_useful(seed) for seed in range(10))


def test_noise_markers_hardly_ever_show_a_gain():
    assert np.sum([simulated.noise_markers_show_a_gain(seed) for seed in range(20)], axis=0).max() <= at_most(20, 0.03)


def test_a_null_marker_of_repeated_patients_keeps_its_error_rate():
    # Taking the rows as patients gives about 17%, or 25 of these 150.
    assert 1 <= sum(simulated.null_marker_is_significant(seed) for seed in range(150)) <= at_most(150, 0.06)


def test_a_level_of_three_patients_keeps_its_error_rate():
    # The plain sandwich gives about 20%.
    assert sum(map(simulated.small_level_is_significant, range(60))) <= at_most(60, 0.04)


def test_a_stretch_of_the_calibration_curve_is_named_for_wrong_risks_and_hardly_ever_for_right_ones():
    assert sum(simulated.stretch_is_named(seed, 120) for seed in range(100)) <= at_most(100, 0.02)
    assert all(simulated.stretch_is_named(seed, 400, shift=1) for seed in range(10))


@pytest.mark.parametrize("effect", [0, 0.8])
def test_the_corrected_gain_is_unbiased_and_its_interval_covers_the_truth(effect):
    population = simulated.marker_study(20_000, effect, np.random.default_rng(0))
    table = pd.concat(simulated.gain_and_its_truth(300, effect, seed, population) for seed in range(25))
    by_study = table.assign(study=np.arange(25).repeat(3)).groupby("study")[["estimate", "corrected", "truth"]].mean()
    error = by_study["corrected"] - by_study["truth"]
    assert abs(error.mean()) < 3 * error.sem()
    assert (by_study["estimate"] - by_study["corrected"]).mean() > 0.002
    assert (~table["covered"]).groupby(table["threshold"].to_numpy()).sum().max() <= at_most(25, 0.08)
