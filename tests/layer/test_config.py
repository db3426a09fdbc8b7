"""Impossible and oversized scenarios are refused from the config alone, by name and key."""

import copy

import pytest

from netgain.analyses.layer.plan import inputs_needed, variants
from netgain.analyses.layer.settings_plans import plan_scenarios, typed_plans
from netgain.errors import InputError
from support import ROOT, checked, demo_config

TABLE = str(ROOT / "data" / "profile_admissions.csv")  # any file will do: none is opened
COHORT = {"data": "synthetic", "outcome": "y", "predictors": ["ill"]}
LAYER = {"terms": {"snp": {"frequency": 0.3}}, "effects": {"guess": {"fixed": {"snp": {"mu": 0.4, "se": 0.1}}}}}


def many(count, **term):
    return {"terms": {f"t{index}": {"effect": 0.1, **term} for index in range(count)}, "effects": {}}


def scenario(**keys):
    return {"scenarios": {"mine": keys}}


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (
            scenario(panel="al"),
            "layer.scenarios.mine.panel names 'al', which is not in layer.panels. Did you mean 'all'?",
        ),
        (scenario(modifier="x"), "layer.scenarios.mine.modifier names 'x'"),
        (scenario(scores=["x"]), "layer.scenarios.mine.scores names 'x'"),
        (scenario(scheme="stratum"), "layer.scenarios.mine.scheme[0]"),
        (scenario(scale={"snip": 2}), "layer.scenarios.mine.scale names 'snip'"),
        (scenario(tables="flows"), "layer.scenarios.mine.tables has flows, which needs a fixed truth"),
        (
            scenario(tables="interaction", truth="median"),
            "layer.scenarios.mine.tables has interaction, which needs a mod",
        ),
        (scenario(tables="studies") | {"populations": {"p": {"table": TABLE}}}, "Set layer.populations.p.admissions"),
        (scenario(tables="attribution") | many(9, frequency=0.2), "layer.scenarios.mine.tables has attribution, which"),
        (scenario() | many(10, frequency=0.2), "layer.scenarios.mine.panel has all, whose markers have 59,049"),
        (scenario() | many(4, normal=True), "layer.scenarios.mine.panel has all"),
        (scenario(n_draws=100_000, truth="mean") | many(9, frequency=0.2), "marker combinations to evaluate"),
        (scenario(n_draws=100_000, tables="curve") | {"curve": {"from": 0.01, "to": 0.9, "by": 0.001}}, "hold at once"),
        (scenario(scale=[step / 50 for step in range(1001)]), "layer.scenarios.mine has 2,002 combinations"),
        (scenario(n_draws=10**9), "layer.scenarios.mine.n_draws is 1000000000"),
        ({"terms": {"snp": {"frequency": 0.3, "prevalence": 0.3}}}, "layer.terms.snp needs one of"),
        ({"terms": {"snp": {"gene": "G", "haplotypes": "A"}}}, "layer.terms.snp.gene is 'G', which is no block"),
        ({"terms": {"snp": {"normal": True, "effect": "b"}, "b": {"normal": True, "effect": "snp"}}}, "in a circle"),
        ({"terms": LAYER["terms"] | {"new": {"normal": True}}}, "layer.effects.guess has no effect for the term 'new'"),
        ({"effects": {"e": {"fixed": {"SNP": 1}}}}, "layer.effects.e.fixed names 'SNP'"),
        ({"effects": {"e": {"evidence": "primary"}}}, "layer.effects.e.evidence needs the section `evidence`"),
        ({"effects": {"e": {}}}, "layer.effects.e needs one of evidence, draws and fixed"),
        ({"panels": {"p": ["snip"]}}, "layer.panels.p names 'snip'"),
        ({"populations": {"p": {"profiles": "ensemble"}}}, "needs the section `copula`"),
        ({"populations": {"p": {"model": "published"}}}, "baseline.published is not set"),
        ({"populations": {"p": {"subgroup": {"flag": "x"}}}}, "layer.populations.p.subgroup.flag names 'x'"),
        ({"populations": {"p": {"subgroup": {"cases": [1, 9]}}}}, "both cases and non_cases"),
        ({"populations": {"p": {"subgroup": {"cases": [9, 1], "non_cases": [1, 9]}}}}, "subgroup.cases is [9, 1]"),
        ({"populations": {"p": {"table": TABLE, "model": "refit"}}}, "layer.populations.p.table holds its own"),
        ({"modifiers": {"m": {"by": "ill", "ratio": 2, "inside": 1}}}, "layer.modifiers.m needs either ratio"),
        (scenario(modifier="m") | {"modifiers": {"m": {"by": "il", "ratio": 2}}}, "layer.modifiers.m.by names 'il'"),
        (
            scenario(modifier="m")
            | {"modifiers": {"m": {"by": "ill", "ratio": 2}}, "populations": {"p": {"subgroup": {"flag": "ill"}}}},
            "layer.scenarios.mine.population has p, in which everyone has ill",
        ),
        (
            scenario(scale=[1, {"snp": -30}]) | {"effects": {"e": {"fixed": {"snp": 2}}}},
            "layer.scenarios.mine.scale gives snp a log odds ratio of -60",
        ),
        ({"scores": {"ceiling": {}}}, "layer.scores.ceiling has the name of a built-in score"),
    ],
)
def test_refusals(change, message):
    config = {"cohort": COHORT, "layer": copy.deepcopy(LAYER | change)}
    with pytest.raises(InputError) as refusal:
        checked(config)
    assert message in str(refusal.value)


def test_a_cohort_is_needed_only_without_a_table():
    with pytest.raises(InputError, match=r"layer\.populations\.cohort needs the sections `cohort` and `baseline`"):
        checked({"layer": LAYER})
    (plan,) = typed_plans(checked({"layer": LAYER | {"populations": {"p": {"table": TABLE}}}})).values()
    assert not inputs_needed(plan)
    assert [variant.truth for variant in variants(plan)] == ["mean", "predictive"]


@pytest.fixture
def demo(monkeypatch):
    monkeypatch.chdir(ROOT)
    return demo_config("cohort", "baseline", "copula", "evidence", "layer")


def test_the_evidence_must_have_enough_draws(demo):
    demo["evidence"]["n_draws"] = 1500
    demo["evidence"]["scenarios"]["donor"]["draws"] = False
    with pytest.raises(InputError) as refusal:
        checked(demo)
    assert "layer.scenarios.primary.n_draws is 2,000, but evidence.n_draws is 1,500" in str(refusal.value)
    assert "layer.scenarios.donor needs draws of layer.effects.donor" in str(refusal.value)
    assert "scenarios.attribution" not in str(refusal.value)


@pytest.mark.parametrize(
    ("path", "value", "changed"),
    [
        (("scenarios", "donor", "n_draws"), 50, {"donor"}),
        (("modifiers", "ratio_4", "ratio"), 5, {"strata", "power"}),
        (("terms", "snp_2", "frequency"), 0.1, {"linkage"}),
        (("populations", "ensemble", "model"), "published", {"cohorts", "cohorts_detail"}),
        (("curve",), [0.1], {"primary"}),
        (("n_studies",), 10, {"sampling", "donor_sampling"}),
    ],
)
def test_an_edit_changes_only_the_plans_that_use_it(demo, path, value, changed):
    before, place = plan_scenarios(checked(copy.deepcopy(demo))), demo["layer"]
    for key in path[:-1]:
        place = place[key]
    place[path[-1]] = value
    assert {name for name, plan in plan_scenarios(checked(demo)).items() if plan != before[name]} == changed
