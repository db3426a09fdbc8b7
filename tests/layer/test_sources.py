"""Effects, haplotypes and populations from files, the cohort and the evidence."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, ndtri

from cohorts import configured, export, refitted
from layer.building import saved, scenarios, tables_of
from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.synthesis import synthesise
from netgain.analyses.layer.check import check
from netgain.analyses.layer.sources import Clinical
from netgain.core.typed import typed
from netgain.errors import InputError
from support import ROOT, checked, read

SNP = {"terms": {"snp": {"frequency": 0.3}}, "effects": {"guess": {"fixed": {"snp": 0.8}}}}
PROFILES = pd.DataFrame({"weight": [6, 3, 1], "logit": [-4, -2.5, -1], "ill": ["no", "yes", "yes"]})


def on_table(folder, profiles=PROFILES, **layer):
    return {"layer": SNP | {"populations": {"own": {"table": saved(profiles, folder / "profiles.csv")}}} | layer}


def on_cohort(frame, folder, *, predictors=("a", "b", "c"), **layer):
    own = {"predictors": list(predictors), "flags": {"ward": {"column": "ward", "equals": 1}}}
    frame = frame if "ward" in frame else frame.assign(ward=frame["a"] * (frame["age"] > 50))
    config = configured(frame, folder, cohort=own, layer=SNP | layer)
    cohort, _, equations = refitted(config)
    return config, Clinical(cohort, equations, None)


def worlds(config, truth):
    scenario = scenarios(config)[0]
    return scenario.layer(replace(scenario.variants[0], truth=truth)).truth.weights


def test_given_effects_make_paired_worlds_that_no_other_term_moves(tmp_path):
    effect = {"mu": 0.4, "se": 0.15, "tau": 0.2}
    terms = {"other": {"prevalence": 0.2}, "snp": {"frequency": 0.3}, "twin": {"frequency": 0.1, "effect": "snp"}}
    alone = on_table(tmp_path, effects={"e": {"fixed": {"snp": effect}}}, n_draws=5000)
    mixed = on_table(tmp_path, effects={"e": {"fixed": {"snp": effect, "other": effect}}}, terms=terms, n_draws=100)
    mu, theta = worlds(alone, "mean")[:, 0], worlds(alone, "predictive")[:, 0]
    assert (mu.mean(), mu.std(), (theta - mu).std()) == pytest.approx((0.4, 0.15, 0.2), abs=0.008)
    assert worlds(alone, "upper").item() == pytest.approx(0.4 + 0.15 * ndtri(0.95))
    other, snp, twin = worlds(mixed, "predictive").T
    assert snp.tolist() == twin.tolist() == theta[:100].tolist()
    assert abs(np.corrcoef(other, snp)[0, 1]) < 0.3


def test_scale_moves_the_truth_alone_and_a_missing_term_is_named(tmp_path):
    terms = {"snp": {"frequency": 0.3}, "new": {"normal": True}}
    effects = {"e": {"fixed": {"snp": 0.8}, "missing": "zero"}}
    config = on_table(tmp_path, terms=terms, effects=effects, scenarios={"s": {"scale": [2, {"snp": 0.5}]}})
    (scenario,) = scenarios(config)
    layers = [scenario.layer(variant) for variant in scenario.variants]
    assert [layer.truth.weights.tolist() for layer in layers] == [[[1.6, 0]], [[0.4, 0]]]
    assert layers[0].scores["realised"].weights.tolist() == [[0.8, 0]]
    tables = tables_of(config)
    assert tables["terms"]["held_at_zero"].tolist() == [False, True]
    assert tables["gain"][["scale", "truth"]].drop_duplicates().to_numpy().tolist() == [
        [2, "median"],
        ["snp=0.5", "median"],
    ]


@pytest.mark.parametrize(
    ("draws", "message"),
    [
        ({"mu": [0.1, 0.2]}, r"layer.scenarios.primary needs 3 draws, but layer.effects.e has 2 of 'snp'"),
        ({"mu": [0.1] * 3, "term": "SNP"}, r"no effect for the term 'snp'. Did you mean 'SNP'"),
        ({"mu": [0.1, None, 0.3]}, r"row 3, column 'mu': the value is missing"),
        ({"mu": [0.1] * 3, "tau": [0, -1, 0]}, r"row 3, column 'tau'"),
        ({"mu": [0.1] * 3, "draw": [1, 2, 1]}, r"row 4, column 'draw': the value is listed twice"),
    ],
)
def test_a_bad_file_of_draws_is_named(tmp_path, draws, message):
    path = saved(pd.DataFrame({"term": "snp"} | draws), tmp_path / "draws.csv")
    with pytest.raises(InputError, match=message):
        list(check(checked(on_table(tmp_path, effects={"e": {"draws": path}}, n_draws=3)), read))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weight": [1, -1, 1]}, "row 3, column 'weight'"),
        ({"weight": 0}, "every value is 0"),
        ({"logit": [1, 2, None]}, "row 4, column 'logit'"),
        ({"ill": ["no", None, "yes"]}, "row 3, column 'ill'"),
        ({"ill": "yes"}, "leaves a stratum of this population empty"),
    ],
)
def test_a_bad_table_of_profiles_is_named(tmp_path, change, message):
    layer = {"modifiers": {"m": {"by": "ill", "ratio": 2}}, "scenarios": {"s": {"modifier": "m"}}}
    with pytest.raises(InputError, match=message):
        list(check(checked(on_table(tmp_path, PROFILES.assign(**change), **layer)), read))


def test_haplotype_counts_are_renormalised_and_unknown_ones_refused(tmp_path):
    path = saved(
        pd.DataFrame({"gene": "G", "haplotype": ["A-A", "A-C", "C-C"], "frequency": [10, 20, 70]}), tmp_path / "h.csv"
    )

    def config(**term):
        return on_table(tmp_path, haplotypes=path, terms={"snp": {"gene": "G", "haplotypes": ["A-A", "A-C"]} | term})

    pd.testing.assert_series_equal(*(tables_of(own)["gain"]["gain"] for own in (config(), on_table(tmp_path))))
    with pytest.raises(InputError, match="names 'A-T', which G does not have"):
        tables_of(config(haplotypes=["A-T"]))
    with pytest.raises(InputError, match="gene is 'H', which has no haplotypes"):
        tables_of(config(gene="H"))


def test_subgroups_have_their_observed_share_and_event_rate(tmp_path):
    frame = export(3000).assign(ward=lambda rows: rows["a"] * (rows["age"] > 50) * (rows["b"] | (1 - rows["c"])))
    populations = {
        "counted": {"subgroup": {"flag": "ward"}},
        "smooth": {"subgroup": {"flag": "ward", "smooth": True}},
        "as_is": {"subgroup": {"flag": "ward"}, "recalibrate": False, "cluster": False},
        "predictor": {"subgroup": {"flag": "b"}},
    }
    config, clinical = on_cohort(
        frame, tmp_path, populations=populations, scenarios={"s": {"population": list(populations)}}
    )
    (scenario,), tables, ward = scenarios(config, clinical), tables_of(config, clinical), frame[frame["ward"] == 1]
    rows = tables["populations"].set_index("population")[["share", "event_rate"]]
    np.testing.assert_allclose(rows[:3], [[len(ward) / 3000, ward["event"].mean()]] * 3, atol=1e-8)
    np.testing.assert_allclose(rows.loc["predictor"], [frame["b"].mean(), frame.query("b == 1")["event"].mean()])
    counted, smooth, as_is, _ = scenario.sources.values()
    exposed = frame[frame["a"] == 1]  # the fit separates on `a`, and within it is this one
    chance = sm.Logit(exposed["ward"], sm.add_constant(exposed[["b", "c"]])).fit(disp=0).predict()
    expected = exposed.assign(chance=chance).groupby(["c", "b"])["chance"].sum() / len(ward)
    np.testing.assert_allclose(smooth.population.weights[0], expected, atol=1e-7)
    assert len(counted.population.logit) == 3
    assert (counted.population.offset, as_is.population.offset) == (0, counted.offset)
    assert (counted.design.patients, as_is.design.patients) == (ward["patient"].nunique(), len(ward))
    gain = tables["gain"].query("population == 'counted' and score == 'ceiling'")
    np.testing.assert_allclose(gain["contribution"], gain["gain"] * len(ward) / 3000)


def test_margins_give_the_share_the_odds_and_the_cohorts_mcid(tmp_path):
    config = on_table(
        tmp_path, thresholds=[0.2], effects={"e": {"fixed": {"snp": {"mu": 1.5, "se": 0.6}}}}, n_draws=300
    )
    config["layer"]["populations"]["own"]["subgroup"] = {"cases": [30, 50], "non_cases": [100, 400]}
    tables, prevalence = tables_of(config), np.average(expit(PROFILES["logit"]), weights=PROFILES["weight"])
    row, share = tables["populations"].iloc[0], 0.6 * prevalence + 0.25 * (1 - prevalence)
    assert row[["share", "event_rate", "offset"]].tolist() == pytest.approx(
        [share, 0.6 * prevalence / share, np.log(2.4)]
    )
    ceiling = tables["gain"].query("score == 'ceiling'").iloc[0]
    assert (ceiling["p_meets_cohort_mcid"] > 0.5) == (ceiling["contribution"] > 0.2 * 0.1 * expit(-1))


def test_rows_with_twins_are_the_export_as_it_was(tmp_path):
    frame = export(800)
    frame = pd.concat([frame, frame.query("event == 1").head(40).assign(event=0)])
    populations = {"twins": {"rows": "with_twins", "model": "refit"}, "plain": {}}
    config, clinical = on_cohort(
        frame, tmp_path, populations=populations, scenarios={"s": {"population": list(populations)}}
    )
    rates = tables_of(config, clinical)["populations"]["event_rate"]
    assert rates.tolist() == pytest.approx([frame["event"].mean(), frame["event"][:800].mean()], abs=1e-9)


def test_a_subgroup_needs_both_outcomes_however_few(tmp_path):
    frame = export(800)
    populations = {"p": {"subgroup": {"flag": "ward"}}}
    few_events = frame.assign(ward=1 * (frame["event"].cumsum() <= 3))
    (row,) = tables_of(*on_cohort(few_events, tmp_path, populations=populations))["populations"].itertuples()
    assert 800 * row.share * row.event_rate == pytest.approx(3)
    with pytest.raises(InputError, match=r"populations.p.subgroup.flag picks no admissions, or only those of one"):
        tables_of(*on_cohort(frame.assign(ward=frame["event"]), tmp_path, populations=populations))


def test_released_shares_follow_from_rounded_counts(tmp_path):
    layer = {"modifiers": {"m": {"by": "a", "ratio": 2}}, "scenarios": {"s": {"modifier": "m", "tables": ["curve"]}}}
    study = on_cohort(export(200), tmp_path, predictors=("a", "b", "age"), **layer)
    exact, shared = tables_of(*study), tables_of(*study, min_cell=5)
    curve = shared["curve"].query("level == 'all'")
    for counts in (200 * curve["flagged"], 1000 * curve["mcid"], 200 * shared["populations"]["share"]):
        np.testing.assert_allclose(counts / 5, np.rint(counts / 5), atol=0.03)
    np.testing.assert_allclose(curve["flagged"], exact["curve"]["flagged"][curve.index], atol=2.5 / 200 + 1e-9)
    np.testing.assert_allclose(shared["gain"]["gain"], exact["gain"]["gain"], rtol=5e-3)
    assert shared["gain"]["enough"].tolist() == exact["gain"]["enough"].tolist()


def test_a_stratum_with_few_events_is_not_released_and_nor_is_the_other(tmp_path):
    frame = export(800)
    frame.loc[frame.query("c == 1 and event == 1").index[2:], "event"] = 0
    layer = {
        "modifiers": {name: {"by": name, "ratio": 2} for name in "ac"},
        "scenarios": {"s": {"modifier": ["a", "c"], "tables": ["flows", "interaction"], "n_studies": 2}},
    }
    tables = tables_of(*on_cohort(frame, tmp_path, **layer), min_cell=5)
    for name, column in (("populations", "event_rate"), ("populations", "multiplier"), ("gain", "gain")):
        blank = tables[name].loc[tables[name][column].isna(), ["modifier", "level"]]
        assert set(blank.itertuples(index=False)) == {("c", "inside"), ("c", "outside")}
    assert tables["interaction"]["true_difference"].isna().tolist() == [False, True]


def test_the_check_finds_too_few_draws_beside_a_cohort(tmp_path):
    path = saved(pd.DataFrame({"term": "snp", "mu": [0.1, 0.2]}), tmp_path / "draws.csv")
    config = configured(export(), tmp_path, layer=SNP | {"effects": {"e": {"draws": path}}})
    with pytest.raises(InputError, match="needs 2,000 draws"):
        list(check(checked(config), read))


def test_a_pooled_gene_needs_an_allele_frequency_from_somewhere(tmp_path):
    row = {"study_id": "a", "rsid": "rs1", "effect_allele": "T", "other_allele": "C", "model": "allelic"}
    saved(pd.DataFrame([row | {"estimate": 2, "ci_lower": 1, "ci_upper": 4}]), tmp_path / "associations.csv")
    saved(pd.DataFrame({"study_id": ["a"]}), tmp_path / "studies.csv")

    def findings(terms, **own):
        evidence = {"directory": str(tmp_path), "terms": {"G": {"risk": {"rs1": "T"}, **own}}}
        return list(check(checked(on_table(tmp_path, terms=terms, effects={}) | {"evidence": evidence}), read))

    with pytest.raises(InputError, match=r"evidence\.terms\.G has no allele frequency, which the layer needs"):
        findings({})
    assert findings({}, frequency=0.3) == findings({"G": {"frequency": 0.3}})


def test_another_interval_than_the_evidences_takes_its_limits_from_the_draws(tmp_path):
    folder = ROOT / "data" / "evidence" / "example"
    files = {"directory": str(folder), "studies": "made_up_studies.csv", "rows": "made_up_rows.csv"}
    config = on_table(tmp_path, terms={}, effects={}, interval=0.5, n_draws=10)
    config["evidence"] = files | {"terms": {"G": {"risk": {"rs0001": "T"}, "frequency": 0.3}}}
    evidence = synthesise(typed(EvidenceSettings, checked(config)["evidence"]), read, 1).for_layer
    (term,) = tables_of(config, evidence=evidence)["terms"].itertuples()
    assert [term.lower, term.upper] == evidence["draws"]["mu"].quantile([0.25, 0.75]).tolist()
    assert term.median == evidence["pooled"]["mu"].item()
