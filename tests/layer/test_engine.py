"""Closed forms and invariances of the engine, any kind of marker, and bins of many risks."""

import itertools
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.polynomial.hermite_e import hermegauss
from scipy.integrate import quad
from scipy.special import expit, logit, ndtr

from layer.building import layer_of, small_population, snps
from layer.plain import exact_gain, shifted
from netgain.analyses.layer import attribution, engine
from netgain.analyses.layer.accuracy import accuracy_table
from netgain.analyses.layer.attribution import attribution_table, shapley_values, subset_gains
from netgain.analyses.layer.engine import Score
from netgain.analyses.layer.gain import Gains, gain_table
from netgain.analyses.layer.markers import Gene, MarkerPanel
from netgain.analyses.layer.modifiers import Modifier
from netgain.analyses.layer.options import (
    TermEntry,
)
from netgain.analyses.layer.plan import count_classes, normal_step
from netgain.core.mcid import Mcid
from netgain.core.net_benefit import cuts_at
from netgain.core.population import Population
from netgain.errors import InputError

THRESHOLDS = [0.05, 0.2]
SCHEMES = st.sampled_from(["profile", "global"])
EFFECTS = st.lists(st.floats(-2, 2), min_size=3, max_size=3)
PANEL = snps(0.3, 0.1, 0.3)


def table_of(layer, thresholds=THRESHOLDS):
    members = len(layer.population.weights)
    shares, mcid = np.ones(members), np.ones((members, len(thresholds)))
    (table,) = gain_table(Gains.of(layer, thresholds), ["clinical"], shares, mcid, standard=Mcid(), interval=0.9)
    return pd.DataFrame(table)


def test_two_classes_of_one_gene_are_multinomial_and_not_independent():
    gene = Gene.of_haplotypes("g", ["a", "b"], np.array([[1, 0], [0, 1], [0, 0], [0, 0]]), np.array([1.0, 3, 4, 2]))
    found = dict(zip(map(tuple, gene.dosage), gene.probability, strict=True))
    assert found == pytest.approx({(0, 0): 0.36, (0, 1): 0.36, (0, 2): 0.09, (1, 0): 0.12, (1, 1): 0.06, (2, 0): 0.01})
    assert (
        count_classes([TermEntry(gene="g"), TermEntry(gene="g"), TermEntry(), TermEntry(prevalence=0.1)]) == 6 * 3 * 2
    )


@given(EFFECTS, EFFECTS)
def test_the_gain_is_the_plain_sum_over_cells(effects, weights):
    population = small_population()
    found = Gains.of(layer_of(population, PANEL, effects, weights), THRESHOLDS).overall("realised")[0]
    cells = population.logit, population.weights[0], PANEL.dosage, PANEL.probability
    assert found == pytest.approx([exact_gain(*cells, effects, weights, t) for t in THRESHOLDS], abs=1e-11)


@given(EFFECTS, EFFECTS, SCHEMES)
def test_no_score_beats_the_ceiling_and_the_marginal_rule_beats_the_clinical(effects, weights, scheme):
    gains = Gains.of(layer_of(small_population(), PANEL, effects, weights, scheme=scheme), THRESHOLDS, ["marginal"])
    assert (gains.over("ceiling") <= 1e-13).all()
    assert (gains.overall("marginal") >= 0).all()
    assert scheme == "global" or not gains.overall("marginal").any()


@given(SCHEMES, st.floats(-1, 1), EFFECTS)
def test_a_score_with_no_weights_gains_exactly_nothing(scheme, offset, effects):
    layer = layer_of(small_population(offset), PANEL, effects, [0, 0, 0], scheme=scheme)
    rows = table_of(layer).query("score == 'realised'")
    assert not rows[["gain", "extra_cases_per_1000", "null_gain"]].to_numpy().any()
    assert rows["number_needed_to_test"].isna().all()
    (accuracy,) = accuracy_table(layer, THRESHOLDS, ["clinical"], calibration=False)
    assert np.abs(pd.DataFrame(accuracy).query("score == 'realised'").filter(regex="^nri|auc_gain")).max().max() < 1e-14


def test_a_risk_at_the_threshold_is_flagged_and_an_mcid_of_nothing_is_left_blank():
    population = Population.of(logit(np.array([0.01, 0.07])), np.array([3.0, 1.0]), {})
    rows = table_of(layer_of(population, snps(0.3), [1.5]), [0.07, 0.2]).set_index(["score", "threshold"])
    assert rows.loc[("clinical", 0.07), ["flagged", "mcid"]].tolist() == pytest.approx([0.25, 0.2 * 0.25 * 0.07])
    above = rows.loc["ceiling", 0.2]
    assert (above["mcid"], above["number_needed_to_test"]) == (0, 1 / above["gain"])
    assert above[["gain_over_mcid", "p_meets_mcid"]].isna().all()


def test_many_thresholds_worlds_and_small_batches_change_nothing(monkeypatch):
    effects, grid = np.random.default_rng(0).normal(0.4, 0.4, (7, 3)), np.arange(1, 31) / 100
    layer = layer_of(small_population(0.3), PANEL, effects, modifier=Modifier("m", "ill", ratio=-0.1))
    together, subsets = Gains.of(layer, grid), subset_gains(layer, THRESHOLDS)
    monkeypatch.setattr(engine, "_FLAGS_KEPT", 1)
    monkeypatch.setattr(attribution, "_SHIFTS_HELD", 240)
    np.testing.assert_allclose(together.net_benefit, Gains.of(replace(layer), grid).net_benefit, atol=1e-15)
    np.testing.assert_allclose(subsets, subset_gains(layer, THRESHOLDS), atol=1e-15)
    alone = replace(layer, truth=replace(layer.truth, weights=effects[5:6]))
    np.testing.assert_allclose(together.cases[5], Gains.of(alone, grid).cases[0], atol=1e-13)


@given(st.sampled_from([0, 0.25, 1, 4, np.inf]))
def test_a_ratio_keeps_the_event_weighted_mean_effect(ratio):
    population = small_population()
    ((outside, inside),) = Modifier("m", "ill", ratio=ratio).multipliers(population)
    events = population.weights[0] * population.risk
    assert np.average(np.where(population.traits["ill"], inside, outside), weights=events) == pytest.approx(1)
    assert outside == 0 if ratio == np.inf else inside == pytest.approx(ratio * outside)


def test_impossible_modifiers_are_refused():
    population = small_population()
    with pytest.raises(InputError, match=r"modifiers\.m\.ratio is -4"):
        Modifier("m", "ill", ratio=-4).multipliers(population)
    with pytest.raises(InputError, match="leaves a stratum of this population empty"):
        Modifier("m", "ill", ratio=2).multipliers(replace(population, traits={"ill": np.ones(5, dtype=bool)}))


def test_a_score_may_split_by_another_trait_than_the_truth():
    population = small_population()
    old = np.array([True, True, False, False, True])
    population = replace(population, traits=population.traits | {"old": old})
    layer = layer_of(population, snps(0.3), [0.9], modifier=Modifier("m", "ill", inside=2, outside=0.5))
    layer = replace(
        layer, scores={"s": Score(np.array([[0.6]]), modifier=Modifier("n", "old", inside=1.5, outside=-1))}
    )
    expected = sum(
        exact_gain(
            population.logit[[x]], population.weights[0, [x]], layer.panel.dosage, layer.panel.probability, *b, 0.2
        )
        for x, ill in enumerate(population.traits["ill"])
        for b in [([1.8 if ill else 0.45], [0.9 if old[x] else -0.6])]
    )
    assert Gains.of(layer, [0.2]).overall("s").item() == pytest.approx(expected, abs=1e-12)


@given(EFFECTS, SCHEMES)
def test_shapley_values_add_up_spare_a_null_term_and_treat_twins_alike(effects, scheme):
    layer = layer_of(small_population(), PANEL, [effects[0], effects[1], effects[0]], [0.5, 0, 0.5], scheme=scheme)
    values = shapley_values(subset_gains(layer, THRESHOLDS))[0]
    gains = Gains.of(layer, THRESHOLDS)
    np.testing.assert_allclose(values.sum(axis=-1), [gains.overall(score)[0] for score in layer.rules], atol=1e-13)
    np.testing.assert_allclose(values[..., 0], values[..., 2], atol=1e-13)
    np.testing.assert_allclose(values[1, :, 1], 0, atol=1e-13)


def test_shapley_values_are_the_mean_over_orders_and_a_gene_leads_with_its_terms_together():
    gains = np.append(0, np.random.default_rng(1).random(15))
    orders = [np.cumsum([0, *(2**j for j in order)]) for order in itertools.permutations(range(4))]
    expected = np.mean([np.diff(gains[sets])[np.argsort(np.diff(sets))] for sets in orders], axis=0)
    np.testing.assert_allclose(shapley_values(gains), expected)
    pair = Gene.of_haplotypes("g", ["a", "b"], np.array([[1, 0], [0, 1], [0, 0]]), np.array([0.2, 0.2, 0.6]))
    layer = layer_of(small_population(), MarkerPanel((pair, Gene.snp("c", 0.2))), [0.9, -0.9, 1.1])
    rows = pd.DataFrame(attribution_table(layer, [0.2])).query("score == 'ceiling'")
    assert rows["share"].sum() == pytest.approx(1)
    assert rows["share"].argmax() == 2
    assert rows["p_largest"].tolist() == [1, 1, 0]


@pytest.mark.parametrize(("scheme", "modifier"), [("profile", None), ("global", Modifier("m", "ill", ratio=3))])
def test_each_world_of_an_ensemble_is_its_members_own(scheme, modifier):
    rng, population = np.random.default_rng(2), small_population()
    members, effects = rng.dirichlet(np.full(5, 9), 3), rng.normal(0.6, 0.3, (8, 3))

    def layer(weights):
        return layer_of(replace(population, weights=weights), PANEL, effects, scheme=scheme, modifier=modifier)

    apart, together = (
        [Gains.of(layer(member[None]), THRESHOLDS) for member in members],
        Gains.of(layer(members), THRESHOLDS),
    )
    for world in range(8):
        np.testing.assert_allclose(together.net_benefit[world], apart[world % 3].net_benefit[world], atol=1e-13)
        np.testing.assert_allclose(together.mcid(Mcid())[world], apart[world % 3].mcid(Mcid())[world], atol=1e-15)
    spread = np.std([own.overall("ceiling").mean(axis=0) for own in apart], axis=0, ddof=1)
    rows = table_of(layer(members)).query("score == 'ceiling' and level == 'all'")
    np.testing.assert_allclose(rows["between_member_sd"], spread, atol=1e-13)


def test_a_yes_no_marker_has_the_two_cell_closed_form():
    layer = layer_of(
        Population.of(logit(np.array([0.15])), np.ones(1), {}), MarkerPanel((Gene.yes_no("x", 0.25),)), [np.log(27 / 7)]
    )
    # Risks of 0.1 and 0.3 have that odds ratio, and the mean 0.15.
    assert Gains.of(layer, [0.2]).overall("ceiling").item() == pytest.approx(0.25 * (0.3 - 0.2) / 0.8, abs=1e-13)


def normal_gain(population, genotypes, snp_effects, effect, weight, threshold):
    """By adaptive quadrature from where each genotype's score crosses the threshold; also the share flagged."""
    nodes, chance = hermegauss(80)
    joint, fixed = np.outer(genotypes.probability, chance / chance.sum()).ravel(), genotypes.dosage @ snp_effects
    truth, score = (shifted(population.logit, (fixed[:, None] + b * nodes).ravel(), joint) for b in (effect, weight))
    start = (logit(threshold) - score[:, None] - fixed) / weight
    shares = population.weights[0][:, None] * genotypes.probability

    def density(step):
        z = start + step
        return (shares * (expit(truth[:, None] + fixed + effect * z) - threshold) * np.exp(-z * z / 2)).sum()

    benefit = quad(density, 0, 30, epsabs=1e-11, limit=200)[0] / np.sqrt(2 * np.pi)
    clinical = population.weights[0] @ np.maximum(population.risk - threshold, 0)
    return (benefit - clinical) / (1 - threshold), (shares * ndtr(-start)).sum()


@pytest.mark.parametrize(("count", "tolerance"), [(0, 1e-7), (1, 1e-7), (3, 1e-6), (4, 1e-5)])
def test_a_normal_marker_matches_quadrature(count, tolerance):
    population, genes = small_population(), snps(0.3, 0.1, 0.45, 0.2).genes[:count]
    step = normal_step([TermEntry(normal=True), *[TermEntry()] * count])
    effects, genotypes = np.array([0.31, 0.57, -0.23, 0.42])[:count], MarkerPanel(genes or (Gene.snp("null", 0.5),))
    layer = layer_of(population, MarkerPanel((*genes, Gene.normal("z", step))), [*effects, 0.8], [*effects, 0.5])
    gains = Gains.of(layer, THRESHOLDS)
    for (index, threshold), (score, weight) in itertools.product(
        enumerate(THRESHOLDS), [("ceiling", 0.8), ("realised", 0.5)]
    ):
        expected, flagged = normal_gain(
            population, genotypes, effects if count else np.zeros(1), 0.8, weight, threshold
        )
        assert gains.overall(score)[0, index] == pytest.approx(expected, abs=tolerance)
        assert gains.flagged[0, gains.rules.index(score), 0, index] == pytest.approx(flagged, abs=30 * tolerance)


@pytest.mark.parametrize("effects", [(0.6, 0.6), (0.3, 0.9), (0.5, 0.5, 0.5)])
def test_normal_markers_add_up_to_one(effects):
    step, population = normal_step([TermEntry(normal=True)] * len(effects)), small_population()
    panel = MarkerPanel(tuple(Gene.normal(f"z{index}", step) for index in range(len(effects))))
    total = float(np.linalg.norm(effects))
    expected = [normal_gain(population, snps(0.5), np.zeros(1), total, total, t)[0] for t in THRESHOLDS]
    assert Gains.of(layer_of(population, panel, effects), THRESHOLDS).overall("ceiling")[0] == pytest.approx(
        expected, abs=1e-5
    )


@pytest.mark.parametrize("scheme", ["profile", "global"])
@pytest.mark.parametrize("frequencies", [(0.4,), (0.3, 0.1)])
def test_bins_keep_the_gain_within_1e_5_and_the_clinical_rule_exact(scheme, frequencies):
    rng, thresholds = np.random.default_rng(3), [0.02, 0.05, 0.2, 0.5]
    population = Population.of(rng.normal(-2.5, 1.2, 6000), rng.integers(1, 9, 6000), {"ill": rng.random(6000) < 0.3})
    effects, panel = rng.normal(0.5, 0.6, (6, len(frequencies))), snps(*frequencies)
    binned = population.binned(["ill"], cuts_at(thresholds))
    layers = [
        layer_of(p, panel, effects, scheme=scheme, modifier=Modifier("m", "ill", ratio=2)) for p in (population, binned)
    ]
    exact, near = (Gains.of(layer, thresholds) for layer in layers)
    assert len(binned.logit) < 1200
    np.testing.assert_allclose(near.over("clinical"), exact.over("clinical"), atol=1e-5, rtol=0)
    np.testing.assert_allclose(near.mcid(Mcid()), exact.mcid(Mcid()), atol=1e-13)
    np.testing.assert_allclose(near.flagged[:, 0], exact.flagged[:, 0], atol=1e-13)
    exact, near = (accuracy_table(layer, thresholds, ["clinical"], calibration=False)[0] for layer in layers)
    np.testing.assert_allclose(near["auc"], exact["auc"], atol=1e-4, rtol=0)


def test_two_terms_of_which_either_fixes_the_other_each_gain_what_they_would_as_the_only_weight():
    mirrored = Gene.of_haplotypes("g", ["a", "b"], np.eye(2), np.array([0.3, 0.7]))
    population, panel, effects = small_population(), MarkerPanel((mirrored,)), [0.5, -0.6]
    found = subset_gains(layer_of(population, panel, effects), THRESHOLDS)[0, 1]
    for subset, weights in ((1, [0.5, 0]), (2, [0, -0.6])):
        alone = Gains.of(layer_of(population, panel, effects, weights), THRESHOLDS).overall("realised")[0]
        np.testing.assert_allclose(found[:, subset], alone, atol=1e-12)
