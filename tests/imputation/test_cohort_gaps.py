"""A cohort with gaps, and every section that builds on it."""

import numpy as np
import pandas as pd
import pytest

from analyses import Run
from cohorts import configured, export, prepared, refitted
from netgain.analyses.baseline.tables import coefficients_table
from netgain.errors import InputError
from support import Study

FEW = {"impute": {"imputations": 5, "iterations": 3}}


def gappy(n=1500, seed=0):
    """`b` is lost more often after an event, and one ward never recorded `c`."""
    rng = np.random.default_rng(seed)
    frame = export(n, patients=n // 2, seed=seed)
    ward = np.array(["north", "south", "east", "west"])[frame.patient % 4]
    b = frame.b.mask(rng.random(n) < 0.15 + 0.4 * frame.event * frame.a)
    crp = np.exp(frame.event + rng.normal(size=n)).round(2).mask(rng.random(n) < 0.2)
    return frame.assign(ward=ward, b=b, c=frame.c.mask(ward == "east"), crp=crp + 0.01)


def test_incomplete_admissions_stay_and_each_counts_once_among_the_profiles(tmp_path):
    frame = gappy()
    found = prepared(configured(frame, tmp_path, cohort=FEW | {"keep": {"ward": "value"}}))
    cohort = found.cohort
    assert cohort.flow["admissions"] == 1500
    assert cohort.flow["imputed"] == frame[["b", "c"]].isna().any(axis=1).sum()
    assert cohort.profiles.notna().all(axis=None)
    assert cohort.per_profile().sum() == pytest.approx(1500)
    assert cohort.per_profile(cohort.outcome) @ cohort.profiles.a == pytest.approx((frame.a * frame.event).sum())
    assert cohort.per_profile() @ cohort.profiles.c == pytest.approx(750, abs=60)
    assert found.tables["profiles"].admissions.sum() == pytest.approx(1500)
    assert found.tables["never_recorded"][["column", "by", "level"]].to_numpy().tolist() == [["c", "ward", "east"]]


def test_imputing_recovers_a_coefficient_that_complete_rows_get_wrong(tmp_path):
    frame = gappy(12_000)
    _, baseline, imputed = refitted(configured(frame, tmp_path), resamples=40)
    _, _, dropped = refitted(configured(frame, tmp_path, cohort={"incomplete": "drop"}))
    table = coefficients_table(baseline).set_index("term")
    assert (np.abs(imputed["refit"].coefficients - [-2, 1, 0.5, -0.7]) < 3 * table.se_robust).all()
    assert dropped["refit"].coefficients["a"] < 0.6
    assert table.fmi["c"] > 2 * table.fmi["a"]
    # The resamples are imputed anew, so their spread holds the uncertainty of the gaps too.
    drawn = np.concatenate([batch.coefficients for batch in baseline.refits])
    error_of_an_sd = (2 * (len(drawn) - 1)) ** -0.5
    assert drawn.std(axis=0, ddof=1) == pytest.approx(table.se_robust.to_numpy(), rel=3 * error_of_an_sd)


def test_the_cohort_ignores_the_order_of_rows_and_the_key(tmp_path):
    frame = gappy(400)
    settings = FEW | {"keep": {"ward": "code"}, "impute": FEW["impute"] | {"auxiliary": ["ward"], "per_patient": ["a"]}}
    frame["a"] = frame.a.mask(frame.age > 70)
    first = prepared(configured(frame, tmp_path, cohort=settings)).tables
    second = prepared(configured(frame[::-1], tmp_path, cohort=settings), key=bytes(32)).tables
    for table in ("profiles", "imputation"):
        pd.testing.assert_frame_equal(first[table], second[table])


@pytest.mark.filterwarnings("ignore:cohort.expect")
def test_counts_that_were_expected_of_complete_rows_still_confirm_the_file(tmp_path):
    frame = gappy(400)
    complete = len(frame.dropna(subset=["b", "c"]))
    assert prepared(configured(frame, tmp_path, cohort=FEW | {"expect": {"admissions": complete}})).cohort.imputed
    with pytest.raises(InputError, match="the data give 400"):
        prepared(configured(frame, tmp_path, cohort=FEW | {"expect": {"admissions": complete + 1}}))


def test_an_analysis_on_the_cohort_inherits_its_settings(tmp_path):
    frame = gappy(400)
    for cohort, own, rows in [
        (FEW, {}, 400),
        (FEW, {"incomplete": "drop"}, len(frame.dropna())),
        ({"incomplete": "drop"}, {}, len(frame.dropna())),
    ]:
        run = Run({"add": "log(crp)", **own}, **configured(frame, tmp_path, cohort=cohort))
        assert run["fit"].n.tolist() == [rows, rows]
        assert run["imputation_summary"].imputations.tolist() == [5] * (rows == 400)


def test_a_study_that_says_nothing_of_gaps_runs_every_section_on_the_imputed_cohort(tmp_path):
    frame = gappy(1200)
    twins = frame[frame.event == 1].head(20).assign(event=0)
    sections = {
        "figures": {"dpi": 50},
        "baseline": {"bootstrap": 30},
        "models": {"crp": {"add": "log(crp)", "bootstrap": 30, "decision": {"bootstrap": 50}}},
        "layer": {
            "n_draws": 200,
            "terms": {"antigen": {"prevalence": 0.15}},
            "panels": {"one": ["antigen"]},
            "effects": {"pilot": {"fixed": {"antigen": {"mu": 1.1, "se": 0.35}}}},
            "populations": {"cohort": {}, "some": {"subgroup": {"flag": "b"}}},
            "scenarios": {"primary": {"population": ["cohort", "some"]}},
        },
        "sweeps": {"scenarios": {"planned": {"n_loci": [1, 5], "odds_ratio": [2], "raf": 0.3}}},
        "meta": {"wards": {"from_cohort": {"by": "ward"}, "threshold": 0.1}},
    }
    study = Study(tmp_path).configure(configured(pd.concat([frame, twins]), tmp_path, **sections))
    study.run()
    assert study.table("cohort/flow").set_index("step")["count"]["admissions"] == 1200
    assert len(study.table("meta/wards/studies").dropna(how="all")) >= 4
    report = (tmp_path / "results" / "report.html").read_text()
    assert report.count("An analysis of the complete") >= 2
    assert "never recorded where" in report
    assert (tmp_path / "results" / "cohort" / "imputation.png").exists()


def test_the_risks_of_an_analysis_on_the_cohort_name_their_rows_in_the_export(tmp_path):
    frame = gappy(300)
    frame.loc[[0, 7], "event"] = np.nan
    run = Run({"add": "age"}, **configured(frame, tmp_path, cohort={"incomplete": "drop"}))
    risks = run["risks"]
    used = frame.dropna(subset=["event", "b", "c"])
    assert risks["row"].tolist() == (used.index + 1).tolist()
    assert risks["sheet_row"].tolist() == (used.index + 2).tolist()
    assert risks["with_marker"].to_numpy() == pytest.approx(run.models["with_marker"].predict(used))
