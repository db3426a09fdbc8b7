"""The polygenic benchmark against independent figures and adaptive quadrature."""

import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.special import expit, ndtr

from netgain.analyses.sweeps.options import PolygenicGrid
from netgain.analyses.sweeps.polygenic import COLUMNS, Polygenic, effective_size, polygenic_tables, study_accuracy
from netgain.core.auc import weighted_auc
from netgain.core.typed import typed
from sweeps.scenarios import plain_gain, population, reference

AUCS = ["auc_score_alone", "baseline_auc", "auc"]
SETTINGS = {
    "scheme": ["profile", "global"],
    "or_per_sd": [1, 2.5, 6],
    "curves_at": [2, 3, 4, 5],
    "effective_loci": [1000, 60000],
    "studies": {"fisher": {"subjects": 2609, "cases": 483}},
}


@pytest.fixture(scope="module")
def tables():
    return polygenic_tables(population(), typed(PolygenicGrid, SETTINGS))


def test_gains_and_aucs_match_the_independent_implementation():
    for row in reference("polygenic").itertuples():
        model = Polygenic(population(row.cohort, (row.threshold,)), row.scheme)
        assert model.gain(math.log(row.or_per_sd), row.accuracy)[0] == pytest.approx(row.gain, abs=1e-8)
        if row.accuracy == 1:
            assert model.aucs(math.log(row.or_per_sd)) == pytest.approx([getattr(row, name) for name in AUCS], abs=1e-5)


@pytest.mark.parametrize(
    ("quantity", "table", "exact", "loose"),
    [
        ("gain", "gain", 1e-8, 1.5e-4),
        ("or_per_sd_needed", "needed", 1e-5, 0.03),
        ("accuracy_needed", "discovery", 1e-5, 0.005),
    ],
)
def test_the_tables_match_the_published_figures(tables, quantity, table, exact, loose):
    expected = reference("published_polygenic").query("quantity == @quantity")
    keys = [key for key in ("scheme", "or_per_sd", "accuracy", "threshold") if key in tables[table]]
    found = expected.merge(tables[table].drop_duplicates(keys), on=keys)
    assert len(found) == len(expected)
    np.testing.assert_allclose(found[quantity], found["public_exact"], rtol=0, atol=exact)
    np.testing.assert_allclose(found[quantity], found["published"], rtol=0, atol=loose)


def test_aucs_match_the_published_ones():
    for row in reference("published_polygenic").query("quantity in @AUCS").itertuples():
        found = Polygenic(population(), row.scheme).aucs(math.log(row.or_per_sd))[AUCS.index(row.quantity)]
        assert found == pytest.approx(row.public_exact, abs=1e-5)
        assert found == pytest.approx(row.published, abs=1e-3)


def test_no_accuracy_or_no_effect_gains_exactly_nothing(tables):
    constant = tables["gain"].query("accuracy == 0 or or_per_sd == 1")
    assert len(constant) == 20
    assert (constant["gain"] == 0).all()


def test_gain_rises_with_accuracy(tables):
    curves = tables["gain"].query("scheme == 'profile'").groupby(["or_per_sd", "threshold"])["gain"]
    assert curves.diff().min() > 0


@pytest.mark.parametrize(("odds_ratio", "accuracy"), [(1.01, 0.5), (3, 0.02), (3, 0.9999), (100, 0.3), (100, 1 - 1e-9)])
def test_extreme_scores_match_adaptive_quadrature(odds_ratio, accuracy):
    toy, log_or = population("toy", (0.1,)), math.log(odds_ratio)
    model, noise = Polygenic(toy, "profile"), math.sqrt(1 - accuracy**2)
    cuts, expected = (toy.cuts[0] - model.intercept(log_or * accuracy)) / (log_or * accuracy), 0
    for share, risk, intercept, cut in zip(toy.share, toy.risk, model.intercept(log_or), cuts, strict=True):

        def benefit(g, intercept=intercept, cut=cut):
            return math.exp(-g * g / 2) * (expit(intercept + log_or * g) - 0.1) * ndtr((accuracy * g - cut) / noise)

        points = np.clip((cut + noise * np.array([-8, 0, 8])) / accuracy, -8, 8)
        flagged = quad(benefit, -9, 9, points=points, epsabs=1e-13, limit=200)[0] / math.sqrt(2 * math.pi)
        expected += share * (flagged - max(risk - 0.1, 0)) / 0.9
    assert model.gain(log_or, accuracy)[0] == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("odds_ratio", [1.001, 4, 100])
def test_a_perfect_score_equals_a_marker_on_a_fine_normal_grid(odds_ratio):
    toy, log_or, g = population("toy"), math.log(odds_ratio), np.linspace(-8, 8, 8001)
    model, chance = Polygenic(toy, "global"), np.exp(-g * g / 2) / np.exp(-g * g / 2).sum()
    expected = plain_gain(toy, "global", 1, chance, log_or * g, log_or * g)
    np.testing.assert_allclose(model.gain(log_or, 1), expected, rtol=0, atol=1e-7)
    score = (model.intercept(log_or)[:, None] + log_or * g).ravel()
    auc = weighted_auc(np.outer(toy.share, chance).ravel(), expit(score), score)
    assert model.aucs(log_or)[2] == pytest.approx(auc, abs=1e-5)


def test_discovery_size_and_accuracy_are_inverse():
    size = effective_size(0.9, math.log(4), 1000)
    assert 2 * size == pytest.approx(4436.60, abs=0.005)
    assert study_accuracy(size, math.log(4), 1000) == pytest.approx(0.9)


def test_the_discovery_table_sets_each_study_beside_what_is_needed(tables):
    rows = tables["discovery"].query("or_per_sd == 4 and effective_loci == 1000")
    np.testing.assert_allclose(rows["study_accuracy"], 0.656240, atol=5e-7)
    square = rows["accuracy_needed"] ** 2
    np.testing.assert_allclose(rows["cases_balanced"], 2000 * square / (1 - square) / math.log(4) ** 2)
    assert list(rows["cases_balanced"].isna()) == [True, False, False, False]


def test_nothing_is_needed_where_there_is_no_mcid_and_nothing_suffices_where_everyone_is_flagged():
    found = polygenic_tables(
        population("toy", (0.95, 0.001)), typed(PolygenicGrid, SETTINGS | {"curves_at": [], "studies": {}})
    )
    assert found["needed"]["or_per_sd_needed"].isna().all()
    assert found["discovery"]["accuracy_needed"].isna().all()
    assert list(found["gain"]["ratio"].isna()) == [True, False] * 6


def test_a_benchmark_that_is_off_has_headers_only():
    found = polygenic_tables(population(), None)
    assert {name: (len(table), list(table)) for name, table in found.items()} == {n: (0, c) for n, c in COLUMNS.items()}
