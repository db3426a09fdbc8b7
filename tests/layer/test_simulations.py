"""Simulated studies, the interaction fit, the value of information and Monte Carlo errors."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, ndtr

from layer.building import layer_of, small_population, snps
from layer.plain import observed_terms, simulate_rows
from netgain.analyses.layer.gain import Gains
from netgain.analyses.layer.information import information_table
from netgain.analyses.layer.interaction import Enrolled, OccupiedCells, fit_lines, interaction_table
from netgain.analyses.layer.markers import Gene, MarkerPanel
from netgain.analyses.layer.modifiers import Modifier
from netgain.analyses.layer.studies import Enrolment, studies_table
from netgain.core.mcid import Mcid
from netgain.core.monte_carlo import deviation, means, quantiles
from netgain.core.streams import stream

STREAMS = partial(stream, 1)
PANEL, EFFECTS = snps(0.3, 0.15), np.array([0.9, 1.2])


def studies_of(layer, design, studies, threshold=0.2):
    gains = Gains.of(layer, [threshold])
    return pd.DataFrame(studies_table(gains, [threshold], design, studies, STREAMS, standard=Mcid(), interval=0.9))


def test_the_engine_agrees_with_100_cohorts_simulated_row_by_row():
    population, admissions = small_population(), np.tile(np.repeat([1, 2, 6], [1000, 600, 300]), 100)
    cells = population.logit, population.weights[0], PANEL.dosage, PANEL.probability
    rows = simulate_rows(*cells, EFFECTS, admissions, np.random.default_rng(0))
    by_patient = np.bincount(rows["patient"], observed_terms(rows, 0.2))
    exact = Gains.of(layer_of(population, PANEL, EFFECTS), [0.2]).overall("ceiling").item()
    error = np.sqrt(((by_patient - exact * admissions) ** 2).sum()) / admissions.sum()
    assert by_patient.sum() / admissions.sum() == pytest.approx(exact, abs=3 * error)
    assert error < exact / 30  # the check could fail


@pytest.mark.parametrize("size", [1, 40])
def test_studies_have_the_exact_mean_and_the_variance_of_the_closed_form(size):
    layer, n = layer_of(small_population(), PANEL, EFFECTS), 2000
    risk, weight = layer.true_logits.risk()[0], layer.population.weights[0]
    change = (risk >= 0.2).astype(float) - (layer.population.risk >= 0.2)[:, None]
    given_class = weight @ (change * (risk - 0.2) / 0.8)
    gain, square = given_class @ PANEL.probability, weight @ (change**2 * (risk + (1 - risk) / 16)) @ PANEL.probability
    variance = (square - gain**2 + (size - 1) * (given_class - gain) ** 2 @ PANEL.probability) / n
    table = studies_of(layer, Enrolment(n // size, np.array([size]), np.ones(1)), 6000)
    row = table.iloc[0]
    assert row["exact_gain"] == pytest.approx(gain, abs=1e-12)
    assert row["mean_gain"] == pytest.approx(gain, abs=3.5 * row["mean_gain_mcse"])
    assert row["sd_gain"] == pytest.approx(np.sqrt(variance), abs=3.5 * row["sd_gain_mcse"])
    assert row["median_events"] == pytest.approx(n * weight @ layer.population.risk, abs=2)
    assert table["mean_gain"].nunique() == 1  # the two scores are the same here


@pytest.mark.parametrize("panel", [PANEL, MarkerPanel((Gene.snp("a", 0.3), Gene.normal("z", 0.25)))])
def test_studies_average_to_the_exact_gain_over_worlds_and_with_an_offset(panel):
    effects = np.random.default_rng(1).normal(0.6, 0.4, (7, 2))
    table = studies_of(layer_of(small_population(0.7), panel, effects), Enrolment.independent(5000), 1400)
    error = np.sqrt(0.05 / 5000 / 1400)  # each admission's term has a mean square under 0.05
    np.testing.assert_allclose(table["mean_gain"], table["exact_gain_mean"], atol=4 * error)


def test_independent_admissions_observe_the_same_whether_or_not_their_classes_are_drawn():
    layer = layer_of(small_population(), PANEL, EFFECTS)
    designs = [Enrolment.independent(300), Enrolment(300, np.array([1, 1]), np.array([0.5, 0.5]))]
    merged, by_class = (studies_of(layer, design, 20_000).iloc[0] for design in designs)
    assert 0.05 < merged["p_meets_sample_mcid"] < 0.95
    for name in ("mean_gain", "sd_gain", "p_positive", "p_meets_mcid", "p_meets_sample_mcid"):
        error = np.hypot(merged[f"{name}_mcse"], by_class[f"{name}_mcse"])
        assert merged[name] == pytest.approx(by_class[name], abs=3.5 * error)


def test_the_interaction_fit_matches_statsmodels_and_knows_when_it_fails():
    rng = np.random.default_rng(2)
    size, offset, score = rng.integers(0, 30, (4, 25)) * 1.0, rng.normal(-2, 1, (4, 25)), rng.normal(1, 1, (4, 25))
    events = rng.binomial(size.astype(int), expit(offset + 0.7 * score)).astype(float)
    events[1], events[2], score[3] = 0, size[2] * (score[2] > 1), 0.5
    slope, variance = fit_lines(OccupiedCells(size, events, offset, score))
    seen = size[0] > 0
    outcome = np.column_stack([events[0], size[0] - events[0]])[seen]
    fit = sm.GLM(outcome, sm.add_constant(score[0, seen]), sm.families.Binomial(), offset=offset[0, seen]).fit(
        tol=1e-12
    )
    assert (slope[0], variance[0]) == pytest.approx((fit.params[1], fit.bse[1] ** 2), rel=1e-5)
    assert np.isnan(slope[1:]).all()


def test_the_interaction_test_recovers_a_difference_holds_its_size_and_counts_failures():
    def table(inside, outside, admissions, studies):
        modifier = Modifier("m", "ill", inside=inside, outside=outside)
        layer = layer_of(small_population(), PANEL, [0.2, 0.3], modifier=modifier)
        enrolled = Enrolled(layer, Enrolment.independent(admissions), studies, STREAMS)
        return pd.DataFrame(interaction_table(layer, enrolled, STREAMS)).iloc[0]

    large, null, tiny = table(1.5, 0.5, 2_000_000, 50), table(1, 1, 20_000, 3000), table(1, 1, 4, 200)
    assert large["median_estimate"] == pytest.approx(1, abs=0.02)
    assert (large["power_positive"], large["power_negative"]) == (1, 0)
    assert null["power_positive"] + null["power_negative"] == pytest.approx(0.05, abs=0.012)
    assert null["sd_estimate"] == pytest.approx(null["median_se"], rel=0.05)
    assert (tiny["failed_fits"], tiny["power_positive"]) == (200, 0)


def test_the_value_of_information_has_the_normal_loss_closed_form_and_honest_errors():
    slopes, found = np.array([1.0, 0.5, 0.0]), []
    for seed in range(150):
        effects = np.random.default_rng(seed).normal(size=(2000, 3)) * [1, 1, 0]
        found.append(pd.DataFrame(information_table((effects @ slopes - 0.4)[:, None], effects, list("abc"), [0.1])))
    table = pd.concat(found).groupby("term")

    def loss(sd):
        return sd * np.exp(-((0.4 / sd) ** 2) / 2) / np.sqrt(2 * np.pi) - 0.4 * ndtr(-0.4 / sd)

    assert table["evpi"].mean()["a"] == pytest.approx(loss(np.linalg.norm(slopes)), abs=0.003)
    assert table["partial_evpi"].mean().tolist() == pytest.approx([loss(1), loss(0.5), 0], abs=0.003)
    assert table["variance_share"].mean().tolist() == pytest.approx([0.8, 0.2, 0], abs=0.005)
    for name in ("evpi", "partial_evpi"):
        np.testing.assert_allclose(table[f"{name}_mcse"].mean(), table[name].std(), rtol=0.2)


@pytest.mark.parametrize("harm", [0.002, 0.004])
def test_partial_values_match_a_nested_simulation(harm):
    mu, se, rng = np.array([0.6, 0.7]), np.array([0.25, 0.4]), np.random.default_rng(3)

    def advantage(effects):
        return Gains.of(layer_of(small_population(), PANEL, effects, mu), [0.2]).overall("realised") - harm

    effects = rng.normal(mu, se, (20_000, 2))
    table = pd.DataFrame(information_table(advantage(effects), effects, PANEL.terms, [0.2]))
    outer, inner = 300, 150
    for term, row in table.iterrows():
        # Both loops take one draw from each of equally likely slices, which leaves them little noise.
        nested = np.empty((outer, inner, 2))
        nested[..., term] = np.quantile(effects[:, term], (np.arange(outer) + 0.5) / outer)[:, None]
        nested[..., 1 - term] = np.quantile(
            effects[:, 1 - term], (np.arange(inner) + rng.random((outer, inner))) / inner
        )
        given = advantage(nested.reshape(-1, 2)).reshape(outer, inner).mean(axis=1)
        expected = np.maximum(given, 0).mean() - max(given.mean(), 0)
        assert row["partial_evpi"] == pytest.approx(expected, abs=3 * row["partial_evpi_mcse"])
        assert 10 * row["partial_evpi_mcse"] < expected < row["evpi"]


def test_monte_carlo_errors_are_the_spread_over_repeats():
    values = np.random.default_rng(4).gamma(3, size=(1000, 600))
    found = quantiles(values, middle=0.5, upper=0.95) | means(mean=values, share=values > 4) | deviation("sd", values)
    np.testing.assert_allclose([found["middle"], found["upper"]], np.quantile(values, [0.5, 0.95], axis=0))
    for name in ("middle", "upper", "mean", "share", "sd"):
        assert found[f"{name}_mcse"].mean() == pytest.approx(found[name].std(), rel=0.1)


def test_simulated_admissions_are_the_same_whether_they_are_kept_or_drawn_again(monkeypatch):
    layer = layer_of(small_population(), PANEL, [0.2, 0.3], modifier=Modifier("m", "ill", ratio=2))
    kept = Enrolled(layer, Enrolment.independent(3000), 40, STREAMS)
    monkeypatch.setattr("netgain.analyses.layer.interaction._CELLS_KEPT", 0)
    redrawn = Enrolled(layer, Enrolment.independent(3000), 40, STREAMS)
    first, *others = (pd.DataFrame(interaction_table(layer, own, STREAMS)) for own in (kept, kept, redrawn, redrawn))
    assert all(first.equals(other) for other in others)
