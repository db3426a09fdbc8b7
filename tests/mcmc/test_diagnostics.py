import numpy as np
import pytest
from arviz_stats.base import array_stats as arviz
from scipy.signal import lfilter

from netgain.mcmc.diagnostics import diagnose, ess_mean, mcse_by_chain, mcse_mean

AXES = {"chain_axis": 0, "draw_axis": 1}


def autoregression(phi, *shape):
    noise = np.random.default_rng(1).standard_normal((*shape[:-1], shape[-1] + 200))
    return lfilter([1], [1, -phi], noise)[..., 200:]


@pytest.mark.parametrize("shape", [(4, 1000), (64, 100), (2, 20), (4, 4)])
@pytest.mark.parametrize("phi", [0, 0.95, -0.6])
@pytest.mark.parametrize("form", [np.positive, np.exp, np.round])
def test_every_figure_equals_arviz(shape, phi, form):
    draws = form(autoregression(phi, *shape))
    found = diagnose(draws)
    ours = [found.rhat, found.ess_bulk, found.ess_tail, ess_mean(draws), mcse_mean(draws)]
    theirs = [
        arviz.rhat(draws, **AXES),
        arviz.ess(draws, method="bulk", **AXES),
        arviz.ess(draws, method="tail", prob=(0.05, 0.95), **AXES),
        arviz.ess(draws, method="mean", **AXES),
        arviz.mcse(draws, method="mean", **AXES),
    ]
    np.testing.assert_allclose(ours, theirs, rtol=1e-9)


def test_an_odd_length_drops_the_middle_draw_as_arviz_does():
    draws = autoregression(0.5, 4, 101)
    assert diagnose(draws).ess_bulk == pytest.approx(arviz.ess(draws, method="bulk", **AXES))


def test_quantities_are_diagnosed_apart():
    draws = autoregression(0.5, 2, 3, 4, 50)
    assert diagnose(draws).rhat[1, 2] == diagnose(draws[1, 2]).rhat


@pytest.mark.parametrize("fault", [lambda chain: chain + 1, lambda chain: 3 * chain, lambda chain: chain * np.nan])
def test_a_shifted_wide_or_undefined_chain_fails(fault):
    draws = autoregression(0, 4, 1000)
    assert diagnose(draws).passed(1.01, 400)
    draws[0] = fault(draws[0])
    assert not diagnose(draws).passed(1.01, 400)


@pytest.mark.parametrize("chains", [4, 64])
def test_a_constant_series_passes_and_has_no_error(chains):
    draws = np.full((chains, 200), 0.1)
    assert diagnose(draws).passed(1.0, 800)
    assert mcse_by_chain(draws) == 0


@pytest.mark.parametrize("chains", [4, 64])
def test_the_error_of_a_mean_allows_for_autocorrelation(chains):
    errors = mcse_by_chain(autoregression(0.8, 30, chains, 1000))
    # The long-run SD of this autoregression is 1 / (1 - phi).
    assert errors.mean() == pytest.approx(5 / np.sqrt(1000 * chains), rel=0.05)
