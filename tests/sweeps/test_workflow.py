"""The sweeps through the real command."""

import copy
import html

import numpy as np
import pandas as pd
import pytest

from netgain.analyses.sweeps.axes import AXES
from support import Study, demo_config

GRID = {"n_loci": [1, 5, 10, 20], "odds_ratio": [1.5, 2, 3], "raf": 0.3}
CONFIG = demo_config("cohort", "baseline") | {
    "figures": {"dpi": 60},
    "sweeps": {
        "thresholds": [0.05, 0.2],
        "replicates": 8,
        "scenarios": {
            "ceiling": GRID | {"equation": ["baseline", "published"]},
            "realised": GRID | {"sigma": 0.2, "variants": {"=1+1 <b>$x$": {}, "007": {"tag_r": 0.8}}},
        },
        "polygenic": {"or_per_sd": [2, 5], "curves_at": 5},
    },
}
CONFIG["baseline"]["bootstrap"] = 0


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("sweeps")).configure(CONFIG)
    study.run()
    return study


def page(study):
    return html.unescape((study.folder / "results" / "report.html").read_text())


def test_the_mcid_and_the_clinical_net_benefit_are_those_of_the_decision_curves(finished):
    cells = finished.table("sweeps/ceiling/cells").rename(columns={"equation": "scenario"})
    both = cells.merge(finished.table("dca/summary"), on=["scenario", "threshold"], suffixes=("", "_dca"))
    assert len(both) == 48
    np.testing.assert_allclose(both[["mcid", "baseline_nb"]], both[["mcid_dca", "net_benefit"]], rtol=1e-9)


def test_frontier_and_summary_follow_from_the_cells(finished):
    cells = finished.table("sweeps/realised/cells", text=["variant"])
    keys = ["variant", "odds_ratio", "threshold"]
    frontier = finished.table("sweeps/realised/frontier", text=["variant"])
    found = frontier.query("kind == 'min_loci' and criterion == 'median'").set_index(keys)
    assert found["value"].dropna().to_dict() == cells[cells["reaches_mcid"]].groupby(keys)["n_loci"].min().to_dict()
    assert found["n_loci"].isna().all()
    assert list(cells)[: len(AXES) + 2] == ["variant", *AXES, "threshold"]
    summary = finished.table("sweeps/summary", text=["variant"]).query("scenario == 'realised'")
    shares = cells.groupby(["variant", "threshold"], sort=False)["reaches_mcid"].mean()
    np.testing.assert_allclose(summary["share_reaching_mcid"], shares)
    assert list(summary["variant"].unique()) == ["=1+1 <b>$x$", "007"]


def test_the_report_opens_with_what_it_would_take(finished):
    frontier = finished.table("sweeps/ceiling/frontier")
    fewest = frontier.query("kind == 'min_loci' and threshold == 0.05 and equation == 'baseline'").dropna(
        subset="value"
    )
    needed = finished.table("sweeps/polygenic_needed")["or_per_sd_needed"].iloc[0]
    opening = page(finished).split("<nav>")[0]
    assert f"{fewest['value'].iloc[0]:g} loci of odds ratio {fewest['odds_ratio'].iloc[0]:g} per allele" in opening
    assert f"an odds ratio of {needed:.2f} per SD" in opening
    assert "with 238 subjects" in opening
    assert "<b>$x$" not in (finished.folder / "results" / "report.html").read_text()


def test_editing_one_scenario_reruns_only_that_one(finished):
    edited = copy.deepcopy(CONFIG)
    edited["sweeps"]["scenarios"]["realised"]["sigma"] = 0.3
    run = finished.configure(edited).run("--dry-run")
    finished.configure(CONFIG)
    assert run.jobs == ["manifest", "report", "sweeps_figures", "sweeps_scenario", "sweeps_summary"]
    assert "name=realised" in run.output
    assert "name=ceiling" not in run.output


def test_only_the_ensembles_scenario_waits_for_the_copula(study):
    study.configure(demo_config("cohort", "baseline", "copula", "sweeps"))
    targets = [f"results/sweeps/{name}/cells.csv" for name in ("ceiling_published", "ceiling_ensemble")]
    jobs = study.run("--dry-run", *targets).output.split("rule sweeps_scenario:")[1:]
    waits = {"name=ceiling_ensemble" in job: "work/copula/ensemble.pkl" in job.split("output:")[0] for job in jobs}
    assert waits == {True: True, False: False}


def test_an_impossible_scenario_stops_before_any_job(study):
    broken = copy.deepcopy(CONFIG)
    broken["sweeps"]["scenarios"]["ceiling"]["population"] = "copula_ensemble"
    run = study.configure(broken).run(fails=True)
    assert [line.split()[0] for line in run.errors] == ["sweeps.scenarios.ceiling.population"]
    assert not run.jobs


def test_a_continuous_model_with_a_threshold_that_no_one_reaches(study):
    rng = np.random.default_rng(1)
    age = rng.uniform(20, 90, 3000)
    events = rng.random(3000) < 1 / (1 + np.exp(5 - age / 20))
    pd.DataFrame({"age": age, "y": events.astype(int)}).to_csv(study.folder / "ward.csv", index=False)
    config = {
        "cohort": {"data": "ward.csv", "outcome": "y", "predictors": ["age"]},
        "baseline": {"formula": "rcs(age, 4)", "bootstrap": 0},
        "dca": None,
        "figures": {"dpi": 60},
        "sweeps": {"thresholds": [0.99, 0.1], "scenarios": {"weak": {"n_loci": 1, "odds_ratio": 1.1, "raf": 0.3}}},
    }
    run = study.configure(config).run()
    assert "sweeps.scenarios.weak: no clinical risk reaches 0.99" in run.output
    assert list(study.table("sweeps/weak/cells")["reaches_mcid"].isna()) == [True, False]
    assert study.table("sweeps/polygenic_gain").empty
    assert "At a threshold of 10% the gain that matters" in page(study)
    assert "None of the genetic scores tried would add enough" in page(study)
    assert "flags no one at 99%" in page(study)
