import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import ndtri
from scipy.stats import multivariate_normal, norm

from netgain.analyses.copula.ensemble import sample_ensemble
from netgain.analyses.copula.fit import fit_structure, residuals
from netgain.analyses.copula.orthants import orthants
from netgain.analyses.copula.release import TABLES
from netgain.analyses.copula.settings import CopulaSettings, ReportedFigures
from netgain.analyses.copula.structure import is_sound, repaired, smallest_eigenvalue
from netgain.analyses.copula.tables import copula_tables, structures_of
from netgain.analyses.copula.targets import Targets
from netgain.analyses.copula.tetrachoric import tetrachoric
from netgain.core.profiles import all_profiles
from netgain.errors import InputError
from netgain.prediction.given import read_coefficients
from netgain.release.policy import released
from support import REFERENCE, ROOT, checked, demo_config, read

MODEL = read_coefficients(ROOT / "data/published_model.csv", read)
TARGETS = Targets.of(MODEL, ReportedFigures(prevalence=0.033, auc=0.85, auc_se=0.02 / 3.92))
ROUNDED_V2 = [0.04, 0, 0.70, 0.66, 0.03, 0.23, 0.18, 0.18, 0.67]


def structure(name=None, parameters=None):
    copula = {"structures": {"own": parameters}} if parameters else demo_config()["copula"]
    config = checked({"baseline": {"published": str(ROOT / "data/published_model.csv")}, "copula": copula})
    return structures_of(CopulaSettings.of(config).structures, TARGETS)[name or "own"]


def test_orthants_match_mvtnorm():
    found = orthants(structure("v2").matrix(np.array(ROUNDED_V2)), TARGETS.margins)
    assert_allclose(found, pd.read_csv(REFERENCE / "baseline/orthants.csv")["probability"], atol=1e-6, rtol=0)


def test_three_even_variables_follow_the_arcsine_law():
    matrix = np.array([[1, 0.6, -0.3], [0.6, 1, 0.2], [-0.3, 0.2, 1]])
    expected = 1 / 8 + np.arcsin([0.6, -0.3, 0.2]).sum() / (4 * np.pi)
    assert_allclose(orthants(matrix, np.full(3, 0.5), 2**17)[[0, 7]], expected, atol=1e-6)


@given(st.lists(st.floats(0.01, 0.99), min_size=2, max_size=6), st.floats(-0.15, 0.9))
def test_orthants_keep_the_margins_and_multiply_out_without_correlation(margins, rho):
    margins, has = np.array(margins), all_profiles(range(len(margins))).to_numpy()
    identity = np.eye(len(margins))
    plain, tied = orthants(np.stack([identity, rho + (1 - rho) * identity]), margins, 256)
    assert_allclose(plain, np.where(has, margins, 1 - margins).prod(axis=1), atol=1e-14)
    assert_allclose([*(tied @ has), tied.sum()], [*margins, 1], atol=1e-9)


def test_repair_leaves_a_sound_matrix_and_the_misfit_is_continuous_across_the_edge():
    sound = structure("v2").matrix(np.array(ROUNDED_V2))
    assert_allclose(repaired(sound)[0], sound)
    own = structure(parameters={"rho": {"within": "all", "lower": -1}})
    assert smallest_eigenvalue(repaired(own.matrix(np.array([-0.5])))[0]) > 0
    near = residuals(own, (-0.999 / 6 + np.array([[-1e-9], [1e-9]])), TARGETS, 64)
    assert_allclose(near[0], near[1], atol=1e-4)


@pytest.mark.parametrize(
    ("name", "chi2", "digits"),
    [("independent", 346.4, 1), ("exchangeable", 46.8, 1), ("v1", 8.43, 2), ("v2_capped", 2.71, 2), ("v2", 0.33, 2)],
)
def test_each_structure_reaches_its_optimum(name, chi2, digits):
    own = structure(name)
    misfit = residuals(own, fit_structure(own, TARGETS, np.random.default_rng(5)), TARGETS, 8192)
    assert round(misfit @ misfit, digits) == chi2


def test_the_ensemble_of_one_parameter_matches_quadrature():
    own, rng = (
        structure(parameters={"rho": {"within": ["high_dose_steroids", "cmv"], "lower": -0.5}}),
        np.random.default_rng(2),
    )
    _, tables = sample_ensemble(own, fit_structure(own, TARGETS, rng), TARGETS, 10, rng)
    edges = np.linspace(-0.5, 0.9, 701)
    chi2 = np.square(residuals(own, (edges[1:, None] + edges[:-1, None]) / 2, TARGETS, 256)).sum(axis=1)
    cumulative = np.cumsum(np.exp((chi2.min() - chi2) / 2))
    levels = np.interp(
        tables["ensemble"].loc[0, ["q05", "median", "q95"]].astype(float), edges[1:], cumulative / cumulative[-1]
    )
    # Four standard errors of a quantile's level at the effective size reached.
    wanted = np.array([0.05, 0.5, 0.95])
    assert (np.abs(levels - wanted) < 4 * np.sqrt(wanted * (1 - wanted) / tables["ensemble"]["ess_tail"][0])).all()


@given(st.floats(-0.9, 0.9), st.floats(0.1, 0.9), st.floats(0.1, 0.9))
def test_tetrachoric_inverts_the_bivariate_normal(rho, first, second):
    both = multivariate_normal.cdf(ndtri([first, second]), cov=[[1, rho], [rho, 1]])
    assert tetrachoric(both, first, second) == pytest.approx(rho, abs=1e-4)


def test_a_small_cell_leaves_no_trace_in_what_is_shared():
    def tables(both):
        """A cohort in which the first two predictors meet in `both` rows, with margins that do not depend on it."""
        counts = np.full(128, 4.0)
        counts[3::4] = 0
        counts[:4] += np.array([1, -1, -1, 1]) * both
        return copula_tables({"independent": (structure("independent"), np.empty(0))}, TARGETS, counts)

    one, three = tables(1), tables(3)
    assert one["correlations"]["tetrachoric"][0] < three["correlations"]["tetrachoric"][0] < -0.5
    for name in ("targets", "profile_probabilities"):
        pd.testing.assert_frame_equal(released(one[name], TABLES[name], 5), released(three[name], TABLES[name], 5))
    pairs = released(one["correlations"], TABLES["correlations"], 5).query("structure == 'independent'")
    assert pairs["tetrachoric"].isna().tolist() == [True] + [False] * 20


def test_thirteen_predictors_and_an_unknown_one_are_refused():
    with pytest.raises(InputError, match="13 predictors; the copula needs from 2 to 12"):
        Targets.of(pd.concat([MODEL, MODEL[2:]]), ReportedFigures(None, None, None))
    with pytest.raises(InputError, match=r"copula\.structures\.own\.rho names 'cmw'"):
        structure(parameters={"rho": {"between": ["cmw", "all"]}})


def test_elimination_and_the_smallest_eigenvalue_agree_on_what_is_sound():
    upper = np.triu(np.random.default_rng(0).uniform(-0.7, 0.7, (500, 5, 5)), 1)
    matrices = np.eye(5) + upper + upper.transpose(0, 2, 1)
    expected = np.linalg.eigvalsh(matrices)[:, 0] > 0.001
    assert 0.1 < expected.mean() < 0.9
    assert (is_sound(matrices) == expected).all()


def test_the_tables_of_the_normal_law_give_scipys_own_integral():
    margins, rho = np.array([0.3, 1e-7]), -0.6
    found = orthants(np.array([[1, rho], [rho, 1]]), margins, points=1)  # its one point is the median of each side
    drawn = norm.ppf([0.35, 0.85])
    second = norm.cdf((norm.ppf(margins[1]) + rho * drawn) / np.sqrt(1 - rho**2)) * [0.7, 0.3]
    assert found[3] / found[2] == pytest.approx(second[1] / second[0], rel=1e-4)  # raking moves both alike
