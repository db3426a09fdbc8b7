"""Whole analyses against R, and against two published worked examples."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from analyses import Run
from netgain.analyses.baseline.settings import BaselineSettings
from netgain.analyses.baseline.study import fit_baseline
from netgain.analyses.baseline.tables import coefficients_table, performance_tables
from netgain.analyses.cohort.settings_typed import CohortSettings
from netgain.analyses.cohort.study import prepare_cohort
from netgain.analyses.dca.curves import Curves
from netgain.analyses.dca.scenarios import resample_decisions
from netgain.analyses.survival.tables import follow_up_tables
from netgain.core.typed import typed
from netgain.evaluation import censored, resamples
from netgain.evaluation.evaluate import evaluate
from netgain.evaluation.measures import PERFORMANCE
from netgain.evaluation.scores import Scores
from netgain.evaluation.scoring import Role
from support import REFERENCE, ROOT, checked, read, unshipped

SHIPPED = REFERENCE / "survival"
DATA = ROOT / "data/survival"
MARKS = [0.1, 0.2, 0.3, 0.4, 0.5, 0.7, 0.85]
TERMS = "rcs(age, 3) + stage + treated"
BREAST = "size + rcs(nodes, c(0, 1, 9)) + grade3"
SURVIVAL = {
    "relapse": {"time": "days", "horizon": 720, "event": "relapse", "competing": ["died"]},
    "composite": {"time": {"from": "admitted", "to": "last_seen"}, "horizon": 720, "event": ["relapse", "died"]},
}
KEYS = ["sample", "base", "model", "cause", "term", "subgroup", "level", "measure", "strategy", "policy"]
KEYS += ["threshold", "point", "scenario", "metric"]
TOLERANCES = {"performance": 1e-5, "calibration": 1e-4, "calibration_curve": 1e-4, "proportional_hazards": 1e-4}
TABLES = ["fit", "coefficients", "comparisons", "follow_up", "proportional_hazards", "risks", "performance"]
TABLES += ["added_value", "decision", "calibration", "calibration_curve"]


def settings_of(case):
    def with_marks(marks):
        return {"decision": {"mark": marks, "grid": marks, "bootstrap": 0}, "bootstrap": 2}

    if case in SURVIVAL:
        return with_marks(MARKS) | {
            "data": str(DATA / "relapse_sim.csv"),
            "validate_on": {"external": str(DATA / "relapse_sim_external.csv")},
            "survival": SURVIVAL[case],
            "formulas": {"base": f"status ~ {TERMS}", "with_marker": f"status ~ {TERMS} + log(marker)"},
        }
    if case == "recurrence":
        return with_marks([0.05, 0.1, 0.2, 0.3, 0.4]) | {
            "data": str(unshipped("data/survival/recurrence_development.csv")),
            "validate_on": {"validation": str(unshipped("data/survival/recurrence_validation.csv"))},
            "survival": {"time": "years", "horizon": 5, "event": 1, "competing": [2]},
            "formulas": {"full": "status ~ age + size + node_positive + receptor_negative"},
        }
    base = f"Surv(days, status) ~ {BREAST}"
    return with_marks([0.1, 0.23, 0.3, 0.4, 0.5, 0.7, 0.9]) | {
        "data": str(unshipped("data/survival/rotterdam.csv")),
        "validate_on": {"gbsg": str(unshipped("data/survival/gbsg.csv"))},
        "survival": {"horizon": 1826.25, "fit_to": "end" if case == "breast_to_end" else "horizon"},
        "levels": {"size": ["<=20", "20-50", ">50"]},
        "formulas": {"base": base, "with_pgr": f"{base} + rcs(pgr, c(0, 41, 486))"},
    }


@cache
def run_of(case):
    return Run(settings_of(case))


@cache
def table_of(case, name):
    run = run_of(case)
    if name in ("follow_up", "proportional_hazards"):
        return follow_up_tables(run.analysis.samples, run.models, {}, 0.95)[name]
    table = run[name]
    if name.startswith("calibration"):
        return table.assign(point=table.groupby([key for key in ("sample", "model") if key in table]).cumcount() + 1)
    return table


def assert_matches(found, expected, tolerance):
    keys = ["row"] if "row" in expected else [key for key in KEYS if key in expected]
    joined = expected.merge(found, on=keys, how="left", suffixes=("_expected", ""), validate="1:1", indicator=True)
    assert (joined["_merge"] == "both").all()
    for column in expected.columns.difference(keys):
        own, wanted = (joined[name].to_numpy(dtype=float) for name in (column, f"{column}_expected"))
        allowed = np.where(joined.get("measure", "") == "ici", 1e-4, tolerance) * np.fmax(1, np.abs(wanted))
        allowed = 1e-3 * wanted if column == "p" else allowed
        wrong = ~((np.abs(own - wanted) <= allowed) | (np.isnan(own) & np.isnan(wanted)))
        assert not wrong.any(), joined.loc[wrong, [*keys, column, f"{column}_expected"]]


@pytest.mark.parametrize("case", ["relapse", "composite", "breast", "breast_to_end", "recurrence"])
def test_every_table_is_that_of_r(case):
    folder = SHIPPED / case if case in SURVIVAL else unshipped(f"reference/survival/{case}")
    names = [name for name in TABLES if (folder / f"{name}.csv").exists()]
    assert len(names) >= 4
    for name in names:
        assert_matches(table_of(case, name), pd.read_csv(folder / f"{name}.csv"), TOLERANCES.get(name, 1e-6))


def scored(model, cells, drawn):
    return Scores(evaluate(cells, {"m": model}, drawn, [*PERFORMANCE, *censored.measures_of(cells.outcome)]))


@pytest.mark.parametrize("case", SURVIVAL)
def test_optimism_is_that_of_r_on_the_same_resamples_and_near_its_long_run_on_others(case):
    model = run_of(case).models["with_marker"]
    cells = model.sample.cells
    same = scored(model, cells, resamples.given(cells, pd.read_csv(SHIPPED / "resample_counts.csv").to_numpy().T))
    for row in pd.read_csv(SHIPPED / case / "optimism_fixed.csv").replace({"r2": "cox_r2"}).itertuples():
        means = [same.draws("m", role, row.measure).mean() for role in (Role.TRAINING, Role.TEST)]
        assert_allclose([*same.value("m", row.measure), *means], [row.apparent, row.training, row.test], atol=1e-4)
    others = scored(model, cells, resamples.bootstrap(cells, 200, np.random.default_rng(1)))
    for row in pd.read_csv(SHIPPED / case / "optimism_long_run.csv").replace({"r2": "cox_r2"}).itertuples():
        estimate = others.estimate("m", row.measure)
        assert estimate.optimism[0] == pytest.approx(row.optimism, abs=4 * row.resample_sd * np.sqrt(1 / 200 + 1 / 380))
        # The SD of n draws has a relative error of 1 / sqrt(2n).
        assert estimate.se[0] == pytest.approx(row.resample_sd, rel=4 * np.sqrt(1 / 400 + 1 / 760))


@pytest.mark.parametrize("case", SURVIVAL)
def test_fixed_risks_get_the_errors_and_bands_of_resamples_that_estimate_the_weights_again(case):
    decision = {"mark": MARKS, "grid": MARKS, "bootstrap": 1000}
    formulas = {"with_marker": f"status ~ {TERMS} + log(marker)"}
    run = Run(settings_of(case) | {"formulas": formulas, "bootstrap": 200, "decision": decision})
    errors = pd.read_csv(SHIPPED / case / "fixed_risk_sd.csv").merge(run["performance"])
    assert len(errors) == 9
    assert_allclose(errors["upper"] - errors["lower"], 2 * 1.96 * errors["sd"], rtol=0.25)
    keys = ["sample", "policy", "strategy", "threshold"]
    bands = pd.read_csv(SHIPPED / case / "decision_bands.csv").merge(run["decision"], on=keys, suffixes=("_r", ""))
    allowed = np.maximum(0.2 * (bands["upper_r"] - bands["lower_r"]), 0.002)
    assert len(bands) == len(MARKS)
    assert all((abs(bands[end] - bands[f"{end}_r"]) <= allowed).all() for end in ("lower", "upper"))
    validation = run["validation"].set_index("index")["corrected"]
    corrected = run["performance"].query("sample == 'development'").set_index("measure")["corrected"]
    assert list(validation.index) == ["dxy", "r2", "slope", "brier"]
    assert_allclose(validation[["dxy", "slope"]], [2 * corrected["harrell_c"] - 1, corrected["cox_slope"]])


@pytest.mark.parametrize("case", SURVIVAL)
def test_the_cohorts_model_and_its_decisions_are_those_of_r(case):
    cohort = {"data": str(DATA / "relapse_sim.csv"), "patient": "patient", "outcome": "status"}
    cohort |= {"predictors": ["age", "stage", "treated", "marker"], "survival": SURVIVAL[case]}
    config = checked({"cohort": cohort, "baseline": {"formula": f"{TERMS} + log(marker)", "bootstrap": 200}})
    included = prepare_cohort(typed(CohortSettings, config["cohort"]), read, bytes(32)).cohort
    baseline = fit_baseline(included, BaselineSettings(**config["baseline"]), read, seed=1)
    decisions = resample_decisions(included, baseline, MARKS, MARKS)
    found = {
        "baseline_coefficients": coefficients_table(baseline),
        "baseline_performance": performance_tables(baseline, MARKS, decisions.net_benefit)["performance"],
        "dca_summary": Curves(MARKS, MARKS, 0.2, None, 0.95).tables(decisions.curves)["curves"],
    }
    for name, table in found.items():
        assert_matches(table, pd.read_csv(SHIPPED / case / f"{name}.csv"), 1e-6)


def published_figure(case, row):
    """Ours for a row of a paper, such as `event se age` or `net_benefit_km at 0.23`."""
    words = row.measure.split()
    cause = words.pop(0) if words[0] in ("event", "competing") else "event"
    where = {"sample": row.sample, "model": row.model, "cause": cause}
    if words[0] in ("estimate", "se"):
        name, column, where["term"] = "coefficients", words[0], words[1]
    elif words[0] == "proportional":
        name, column, where["term"] = "proportional_hazards", "chi2", words[2]
        case = "breast_to_end" if case == "breast" else case
    elif words[0] == "net_benefit_km":
        name, column = "decision", words[0]
        where |= {"strategy": row.model, "threshold": float(words[2]), "policy": "opt_in"}
    elif words[0] in ("lr_chi2", "r2", "observed_risk"):
        name, column = "follow_up" if words[0] == "observed_risk" else "fit", words[0]
    else:
        name, column, where["measure"] = "performance", "estimate", words[0]
    table = table_of(case, name)
    return table.loc[
        np.all([table[key] == value for key, value in where.items() if key in table], axis=0), column
    ].item()


@pytest.mark.parametrize(("paper", "case"), [("mclernon_2023", "breast"), ("van_geloven_2022", "recurrence")])
def test_published_tables_are_reproduced(paper, case):
    """Where our method is the authors' too, our figure is within a unit of their last digit."""
    figures = pd.read_csv(SHIPPED / "published" / f"{paper}.csv", dtype={"printed": str}).dropna(subset="by_our_method")
    for row in figures.itertuples():
        found = published_figure(case, row)
        assert found == pytest.approx(row.by_our_method, rel=1e-5, abs=1e-4 if row.measure == "ici" else 1e-5), row
        if pd.isna(row.their_method):
            assert found == pytest.approx(float(row.printed), abs=1.2 * 10.0 ** -len(row.printed.split(".")[1])), row


def test_mclernons_corrected_figures_are_those_of_200_resamples_in_r():
    figures = pd.read_csv(SHIPPED / "published/mclernon_2023.csv").query("measure.str.startswith('corrected')")
    for name, rows in figures.groupby("model"):
        model = run_of("breast").models[name]
        scores = scored(
            model, model.sample.cells, resamples.bootstrap(model.sample.cells, 200, np.random.default_rng(1))
        )
        for row in rows.itertuples():
            estimate = scores.estimate("m", row.measure.split()[1])
            assert estimate.corrected[0] == pytest.approx(row.reproduced, abs=4 * estimate.se[0] * np.sqrt(2 / 200))
