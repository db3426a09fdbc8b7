import math

import pytest

from netgain.analyses.evidence.mapping import genotype_source, is_other_ancestry, is_whole_cohort
from netgain.analyses.evidence.records import GENOTYPE_COUNTS, Association, Study
from netgain.errors import InputError

WORDS = {"donor_words": ["donor"], "recipient_words": ["recipient", "patient"]}


def reasons(tables):
    return list(tables["selection"]["reason"])


@pytest.mark.parametrize(
    ("ancestry", "other"),
    [
        ("Caucasian", False),
        ("", False),
        ("Caucasian (4% other, including Asian and African)", False),
        ("European; some Asian", False),
        ("Han chinese (South)", True),
        ("East-Asian", True),
    ],
)
def test_ancestry_is_judged_by_whole_words_of_the_leading_description(ancestry, other):
    assert is_other_ancestry(ancestry, ["Asian", "African", "Chinese"]) == other


@pytest.mark.parametrize(
    ("cell", "subgroup", "study", "source"),
    [
        ("recipient", "donor genotype", "donor", "recipient"),
        ("", "Patients' DONORS", "recipient", "donor"),
        ("", "patients tested", "donor", "recipient"),
        ("", "whole cohort", "donor", "donor"),
        ("", "whole cohort", "both", "unstated"),
        ("", "", "", "unstated"),
    ],
)
def test_the_genotype_source_comes_from_the_cell_the_subgroup_or_the_study(cell, subgroup, study, source):
    row = Association(genotype_source=cell, subgroup=subgroup)
    assert genotype_source(row, Study("a", genotype_source=study), **WORDS) == source


@pytest.mark.parametrize(
    ("cell", "subgroup", "whole"),
    [(None, "Whole\u00a0cohort, x", True), (None, "", False), (False, "whole cohort", False), (True, "phase 1", True)],
)
def test_the_whole_cohort_cell_overrides_the_wording(cell, subgroup, whole):
    assert is_whole_cohort(Association(whole_cohort=cell, subgroup=subgroup), ["whole cohort"]) == whole


def test_a_row_is_left_out_for_the_first_rule_that_it_breaks(review):
    lines = "".join(f"B,european,rs1;rs2;rs3,{name},{n}\n" for name, n in [("A-C-T", 30), ("G-G-C", 70)])
    review.write("haplotype_counts.csv", f"block,population,snps,haplotype,count\n{lines}")
    good = {"subgroup": "whole cohort", "genotype_source": "recipient", "measure": "OR"}
    palindromic = {"rsid": "rs2", "effect_allele": "C"}
    faults = {
        "unmapped": {"ci_lower": 3},
        "other_snp": {"rsid": "rs3", "effect_allele": "T"},
        "subgroup": {"subgroup": "children"},
        "genotype_source": {"genotype_source": ""},
        "hazard_ratio": {"measure": "RR"},
        "ancestry": {"study_id": "thai"},
        "strand_grade": palindromic,
        "excluded_study": {"study_id": "out"},
    }
    rows = [good]
    for fault in reversed(faults.values()):
        rows.insert(0, rows[0] | fault)
    studies = [{"study_id": name, "ancestry": name} for name in ("a", "thai", "out")]
    review.rows(*rows, good | palindromic, studies=studies)
    review.write("strand.csv", "study_id,rsid,grade\na,rs2,B\nthai,rs2,C\n")
    tables = review.run(
        strand="strand.csv",
        terms={"T": {"block": "B", "risk": {"rs1": "A"}, "snps": ["rs1", "rs2"]}},
        selection={"other_ancestries": False, "exclude_studies": "out"},
    )
    assert reasons(tables) == [*faults, "", "later_snp"]


def test_rows_are_ranked_by_measure_model_primary_and_order(review):
    counts = dict.fromkeys(GENOTYPE_COUNTS, 5) | {"kind": "counts_2x3", "model": "genotypic"}
    best_first = [
        counts,
        {"primary": "yes"},
        {},
        {"model": "carrier", "primary": "yes"},
        {"model": "dominant"},
        {"model": "recessive", "primary": "yes"},
        {"model": "other", "comparison": "AA+AG vs GG", "primary": "yes"},
        {"measure": "HR", "primary": "yes"},
    ]
    for best in range(len(best_first) - 1):
        rows = [{"kind": "estimate"} | row for row in [*reversed(best_first[best:]), best_first[best]]]
        expected = [*["outranked"] * (len(rows) - 2), "", "outranked"]
        assert reasons(review.rows(*rows).run(selection={"hazard_ratios": True})) == expected


def test_cohorts_combine_by_inverse_variance_unless_the_paper_combines_them(review):
    cohorts = [{"cohort": "First"}, {"cohort": "first"}, {"cohort": "second", "estimate": 4, "ci_upper": 16}]
    tables = review.rows(*cohorts).run()
    study, se = tables["study_effects"].iloc[0], math.log(2) / 1.959963984540054
    assert (study["row_ids"], study["n_cohorts"], tables["pooled"]["k"][0]) == ("r1;r3", 2, 1)
    expected = [1.2 * math.log(2), se / math.sqrt(1.25), math.log(2) ** 2 / (5 * se**2)]
    assert list(study[["beta", "se_beta", "q"]]) == pytest.approx(expected)
    together = review.rows(*cohorts, {"combined": "yes", "model": "recessive"}).run()
    assert reasons(together) == ["outranked"] * 3 + [""]


@pytest.mark.parametrize(("least", "k", "fallback"), [(0, 2, False), (2, 2, False), (3, 3, True), (9, 3, True)])
def test_hazard_ratios_are_admitted_only_for_want_of_odds_ratios(review, least, k, fallback):
    review.rows({}, {"study_id": "b"}, {"study_id": "c", "measure": "subdistribution_HR"})
    pooled = review.run(selection={"min_or_studies": least})["pooled"]
    assert (pooled["k"][0], pooled["fallback"][0]) == (k, fallback)


def test_unstated_genotypes_are_left_out_unless_asked_for(review):
    review.rows({}, studies=[{"study_id": "a", "genotype_source": "both"}])
    evidence = review.evidence()
    assert evidence.warnings == ["T has no study in the primary scenario (rows left out: 1 for genotype_source)."]
    assert evidence.tables["pooled"].loc[0, "mu_lower":].isna().all()
    assert evidence.tables["draws"].empty
    assert review.run(selection={"genotype": ["recipient", "unstated"]})["pooled"]["k"][0] == 1


def test_a_scenario_overrides_a_term_which_overrides_the_selection(review):
    review.rows(*({"study_id": name} for name in "abc"))
    terms = {"T": {"risk": {"rs1": "A"}}, "U": {"risk": {"rs1": "G"}, "exclude_studies": ["b"]}}
    scenarios = {"primary": {}, "own": {"exclude_studies": ["c"]}, "few": {"only_studies": ["a", "c"]}, "off": None}
    pooled = review.run(terms=terms, scenarios=scenarios, selection={"exclude_studies": ["a"]})["pooled"]
    assert list(pooled["studies"]) == ["b;c", "a;b", "c", "a;c", "a;b", "a;c"]


def test_edits_apply_in_order_and_to_their_own_scenario_only(review):
    review.rows({"endpoint": "death"}, {"study_id": "b", "endpoint": "relapse"})
    edits = [
        {"where": {"endpoint": "relapse", "estimate": "2", "cohort": None}, "estimate": 3},
        {"where": {"estimate": [2.0, 7]}, "whole_cohort": False},
    ]
    effects = review.run(scenarios={"edited": {"set": edits}, "primary": {}})["study_effects"]
    assert list(effects["study_id"]) == ["b", "a", "b"]
    assert list(effects["beta"]) == pytest.approx([math.log(3), math.log(2), math.log(2)])


def test_a_difference_needs_separate_studies_and_is_blank_without_any(review):
    review.rows({}, {"study_id": "b"})
    scenarios = {"primary": {}, "part": {"only_studies": "a"}, "donor": {"genotype": "donor"}}
    pair = {"term": "T", "minus": "primary"}
    with pytest.raises(InputError, match=r"differences\[0\]: part and primary both use a,"):
        review.run(scenarios=scenarios, differences=[pair | {"scenario": "part"}])
    blank = review.run(scenarios=scenarios, differences=[pair | {"scenario": "donor"}])["differences"]
    assert list(blank.loc[0, ["beta_minus", "p"]].isna()) == [False, True]
