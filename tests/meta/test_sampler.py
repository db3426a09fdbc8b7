import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from netgain.analyses.meta import matrices, posterior
from netgain.analyses.meta.priors import make_prior
from netgain.analyses.meta.sampler import Sampler


@given(st.integers(0, 1000))
def test_the_written_out_algebra_equals_lapack(seed):
    rng = np.random.default_rng(seed)
    root, added = rng.standard_normal((3, 3, 4)), rng.uniform(0.01, 5, (3, 4))
    whitener = matrices.whitener(matrices.gram(root), added)
    for i in range(4):
        factor = np.linalg.cholesky(root[..., i].T @ root[..., i] + np.diag(added[:, i]))
        np.testing.assert_allclose(whitener[..., i], np.linalg.inv(factor), atol=1e-10)
        np.testing.assert_allclose(matrices.invert_lower(whitener)[..., i], factor, atol=1e-10)


def without_data(prior):
    """Independent draws of the nine parameters, and of one study's logits, from chains that have seen no patient."""
    nothing = np.zeros((3, 2), dtype=int)
    sampler = Sampler(nothing, nothing, make_prior(prior), np.random.default_rng(1), chains=1000, warmup=100)
    draws = posterior.MetaPosterior(sampler, studies=2, chains=1000, thin=25)
    draws.extend(6)
    return np.array([*draws.population.parameters().values(), *draws.study(0)]).reshape(12, -1)


def assert_alike(found, mean, covariance, rng):
    sd = np.sqrt(np.einsum("nii->in", covariance))
    correlations = [covariance[:, i, j] / (sd[i] * sd[j]) for i, j in [(0, 1), (0, 2), (1, 2)]]
    study = mean + np.einsum("nij,jn->in", np.linalg.cholesky(covariance), rng.standard_normal(mean.shape))
    for ours, direct in zip(found, [*mean, *sd**2, *correlations, *study], strict=True):
        assert stats.ks_2samp(ours, direct).pvalue > 0.001


def test_without_data_the_chains_give_the_weak_prior(configured):
    overrides = {"mu_etap": -1, "tau_etap": 4, "mu_lambdasens0": 2, "tau_lambdasens0": 1, "tau_lambdaspec0": 9}
    overrides |= {"tau_varsens": 4, "a_csp": -0.2, "b_csp": 0.9, "mu_zsp": 0.5, "mu_zss": -0.6, "tau_zss": 2}
    rng, size = np.random.default_rng(2), 60_000
    sd = np.sqrt(np.abs(rng.standard_normal((3, size))) * [[2], [0.5], [2]])
    r12, r13, r23 = rng.uniform(-0.2, 0.9, size), *np.tanh(rng.normal([[0.5], [-0.6]], [[0.5], [0.5**0.5]], (2, size)))
    mean = rng.normal([[-1], [2], [0]], [[0.5], [1], [1 / 3]], (3, size))
    mean[1] += r12 * sd[1] / sd[0] * mean[0]
    mean[2] += sd[2] / (1 - r12**2) * ((r13 - r12 * r23) / sd[0] * mean[0] + (r23 - r12 * r13) / sd[1] * mean[1])
    one = np.ones(size)
    covariance = (np.array([[one, r12, r13], [r12, one, r23], [r13, r23, one]]) * sd * sd[:, None]).T
    possible = np.linalg.det(covariance) > 0
    assert_alike(without_data(configured(prior=overrides).prior), mean[:, possible], covariance[possible], rng)


def test_without_data_the_chains_give_the_wishart_prior(configured):
    scale, precision = [[1, 0.5, 0], [0.5, 2, -0.6], [0, -0.6, 0.5]], [[2, 1, 0], [1, 3, 0], [0, 0, 1]]
    prior = {"type": "wishart", "mean": [-1, 2, 1], "precision": precision, "scale": scale, "df": 4.5}
    rng = np.random.default_rng(2)
    mean = rng.multivariate_normal(prior["mean"], np.linalg.inv(precision), 30_000).T
    assert_alike(without_data(configured(prior=prior).prior), mean, stats.invwishart(4.5, scale).rvs(30_000, rng), rng)


def test_rounds_continue_the_chains_and_only_the_studies_are_thinned_to_fit(configured, monkeypatch):
    def sampled(*rounds):
        counts, prior = np.array([[30, 40], [25, 30], [50, 70]]), make_prior(configured().prior)
        trials = np.array([[100, 130], [30, 40], [70, 90]])
        sampler = Sampler(counts, trials, prior, np.random.default_rng(1), chains=4, warmup=10)
        draws = posterior.MetaPosterior(sampler, studies=2, chains=4, thin=1)
        for count in rounds:
            draws.extend(count)
        return draws

    whole = sampled(33)
    monkeypatch.setattr(posterior, "_STUDY_DRAWS", 100)
    parts = sampled(11, 11, 11)
    np.testing.assert_array_equal(parts.population.factor, whole.population.factor)
    np.testing.assert_array_equal(parts.study(1), whole.study(1)[..., ::4])


THREE = [[64, 35, 68, 63], [53, 176, 58, 221], [63, 133, 68, 159]]


@pytest.mark.parametrize("prior", ["weak", "wishart"])
@pytest.mark.parametrize(
    "rows",
    [THREE, [*THREE, [27, 24, 27, 27], [0, 40, 0, 45], [9, 0, 10, 0], [0, 30, 4, 30]]],
    ids=["three_studies", "zero_cells"],
)
def test_hard_tables_converge(rows, prior, analysed, counts_file):
    tables = analysed(counts_file(rows), prior=prior)
    assert tables["settings"].set_index("key")["value"]["stop_reason"] == "diagnostics_passed"
    assert np.isfinite(tables["forest"][["estimate", "lower", "upper"]]).all(axis=None)
    value = tables["voi"].set_index("quantity")["value"]
    assert 0 <= value["evpi_population"] <= value["evpi_cluster"] >= value["evppi_prevalence"] >= 0


def test_without_a_false_negative_the_prior_bounds_the_sensitivity(analysed, counts_file):
    tables = analysed(counts_file([[events, tn, events, rest] for _, tn, events, rest in THREE]), known_prevalence=0.3)
    summary = tables["summary"].set_index("quantity")
    # The normal prior, with SD 31.6, is cut off near a logit of 5, which leaves a mean of about 29.
    assert 26 < summary.loc["mean_logit_sensitivity", "mean"] < 32
    assert np.isfinite(summary[["mean", "mcse"]]).all(axis=None)
    run = tables["settings"].set_index("key")["value"]
    assert run["no_false_negatives"]
    assert not run["needs_more_sampling"]
