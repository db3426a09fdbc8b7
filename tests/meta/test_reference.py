"""Against long JAGS runs of MetaNB's models, and against figures that need no sampler."""

import numpy as np
import pandas as pd
import pytest
import yaml

from netgain.analyses.meta import information
from netgain.analyses.meta.analysis import meta_analyse
from netgain.analyses.meta.intervals import observed
from netgain.analyses.meta.population import LogitPopulation
from netgain.analyses.meta.quantities import STRATEGIES
from netgain.analyses.meta.studies import read_studies
from support import REFERENCE, ROOT, read, unshipped


def reference(name, case="six"):
    path = REFERENCE / "meta" / name if case.startswith("six") else unshipped(f"reference/meta/{name}")
    return pd.read_csv(path)


def data(case):
    return ROOT / "data/meta/adnex_six.csv" if case.startswith("six") else unshipped("data/meta/adnex.csv")


def population_of(parameters):
    """From the nine parameters, each (chains, draws)."""
    values = np.array(parameters)
    correlation = np.ones((*values.shape[1:], 3, 3))
    for (i, j), r in zip([(0, 1), (0, 2), (1, 2)], values[6:], strict=True):
        correlation[..., i, j] = correlation[..., j, i] = r
    factor = np.moveaxis(np.linalg.cholesky(correlation), (-2, -1), (0, 1)) * np.sqrt(values[3:6, None])
    return LogitPopulation(values[:3], factor)


def values_of(population, threshold):
    decision = information.population_decision(population, threshold)
    return decision, {
        "expected_net_benefit_model": decision.expected[1],
        "expected_net_benefit_treat_all": decision.expected[2],
        "evpi_population": decision.evpi,
        "evpi_cluster": information.cluster_evpi(population, threshold, decision.winner, np.random.default_rng(1)),
        "evppi_prevalence": information.prevalence_evppi(population, threshold, decision.winner),
    }


@pytest.mark.parametrize("case", ["six_weak", "six_wishart", "adnex_weak", "adnex_wishart", "adnex_override"])
def test_the_posterior_and_its_value_of_information_agree_with_jags(case, configured):
    run = reference("cases.csv", case).set_index("case").loc[case].fillna("{}")
    prior = {"type": run["prior"], **yaml.safe_load(run["prior_overrides"])}
    settings = configured(data(case), prior=prior, known_prevalence=0.5)
    analysis = meta_analyse(read_studies(settings, read), settings, 1)
    tables, parameters = analysis.tables, analysis.tables["diagnostics"].query("scope == 'parameter'")
    assert analysis.converged
    assert parameters["ess_bulk"].min() >= (10_000 if case == "adnex_weak" else 4_000)

    ours = pd.concat([tables["summary"].assign(row=0), tables["studies"].assign(scope="study")])
    ours = ours.melt(["quantity", "scope", "row"], ["mean", "median", "lower", "upper"], "statistic", "ours")
    both = reference("posterior.csv", case).query("case == @case").merge(ours, how="left")
    assert both[~((both["ours"] - both["value"]).abs() <= both["tolerance"])].empty

    expected = reference("voi.csv", case).query("case == @case")
    for threshold, rows in expected.groupby("threshold"):
        if threshold == 0.1:
            found = {(name, 0): value for name, value in tables["voi"][["quantity", "value"]].to_numpy()}
            centers = tables["voi_centers"].set_index("row")
            found |= {(name, row): value for (row, name), value in centers.stack().items()}
        else:
            estimates = values_of(population_of(list(analysis.draws.values())), threshold)[1]
            found = {(name, 0): estimate.value for name, estimate in estimates.items()}
        for row in rows.itertuples():
            assert abs(found[row.quantity, row.row] - row.value) <= row.tolerance, row


@pytest.fixture(scope="module")
def fixed():
    draws = reference("fixed_draws.csv")
    return draws, population_of(draws.iloc[:, :9].to_numpy().T.reshape(9, 20, 10))


def test_quadrature_gives_each_draws_mean_shares(fixed):
    draws, population = fixed
    shares = information.expected_shares(population).reshape(3, -1)
    np.testing.assert_allclose(shares.T, draws.iloc[:, 9:], atol=1e-4, rtol=0)


@pytest.mark.parametrize("row", [*reference("fixed_draws_voi.csv").itertuples()], ids=lambda row: str(row.threshold))
def test_value_of_information_of_fixed_draws(fixed, row):
    decision, found = values_of(fixed[1], row.threshold)
    assert STRATEGIES[decision.winner] == row.winner
    for name in ("expected_net_benefit_model", "expected_net_benefit_treat_all"):
        assert found[name].value == pytest.approx(getattr(row, name), abs=1e-4)
    assert found["evpi_population"].value == pytest.approx(row.evpi_population, abs=1e-5)
    assert found["evppi_prevalence"].value == pytest.approx(row.evppi_prevalence, rel=0.005)
    # Each "chain" repeats all 200 draws, so the error among chains is the simulation's alone.
    flat = fixed[1].flat()
    repeated = LogitPopulation(np.stack([flat.mean] * 64, axis=-2), np.stack([flat.factor] * 64, axis=-2))
    cluster = information.cluster_evpi(repeated, row.threshold, decision.winner, np.random.default_rng(1))
    assert cluster.value == pytest.approx(row.evpi_cluster, abs=4 * np.hypot(cluster.mcse, row.evpi_cluster_mcse))


@pytest.mark.parametrize("case", ["six", "adnex"])
def test_observed_intervals_equal_rs(case, configured):
    expected = reference("study_intervals.csv", case)
    found = observed(read_studies(configured(data(case)), read).cells, 0.1, 0.95)
    for metric in ("net_benefit", "sensitivity", "specificity"):
        columns = [metric, f"{metric}_lower", f"{metric}_upper"]
        np.testing.assert_allclose(found[metric].T, expected[columns], atol=1e-8, rtol=0)
