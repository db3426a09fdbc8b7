"""Estimated weights: the lattice against exact sums, and discovery studies against independent figures."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import expit, ndtr
from scipy.stats import binom

import netgain
from netgain.analyses.sweeps import kernels
from netgain.analyses.sweeps.clinical import ClinicalRule
from netgain.analyses.sweeps.discovery import DiscoveryDraws, DiscoveryStudy, discover, discovery_subjects
from netgain.analyses.sweeps.frontiers import frontiers, summary
from netgain.analyses.sweeps.genotypes import Linkage, Panels
from netgain.analyses.sweeps.measures import over_replicates
from netgain.core.mcid import Mcid
from support import ENVIRONMENT
from sweeps.scenarios import (
    as_variants,
    enumerated_gain,
    panel_gain,
    plain_gain,
    population,
    reference,
    reference_panel,
    sweep,
)

LOCI = {"from": 1, "to": 20}
CELL = {"n_loci": 10, "odds_ratio": 2, "raf": 0.3}


def column(values):
    return np.array(values, dtype=float)[:, None]


def test_given_weights_match_exact_convolution():
    errors = []
    for _, rows in reference("panels").groupby("panel"):
        row = rows.iloc[0]
        people = population(row["cohort"], tuple(rows["threshold"]))
        gain, clinical = panel_gain(
            people, row["scheme"], np.log(row["odds_ratio"]), row["pathway_share"], reference_panel(row)
        )
        np.testing.assert_allclose(clinical, rows["baseline_nb"], rtol=0, atol=1e-9)
        errors += list(gain - rows["gain"])
    assert np.sqrt(np.mean(np.square(errors))) < 2e-5
    assert np.abs(errors).max() < 2e-4


@pytest.mark.parametrize("scheme", ["profile", "global"])
@pytest.mark.parametrize("scale", [0.05, 1, 8])
def test_the_kernel_solves_the_same_recentring_as_the_core(scheme, scale, monkeypatch):
    people, kept = population(), []
    term, chance = scale * (np.arange(13) - 3.6), binom.pmf(np.arange(13), 12, 0.3)
    decide = kernels.decide
    monkeypatch.setattr(kernels, "decide", lambda *arguments: decide(*arguments) or kept.extend(arguments))
    panel_gain(people, scheme, 0.5, 1, Panels(column([0.3] * 6), column([scale] * 6), 6, 1, Linkage()))
    found = kept[-2].roots * kept[1].axes[0, 2]  # the kernel holds them in steps of the lattice
    mean_risks = [expit(u[:, None] + term) @ chance for u in (found, people.intercepts(term, chance, scheme))]
    np.testing.assert_allclose(*mean_risks, rtol=2.5e-4)  # third-order errors of the grid


@pytest.mark.parametrize(("raf", "scale"), [(0.02, 0.5), (0.3, 0.3), (0.5, 6), (0.9, 1)])
def test_rare_alleles_and_wild_weights_match_enumeration(raf, scale):
    rng, errors = np.random.default_rng(5), []
    for scheme in ("profile", "global") * 3:
        weights = 0.7 + scale * rng.standard_normal(6)
        panels = Panels(column([raf] * 6), column(weights), 6, 1, Linkage())
        exact = enumerated_gain(population(), scheme, 0.7, 1, [raf] * 6, weights)
        errors.append(panel_gain(population(), scheme, 0.7, 1, panels)[0] - exact)
    assert np.abs(errors).max() < 2e-4


@pytest.mark.parametrize("scheme", ["profile", "global"])
def test_a_cell_is_the_summary_of_its_studies_enumerated_one_by_one(scheme):
    toy, draws = population("toy", (0.1, 0.6)), DiscoveryDraws.latin_hypercube(1, 5, 6)
    axes = {"n_loci": 5, "odds_ratio": 2.2, "raf": 0.2, "sigma": 0.25, "raf_spread": 0.6, "pathway_share": 0.8}
    cells = sweep(axes | {"scheme": scheme}, [toy], replicates=6)
    raf = np.clip(0.2 * np.exp(0.6 * draws.frequency), 0.02, 0.5)
    weights = np.log(2.2) + 0.25 * np.sqrt(0.16 / (raf * (1 - raf))) * draws.error
    gains = [enumerated_gain(toy, scheme, np.log(2.2), 0.8, *study) for study in zip(raf.T, weights.T, strict=True)]
    expected = [np.median(gains, axis=0), np.mean(gains, axis=0), np.std(gains, axis=0, ddof=1)]
    np.testing.assert_allclose(cells[["gain", "gain_mean", "gain_sd"]].T, expected, rtol=0, atol=2e-5)


def test_two_hundred_loci_match_an_exact_sum_over_two_groups_of_weights():
    counts = np.arange(15, 110)
    first, second = (values.ravel() for values in np.meshgrid(counts, counts))
    chance, toy = binom.pmf(first, 200, 0.3) * binom.pmf(second, 200, 0.3), population("toy")
    exact = plain_gain(toy, "profile", 1, chance, 0.15 * (first + second), 0.031 * first + 0.257 * second)
    panels = Panels(column([0.3] * 200), column([0.031, 0.257] * 100), 200, 1, Linkage())
    np.testing.assert_allclose(panel_gain(toy, "profile", 0.15, 1, panels)[0], exact, rtol=0, atol=5e-5)


def test_summaries_over_512_studies_match_the_independent_ones():
    expected = reference("realised")
    found = as_variants(expected, settings={"replicates": 512}).rename(columns={"gain": "gain_median"})
    for name, sds in {"mean": 0.15, "median": 0.2, "sd": 0.2, "q05": 0.5, "q95": 0.5}.items():
        error = (found[f"gain_{name}"] - expected[f"gain_{name}"]).abs()
        assert (error <= 1e-5 + sds * expected["gain_sd"]).all(), name
    assert (found["share_reaching"] - expected["share_reaching"]).abs().max() < 3 * np.sqrt(0.25 / 512)


def test_medians_are_close_to_the_published_ones():
    expected = reference("published_realised_cells")
    found = as_variants(expected)["gain"]
    assert (found - expected["public_median"]).abs().max() < 7e-4
    assert (found - expected["published_median"]).abs().max() < 1.5e-3


def test_frontiers_of_the_median_are_close_to_the_published_ones():
    expected = reference("published_realised_frontiers")
    found = as_variants(expected, n_loci=LOCI, frontier="median")["value"].fillna(21)
    assert ((found - expected["public_min_loci"].fillna(21)).abs() <= 1).mean() >= 0.9
    assert ((found - expected["published_min_loci"].fillna(21)).abs() <= 2).mean() >= 0.9


@pytest.mark.parametrize("grid", ["realised", "main_stress", "tagging", "linkage"])
def test_shares_that_reach_the_mcid_are_close_to_the_published_ones(grid):
    expected = reference("published_shares").query("grid == @grid")
    settings = expected.loc[:, "scheme":"estimation"]
    ratios = [2, 2.5, 3] if grid in ("tagging", "linkage") else [1.2, 1.3, 1.4, 1.5, 1.6, 1.7, 1.8, 2, 2.5, 3]
    variants = dict(enumerate(settings.drop_duplicates().to_dict("records")))
    shares = summary(sweep({"n_loci": LOCI, "odds_ratio": ratios, "raf": [0.1, 0.3, 0.5]}, variants=variants))
    found = expected.merge(shares, on=[*settings, "threshold"], validate="one_to_one")
    assert len(found) == len(expected)
    assert (found["share_reaching_mcid"] - found["public_share"]).abs().max() <= 0.03
    assert (found["share_reaching_mcid"] - found["published_share"]).abs().max() <= 0.04


def test_a_vanishing_error_gives_the_exact_gain():
    axes = {"scheme": ["profile", "global"], "pathway_share": [1, 0.8], "centre": ["pathway", "outcome"]}
    variants = {"plain": {}, "curse": {"candidates": 3}, "linked": {"linkage_rho": 0.5, "estimation": "joint"}}
    cells = sweep(CELL | axes | {"sigma": 1e-6}, variants=variants, replicates=4)
    np.testing.assert_allclose(cells["gain"], cells["gain_known"], rtol=0, atol=1e-5)
    assert (cells["true_selected"] == 10).all()


def test_each_departure_lowers_the_gain():
    departures = {"sigma": 0.4, "raf_spread": 0.35, "candidates": 5, "tag_r": 0.7, "pathway_share": 0.8}
    variants = {"base": {}} | {key: {key: value} for key, value in departures.items()}
    cells = sweep(CELL | {"sigma": 0.2}, variants=variants).set_index("variant")
    assert (cells.loc["base", "fraction_of_known"] < 1).all()
    for key in departures:
        assert (cells.loc[key, "gain"].to_numpy() < cells.loc["base", "gain"].to_numpy()).all(), key
    assert cells.loc["candidates", "true_selected"].between(8, 9.9).all()


def test_marginal_estimates_count_linked_neighbours_twice_and_joint_ones_do_not():
    axes = CELL | {"sigma": [0, 0.05], "linkage_rho": [0, 0.6], "estimation": ["marginal", "joint"]}
    cells = sweep(axes).query("threshold == 0.05").set_index(["linkage_rho", "estimation"]).sort_index()
    assert list(cells.loc[(0, "marginal"), "gain"]) == list(cells.loc[(0, "joint"), "gain"])
    kept = cells["gain"] / cells["gain_known"]
    assert (kept[0.6, "joint"] > 0.99).all()
    assert (kept[0.6, "marginal"] < 0.8).all()
    assert list(cells.loc[(0.6, "marginal"), "replicates"]) == [1, 32]


def test_without_noise_one_study_is_enough_and_screening_has_no_effect():
    cells = sweep(CELL | {"tag_r": 0.8, "candidates": [1, 5]}).query("threshold == 0.05")
    assert cells["gain"].nunique() == 1
    assert (cells[["replicates", "gain_sd", "gain_mcse", "true_selected"]] == [1, 0, 0, 10]).all(axis=None)
    assert cells["discovery_subjects"].isna().all()


def test_no_genetic_effect_makes_estimated_weights_harmful():
    cells = sweep(CELL | {"odds_ratio": 1, "sigma": 0.3})
    assert (cells["gain_known"] == 0).all()
    assert (cells["gain_q95"] < 0).all()
    assert cells[["fraction_of_known", "number_needed_to_test"]].isna().all(axis=None)


@pytest.mark.parametrize("axes", [{}, {"candidates": 4, "raf_spread": 0.3, "tag_r": 0.8}, {"linkage_rho": 0.4}])
def test_a_cell_does_not_depend_on_the_cells_beside_it(axes):
    cell = CELL | {"sigma": 0.2, "pathway_share": 0.8, "centre": "outcome"} | axes
    grid = sweep(cell | {"n_loci": [3, 10, 15], "odds_ratio": [1.3, 2], "sigma": [0, 0.2, 0.4]}, replicates=40)
    inside = grid.query("n_loci == 10 and odds_ratio == 2 and sigma == 0.2")
    measures = ["gain", "gain_mean", "gain_sd", "true_selected"]
    np.testing.assert_allclose(inside[measures], sweep(cell, replicates=40)[measures], rtol=1e-9)


def test_monte_carlo_errors_cover_the_spread_over_seeds():
    runs = pd.concat([sweep(CELL | {"sigma": 0.3, "raf_spread": 0.3}, seed=seed) for seed in range(40)]).groupby(
        "threshold"
    )
    for name in ("gain", "gain_mean", "gain_sd", "gain_q05", "gain_q95"):
        stated = runs[f"{name}_mcse"].agg(lambda errors: np.sqrt(np.mean(errors**2)))
        # Forty seeds give an SD to 11%. A Latin hypercube does better than the errors assume.
        assert (runs[name].std() / stated < 1.35).all(), name


def test_monte_carlo_errors_are_right_for_independent_draws():
    draws = np.random.default_rng(4).normal(1, 0.5, (200, 2000, 1))
    measures = over_replicates(draws, draws, draws, np.ones(1))
    for name in ("gain", "gain_mean", "gain_sd", "gain_q05", "gain_q95", "share_reaching", "true_selected"):
        stated = np.sqrt(np.mean(measures[f"{name}_mcse"] ** 2))
        assert stated == pytest.approx(measures[name].std(), rel=0.15), name  # a tail quantile's bootstrap is biased


def test_draws_are_a_latin_hypercube_and_a_locus_keeps_its_own():
    few, many = DiscoveryDraws.latin_hypercube(1, 3, 16), DiscoveryDraws.latin_hypercube(1, 7, 16)
    assert (few.error == many.error[:3]).all()
    assert (np.sort(np.floor(16 * ndtr(np.vstack([many.error, many.frequency])))) == np.arange(16)).all()
    assert (few.error != few.frequency).all()


@pytest.mark.parametrize(("estimation", "power"), [("marginal", 1), ("joint", -1)])
def test_linked_estimates_have_the_stated_mean_and_covariance(estimation, power):
    design = DiscoveryStudy(5, 0.3, Linkage(0.6, 3), 0, (0.02, 0.5), 1, 1, estimation)
    errors = np.column_stack([np.zeros(5), np.eye(5)])
    weights = discover(design, design.frequencies(errors), errors, np.full((1, 6), 0.5), np.array([0.2]))[0].weight
    block = np.arange(5) // 3
    correlation = np.where(block[:, None] == block, 0.6, 0) + 0.4 * np.eye(5)
    np.testing.assert_allclose(weights[:, 0], 0.5 * (correlation.sum(axis=1) if power == 1 else np.ones(5)))
    root = weights[:, 1:] - weights[:, :1]
    np.testing.assert_allclose(root @ root.T, 0.04 * np.linalg.matrix_power(correlation, power), atol=1e-14)


@given(st.integers(0, 1000))
def test_a_screen_keeps_the_largest_signed_z_scores_with_their_own_estimates(seed):
    design, rng = DiscoveryStudy(4, 0.2, Linkage(), 0.5, (0.02, 0.5), 3, 0.9, "joint"), np.random.default_rng(seed)
    raf, errors = design.frequencies(rng.standard_normal((12, 3))), rng.standard_normal((12, 3))
    panels, causal = discover(design, raf, errors, np.full((1, 3), 0.3), np.array([0.4]))
    standard_error = 0.4 * np.sqrt(0.16 / (raf * (1 - raf)))
    estimate = 0.27 * (np.arange(12) < 4)[:, None] + standard_error * errors
    for study in range(3):
        kept = np.sort(np.argsort(-(estimate / standard_error)[:, study])[:4])
        scored = np.flatnonzero(panels.weight[:, study])
        np.testing.assert_allclose(panels.weight[scored, study], estimate[kept, study])
        np.testing.assert_allclose(panels.raf[scored, study], raf[kept, study])
        assert causal[study] == (kept < 4).sum() == (scored < 4).sum()


def test_discovery_size_inverts_the_standard_error():
    assert discovery_subjects(0.097590, 0.3, 0.5) == pytest.approx(1000, abs=0.02)
    cells = sweep(CELL | {"sigma": 0.136063}, case_fraction=0.0326, replicates=2)
    assert cells["discovery_subjects"].iloc[0] == pytest.approx(4078, abs=0.05)


def test_a_frontier_is_the_smallest_value_that_reaches_whatever_the_order_of_the_axis():
    cells = sweep({"n_loci": [9, 2, 5, 3], "odds_ratio": 2, "raf": 0.3, "sigma": 0.1}, replicates=2).query(
        "threshold == 0.05"
    )
    cells = cells.assign(
        ratio_known=0.5,
        ratio=[1.5, 0.95, 0.5, 1.0],
        ratio_mcse=0.03,
        share_reaching=[0.8, 0.4, 0.1, 0.5],
        share_reaching_mcse=0.01,
    )
    found = frontiers(cells, 0.8).fillna(0)
    loci = found.query("kind == 'min_loci'").set_index("criterion")[["value", "value_low", "value_high"]]
    assert loci.T.to_dict("list") == {"known": [0, 0, 0], "median": [3, 2, 9], "reliable": [9, 9, 0]}
    assert list(found.query("kind == 'min_odds_ratio' and criterion == 'median'")["value"]) == [2, 0, 0, 2]


def test_saturated_profiles_change_only_the_denominator():
    toy, axes = population("toy"), CELL | {"sigma": 0.2, "scheme": ["profile", "global"]}
    padded = ClinicalRule.of(
        np.append(toy.logit, [-900, 900]), np.append(toy.share, [0.5, 0.5]), toy.thresholds, Mcid()
    )
    found, expected = (sweep(axes, [people], replicates=4)["gain"] for people in (padded, toy))
    np.testing.assert_allclose(2 * found, expected, rtol=0, atol=2e-5)


@pytest.mark.parametrize("home_is_writable", [True, False])
def test_the_kernels_run_where_the_package_cannot_be_written(tmp_path, home_is_writable):
    package = tmp_path / "netgain"
    (package / "core").mkdir(parents=True)
    (package / "__init__.py").touch()
    for name in ("compiled.py", "linking.py"):
        shutil.copy(Path(netgain.__file__).parent / "core" / name, package / "core")
    # Permissions do not bind root, but a file in a folder's place does.
    (package / "core" / "__pycache__").touch()
    home = tmp_path / "home"
    home.mkdir() if home_is_writable else home.touch()
    script = "from netgain.core import compiled; print(compiled.__file__, len(compiled._nothing.signatures))"
    environment = {key: value for key, value in ENVIRONMENT.items() if key != "NUMBA_CACHE_DIR"}
    environment |= {"HOME": str(home), "XDG_CACHE_HOME": str(home), "PYTHONPATH": os.fspath(tmp_path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == [str(package / "core" / "compiled.py"), "1"], done.stderr
    assert bool(list(tmp_path.rglob("*.nbi"))) == home_is_writable


def test_the_compiling_step_leaves_a_scenario_nothing_to_compile():
    script = (
        "from netgain.analyses.sweeps import kernels, realised; from sweeps.scenarios import sweep;"
        "realised.compile_loops(); sweep({'n_loci': 3, 'odds_ratio': 2, 'raf': 0.3, 'sigma': 0.1, 'tag_r': [0.8, 1]});"
        "print(len(kernels.decide.signatures))"
    )
    environment = ENVIRONMENT | {"PYTHONPATH": os.pathsep.join(sys.path)}
    done = subprocess.run([sys.executable, "-c", script], env=environment, capture_output=True, text=True)
    assert done.stdout.split() == ["1"], done.stderr
