import numpy as np
import pandas as pd
import pytest
from scipy.stats import wishart

from netgain.analyses.kinetics.names import PARAMETERS
from netgain.analyses.kinetics.priors import Priors, Wishart
from netgain.analyses.kinetics.study import prior_notes, prior_tables
from netgain.core.streams import stream
from support import REFERENCE

DENSE = REFERENCE / "kinetics/sim_dense.csv"


def test_the_wishart_is_scipys_with_the_inverse_scale():
    prior = Wishart(np.array([0.5, 4]), 7)
    roots = prior.covariance_roots((50_000,), stream(1))
    draws = np.linalg.inv(roots @ roots.mT)
    law = wishart(df=7, scale=np.diag(1 / prior.omega))
    assert np.all(np.abs(draws.mean(axis=0) - law.mean()) < 4 * np.sqrt(law.var() / len(draws)))
    np.testing.assert_allclose(draws.var(axis=0), law.var(), rtol=0.05)


@pytest.mark.parametrize("model", ["independent", "kronecker"])
def test_draws_from_the_seed_priors_have_the_quantiles_of_jags(load, model):
    settings, data = load(DENSE, priors="seed")
    population = Priors.of(settings.priors, model, data.panels[0]).draw(40_000, stream(1))
    keys, values = population.quantities(model, ["bm1", "bm2"])
    found = {kind: values[np.argmax(keys["quantity"] == kind)] for kind in keys["quantity"]}
    found |= dict(zip((f"sd:{name}" for name in PARAMETERS), values[keys["quantity"] == "sd"], strict=False))
    found |= dict(
        zip((f"new_subject:{n}" for n in PARAMETERS), population.new_subjects(stream(2))[:, 0].T, strict=True)
    )
    known = pd.read_csv(REFERENCE / "kinetics/prior_quantiles.csv").query("model == @model")
    for _, quantity, *expected in known.itertuples(index=False):
        ours = np.quantile(found[quantity], [0.1, 0.25, 0.5, 0.75, 0.9])
        np.testing.assert_allclose(ours, expected, atol=0.05 * (expected[-1] - expected[0]), err_msg=quantity)


def test_almost_no_curve_of_the_seed_priors_is_plausible(load):
    settings, data = load(DENSE, priors="seed", models="independent")
    tables = prior_tables(data, settings, "a")
    shares = tables["prior_checks"].groupby("check", sort=False)["share"].mean()
    np.testing.assert_allclose(shares[:3], [0.49, 0.49, 0.91], atol=0.025)  # 4 SEs of 8,000 draws, and rounding
    np.testing.assert_allclose(shares[3:], [0, 0.002], atol=0.0025)
    assert np.isfinite(tables["prior_curves"].select_dtypes("number")).all(axis=None)
    assert len(list(prior_notes(tables["prior_checks"]))) == 1


@pytest.mark.parametrize("factor", [1e-3, 1, 1e3])
def test_the_default_priors_follow_the_units(load, factor):
    table = pd.read_csv(DENSE)
    settings, data = load(table.assign(value=table["value"] * factor), models="independent")
    tables = prior_tables(data, settings, "a")
    means = tables["priors"].query("prior == 'mean' and biomarker == 'bm2'")["value"].to_numpy()
    percentiles = np.log(table.query("biomarker == 'bm2'")["value"]).quantile([0.1, 0.9]) + np.log(factor)
    np.testing.assert_allclose(means[:2], percentiles, atol=0.05)
    assert means[3] + np.exp(means[4]) * means[1] == pytest.approx(-3.25, abs=0.05)  # the log rate at the peak
    assert tables["prior_checks"].query("check == 'plausible'")["share"].min() > 0.4


def test_a_barely_proper_prior_gives_finite_curves(load):
    settings, data = load(
        DENSE, priors={"independent": {"nu": 4.01}, "kronecker": {"nu_b": 1.01}, "noise": {"shape": 1e-3, "rate": 1e-3}}
    )
    tables = prior_tables(data, settings, "a")
    assert np.isfinite(tables["prior_curves"].select_dtypes("number")).all(axis=None)
    assert tables["prior_checks"].query("check == 'plausible'")["share"].max() < 0.1
