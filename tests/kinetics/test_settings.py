import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from netgain.analyses.kinetics import simulate
from netgain.analyses.kinetics.curve import log_curve
from netgain.analyses.kinetics.settings import _positive_definite
from netgain.analyses.kinetics.settings_typed import IndependentPrior, NoisePrior
from netgain.core.streams import stream
from netgain.errors import InputError

RECIPE = {"n_subjects": 5, "times": [0, 7], "sigma_p": {"sd": 0.3}}


def test_overrides_change_only_what_they_name(settings_of):
    priors = {"preset": "seed", "mean": {"log_t1": "2.5"}, "noise": {"rate": "1e-1"}, "independent": {"omega": 2}}
    found = settings_of(simulate=RECIPE, priors=priors).priors
    assert found.mean == [1, 7, 2.5, -4, -1]
    assert (found.noise, found.independent) == (NoisePrior(4, 0.1), IndependentPrior([2] * 5, 20))


def test_exponential_decay_drops_the_fifth_parameter_everywhere(settings_of):
    recipe = RECIPE | {"sigma_p": {"sd": [1, 2, 3, 4, 5]}}
    found = settings_of(simulate=recipe, decay="exponential", priors={"preset": "seed", "mean_precision": [1, 2, 3, 4]})
    assert (found.priors.mean, found.priors.mean_precision) == ([1, 7, 1, -4], [1, 2, 3, 4])
    np.testing.assert_equal(found.simulate.sigma_p, np.diag([1, 4, 9, 16]))


def test_a_recipe_follows_its_labels_when_they_are_sorted(settings_of):
    own = {"biomarkers": ["z", "a"], "sigma_b": {"sd": [2, 3], "correlation": 0.5}, "noise_sd": [0.1, 0.2]}
    found = settings_of(simulate=RECIPE | own | {"mean": {"z": [1] * 5, "a": {"log_y0": 9}}}).simulate
    assert (found.biomarkers, found.sigma_b, found.noise_sd) == (["a", "z"], [[9, 3], [3, 4]], [0.2, 0.1])
    np.testing.assert_allclose(found.mean, [[9, *np.log([5, 30, 0.02, 1.5])], [1] * 5])


@pytest.mark.parametrize(
    ("analysis", "message"),
    [
        ({"simulate": None}, "needs exactly one of `data` and `simulate`"),
        ({"data": __file__}, "needs exactly one of `data` and `simulate`"),
        ({"stratify_by": "arm"}, "simulated data have no strata"),
        ({"columns": {"biomarker": "Subject"}}, "name one column twice"),
        ({"lower_limit": {"bm1": 5}, "upper_limit": 5}, "lower_limit is 5, which is not below upper_limit"),
        ({"priors": {"independent": {"nu": 4}}}, "independent.nu is 4, which makes the prior improper"),
        ({"priors": {"mean": [1, 2]}}, "priors.mean needs 5 numbers"),
        ({"priors": {"mean": {"log_rho": 1}}}, "Did you mean 'log_rho_m1'"),
        ({"simulate": RECIPE | {"sigma_b": [[1, 2], [2, 1]]}}, "sigma_b is not symmetric and positive definite"),
        ({"simulate": RECIPE | {"sigma_b": [[1, 0.1], [0.2, 1]]}}, "sigma_b is not symmetric and positive definite"),
        ({"simulate": RECIPE | {"sigma_p": {"sd": 1, "correlation": -0.25}}}, "sigma_p is not symmetric and positive"),
        ({"simulate": RECIPE | {"sigma_b": {"sd": [1, 1, 1]}}}, "sigma_b must be 2 by 2"),
        ({"simulate": RECIPE | {"sigma_b": {"sd": [1, 1], "correlation": [[1, 0]]}}}, "sigma_b must be 2 by 2"),
        ({"simulate": RECIPE | {"sigma_b": {"sd": 1, "correlation": [[0.5, 0], [0, 1]]}}}, "1 on its diagonal"),
        ({"simulate": RECIPE | {"noise_sd": {"bm1": 1, "bm3": 1}}}, "one entry for each of bm1 and bm2"),
        ({"simulate": RECIPE | {"mean": [[1] * 5, 2]}}, "simulate.mean needs 5 numbers"),
        ({"simulate": RECIPE | {"n_subjects": 20_000, "times": {"from": 0, "to": 99}}}, "would make 4,000,000 rows"),
    ],
)
def test_bad_settings_are_refused_before_any_job(settings_of, analysis, message):
    with pytest.raises(InputError, match=message):
        settings_of(**{"simulate": RECIPE} | analysis)


@given(st.integers(0, 10_000), st.integers(1, 6))
def test_positive_definite_means_positive_eigenvalues(seed, size):
    noise = np.random.default_rng(seed).normal(size=(size, size))
    matrix = noise + noise.T + 3 * np.eye(size)
    assert _positive_definite(matrix.tolist()) == (np.linalg.eigvalsh(matrix)[0] > 0)


def test_simulated_subjects_are_stacked_biomarker_by_biomarker(settings_of):
    own = {"sigma_p": {"sd": [0.2, 0.4, 0.6, 0.8, 1], "correlation": 0.25}, "sigma_b": [[1, -0.6], [-0.6, 2]]}
    recipe = settings_of(simulate=RECIPE | own).simulate
    subjects = simulate.truth(recipe).take(np.zeros(100_000, dtype=int)).new_subjects(stream(1))
    expected = np.kron(recipe.sigma_b, recipe.sigma_p)
    error = (np.cov(subjects.reshape(-1, 10).T) - expected) / np.sqrt(np.outer(np.diag(expected), np.diag(expected)))
    assert np.abs(error).max() < 4 * np.sqrt(2 / 100_000)


def test_simulated_rows_have_the_stated_noise_and_gaps(settings_of):
    own = {"n_subjects": 5000, "sigma_p": {"sd": 1e-9}, "noise_sd": [0.1, 0.4], "missing": 0.3, "time_jitter_sd": 0.2}
    recipe = settings_of(simulate=RECIPE | own).simulate
    table = simulate.simulate(recipe, stream(1))
    noise = np.log(table["value"]) - log_curve(np.log([1, 5, 30, 0.02, 1.5]), table["time_days"].to_numpy())
    # Each tolerance is about 4 standard errors.
    assert len(table) / 20_000 == pytest.approx(0.7, abs=0.013)
    np.testing.assert_allclose(noise.groupby(table["biomarker"]).std(), [0.1, 0.4], rtol=0.035)
    assert np.log(table.query("time_days > 0")["time_days"]).std() == pytest.approx(0.2, rel=0.04)
