"""The demo against the PROSE study's figures, and against a separate exact implementation."""

import json

import numpy as np
import pandas as pd
import pytest

from support import REFERENCE

FOLDER = REFERENCE / "evidence"
CHECKS = json.loads((FOLDER / "published_checks.json").read_text())
ANALYSIS = ["term", "scenario"]


def compare(ours, theirs, keys, tolerance=1e-6, **tolerances):
    theirs = (pd.read_csv(FOLDER / theirs) if isinstance(theirs, str) else pd.DataFrame(theirs)).set_index(keys)
    ours = ours.set_index(keys).loc[theirs.index]
    for name, expected in theirs.items():
        if expected.dtype == float:
            limit = tolerances.get(name, tolerance)
            np.testing.assert_allclose(ours[name], expected, rtol=0, atol=limit, err_msg=name)
        else:
            assert list(ours[name]) == list(expected.fillna("") if expected.dtype == "str" else expected), name


def test_exact_rows_studies_and_pooled_effects(demo):
    compare(demo["row_effects"], "exact_row_effects.csv", ["term", "row_id"])
    compare(demo["study_effects"], "exact_study_effects.csv", [*ANALYSIS, "study_id"])
    compare(demo["pooled"], "exact_pooled.csv", ANALYSIS, tau_lower=2e-4, tau=2e-4, tau_upper=2e-4)
    assert [len(demo[name]) for name in ("row_effects", "study_effects", "pooled")] == [127, 146, 51]


def test_published_rows_and_studies(demo):
    rows = pd.read_csv(FOLDER / "published_row_effects.csv")
    compare(demo["row_effects"], rows.drop(columns=["y", "se"]), ["term", "row_id"])
    compare(demo["row_effects"], rows.dropna(subset="y"), ["term", "row_id"])
    studies = pd.read_csv(FOLDER / "published_study_effects.csv")
    held = studies["term"] == "CLEC7A_AG"
    compare(demo["study_effects"], studies[~held], [*ANALYSIS, "study_id"])
    # PROSE holds CLEC7A at the median of its draws, 0.008 from the exact one.
    compare(demo["study_effects"], studies[held], [*ANALYSIS, "study_id"], 0.002)
    compare(demo["differences"], [CHECKS["difference"]], ANALYSIS, 0.002, z=0.01, p=1e-5)


def test_published_pooled_effects_within_their_sampling_error(demo):
    limits = {"mu": 0.025, "mu_lower": 0.05, "mu_upper": 0.05, "pred_lower": 0.09, "pred_upper": 0.09}
    published = pd.read_csv(FOLDER / "published_pooled.csv")
    whole = published.notna().all(axis=1)
    for part in (published[whole], published[~whole].dropna(axis=1)):
        compare(demo["pooled"], part, ANALYSIS, 0.04, p_below_zero=0.015, **limits)


def test_headline_odds_ratios_and_class_frequencies(demo):
    primary = demo["pooled"].query("scenario == 'primary'")
    assert list(primary["or"][:5].round(3)) == [1.355, 0.837, 1.869, 1.448, 1.797]
    assert list(primary["term"][primary["fallback"]]) == ["IL10", "IFNG"]
    expected = [0.482, 0.0771, 0.3492, 0.060774, 0.1251, 0.4866, 0.3379 / 1.0003]
    assert list(demo["terms"]["frequency"]) == pytest.approx(expected, abs=1e-6)
    assert list(demo["terms"]["haplotypes"]) == ["A-C-A;A-A-A;A-A-G", "C-G", "A-G", "G-T", "G-A;G-G", "C", "G"]


def test_haplotypes_and_linkage(demo):
    european = {name: demo[name].query("population == 'european'") for name in ("haplotypes", "ld")}
    compare(european["haplotypes"], "published_haplotypes.csv", ["block", "haplotype"])
    compare(european["ld"], "published_ld.csv", ["snp_a", "snp_b"])
    assert demo["ld"].query("population == 'japanese'")["r2"].isna().tolist() == [True]
    unscaled = demo["haplotypes"].query("population == 'dai'")
    assert list(unscaled["frequency"]) == pytest.approx([1 / 186, 143 / 186, 42 / 186])
    assert list(unscaled["term"]) == ["CLEC7A", "CLEC7A_AG", ""]


def test_source_checks(demo):
    checks = demo["direction_checks"]
    compare(checks, CHECKS["direction"], ["check_id"])
    assert checks.loc[~checks["agrees"], ["check_id", "printed_or", "crude_or"]].round(3).values.tolist() == [
        ["kalkanci_2020_04", 3.635, 0.413]
    ]
    compare(demo["hwe_checks"], CHECKS["hwe"], ["row_id"])
    ratios = [{"study_id": study, "log10_lr": ratio} for study, ratio in CHECKS["strand_log10_lr"].items()]
    compare(demo["strand_checks"], ratios, ["study_id"], 0.005)
    shares = demo["linkage"].query("allele == 'A' and haplotype != 'C-G'")["share"]
    assert list(shares.round(3)) == [0.363, 0.130, 0.907, 0.389]


def test_the_crude_odds_ratio_of_a_row_follows_its_contrast(demo):
    crude = demo["direction_checks"].set_index("check_id")["crude_or"]
    assert crude["sainz_2012_04"] == pytest.approx(13 * 115 / (10 * 44))
    assert crude["sainz_2012_05"] == pytest.approx(47 * 164 / (86 * 67))
    assert crude["de_boer_2014_03"] == pytest.approx(7 * 44 / (10 * 35))
    assert crude["de_boer_2014_04"] == pytest.approx(9 * 45 / (14 * 32))


def test_the_audit_lists_every_change_and_omission(demo):
    listed = demo["audit"].groupby("action")["id"].agg(list)
    assert len(listed["corrected"]) == 22
    assert listed["needs_decision"] == ["de_boer_2011_03", "de_boer_2011"]
    assert listed["duplicate"] == ["de_boer_2014_01", "de_boer_2014_02"]
    assert listed["no_snp"] == ["cunha_2014_01", "cunha_2014_02"]
    assert listed["direction_unchecked"] == ["lupianez_2015"]
    assert len(listed) == 5
    rows = demo["row_effects"]
    assert rows["row_id"].nunique() == 102 - 2 - 2
    assert rows.loc[rows["corrected"], "row_id"].nunique() == 12


def test_the_corrections_turn_fischer_2016_round(demo, demo_copy):
    def effects(tables):
        return tables["row_effects"].set_index(["term", "row_id"])["beta"]

    before, after = effects(demo_copy.run(corrections=None)), effects(demo)
    assert after["CLEC7A_AG", "fischer_2016_03"] > 0 > before["CLEC7A_AG", "fischer_2016_03"]
    assert after["CLEC7A", "fischer_2016_02"] < 0 < before["CLEC7A", "fischer_2016_02"]


def test_every_study_of_the_palindromic_snp_has_a_strand_grade(demo):
    studies = set(demo["row_effects"].query("rsid == 'rs7309123'")["study_id"])
    assert studies == set(demo["strand_checks"]["study_id"])


def test_selected_rows_are_those_of_the_study_effects(demo):
    selection = demo["selection"]
    used = demo["study_effects"].assign(row_id=lambda frame: frame["row_ids"].str.split(";")).explode("row_id")
    keys = [*ANALYSIS, "row_id"]
    assert sorted(selection.loc[selection["selected"], keys].values.tolist()) == sorted(used[keys].values.tolist())
    assert (selection["selected"] == (selection["reason"] == "")).all()
