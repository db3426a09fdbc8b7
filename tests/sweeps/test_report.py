"""Figures and the report's section, for shapes of config that the demo does not have."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from netgain.analyses.sweeps import figures
from netgain.analyses.sweeps.clinical import ClinicalRule
from netgain.analyses.sweeps.frontiers import SUMMARY_COLUMNS, frontiers, summary
from netgain.analyses.sweeps.options import PolygenicSettings, ScenarioSettings
from netgain.analyses.sweeps.polygenic import polygenic_tables
from netgain.analyses.sweeps.report import SETTINGS, section
from netgain.analyses.sweeps.scenario import run_scenario
from netgain.core.mcid import Mcid
from netgain.core.typed import typed
from netgain.report.parts import Results
from netgain.tables.writer import table_bytes
from support import checked
from sweeps.scenarios import COHORT, population, sweep

GRID = {"n_loci": [2, 10, 20], "odds_ratio": [1.5, 3], "raf": 0.3}


def reported(sweeps, **dca):
    """The section for this config, from tables written to the current folder."""
    config = checked({"cohort": COHORT, "dca": dca, "sweeps": {"thresholds": [0.05, 0.2], "replicates": 4} | sweeps})
    derived, people = config["derived"]["sweeps"], population("public", tuple(config["sweeps"]["thresholds"]))
    people = ClinicalRule.of(people.logit, people.share, people.thresholds, Mcid(**derived["mcid"]))
    grid = typed(PolygenicSettings, config["sweeps"] | {"mcid": derived["mcid"]}).polygenic
    tables = {f"polygenic_{name}": table for name, table in polygenic_tables(people, grid).items()}
    shares = []
    for name, settings in derived["scenarios"].items():
        cells = tables[f"{name}/cells"] = run_scenario(typed(ScenarioSettings, settings), lambda *_: [people])
        tables[f"{name}/frontier"] = frontiers(cells, settings.get("reliable_share"))
        shares.append(summary(cells).assign(scenario=name))
    tables["summary"] = pd.concat(shares) if shares else pd.DataFrame(columns=SUMMARY_COLUMNS)
    files = [f"{name}/{kind}.png" for kind in ("heat_map", "frontier") for name in derived[kind]] + ["polygenic.png"]
    for name, table in tables.items():
        path = Path("results/sweeps", f"{name}.csv")
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(table_bytes(table))
        files.append(f"{name}.csv")
    settings = config["sweeps"] | {
        "scenarios": list(derived["scenarios"]),
        "estimated": derived["estimated"],
        "mcid": derived["mcid"],
    }
    return section(
        Results("sweeps", None, [f"results/sweeps/{file}" for file in files], typed(SETTINGS, settings), False)
    )


@pytest.mark.parametrize(
    ("sweeps", "words"),
    [
        ({"scenarios": {}, "polygenic": {"or_per_sd": 2, "curves_at": []}}, "an odds ratio of 4.14 per SD"),
        ({"thresholds": 0.999, "scenarios": {"a": GRID}, "polygenic": {"or_per_sd": 2}}, "there is no MCID to reach"),
        ({"thresholds": 0.001, "scenarios": {}, "polygenic": {"or_per_sd": 2}}, "half of what a perfect test would"),
        ({"scenarios": {"a": GRID | {"tag_r": 0.9}}}, "in the median discovery study (tag r 0.9)"),
        ({"scenarios": {"a": GRID | {"pathway_share": 0.2}}}, "None of the genetic scores tried would add enough"),
        ({"scenarios": {"a": GRID | {"raf": [0.001, 0.002, 0.3]}}}, "At a risk-allele frequency of 30%"),
        ({"scenarios": {"a": GRID | {"sigma": [0, 0.1, 0.4]}}}, "with 952 subjects and"),
        (
            {"scenarios": {"a": GRID | {"variants": {"x": {"n_loci": 20}, "y": {"raf": 0.1}}}}},
            "20 loci of odds ratio 3",
        ),
    ],
)
def test_the_answer_fits_the_config(tmp_path, monkeypatch, sweeps, words):
    monkeypatch.chdir(tmp_path)
    found = reported(sweeps)
    assert words in found.verdict
    assert "–" not in found.verdict + found.methods
    assert 1 <= sum(exhibit.key for exhibit in found.exhibits) <= 4


def test_the_cautions_name_linkage_and_the_optimism_of_the_benchmark(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = reported({"scenarios": {"a": GRID | {"linkage_rho": 0.3}}, "polygenic": {"or_per_sd": 2, "curves_at": []}})
    assert "Linkage raises the gain" in " ".join(found.cautions)
    assert "benchmark is optimistic" in " ".join(found.cautions)


def test_a_standard_that_a_perfect_test_cannot_meet_is_said_to_be_one(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    found = reported({"scenarios": {"a": GRID}, "polygenic": {"or_per_sd": 2, "curves_at": []}}, tests_per_case=10)
    assert "is 100 per 1,000, by this study's own standard of one net case for every 10 tests" in found.verdict
    assert "Even a perfect test would fall short" in found.verdict
    assert "No polygenic score reaches it" in found.verdict


def test_the_contour_runs_between_the_cells_that_reach_the_mcid_and_those_that_do_not():
    cells = sweep({"n_loci": [20, 2], "odds_ratio": [1.2, 3], "raf": 0.3}).query("threshold == 0.05")
    contour = figures.heat_map(cells).axes[0].collections[1].get_segments()
    assert np.array(contour).tolist() == [[[0.5, 0.5], [1.5, 0.5]], [[0.5, 0.5], [0.5, 1.5]]]


def test_a_threshold_without_an_mcid_gets_no_panel():
    cells = sweep(GRID, [population("public", (0.999, 0.2))])
    for figure in (figures.heat_map(cells), figures.frontier(frontiers(cells, None))):
        assert [title for axes in figure.axes if (title := axes.get_title("left") or axes.get_title())] == [
            "Threshold 20%, frequency 30%"
        ]


def test_none_is_drawn_above_the_most_loci():
    axes = figures.frontier(frontiers(sweep(GRID), None)).axes[0]
    none, reached = axes.lines[0].get_ydata()
    assert (none > 21, reached) == (True, 10)
    assert axes.get_yticklabels()[-1].get_text() == "none"


@pytest.mark.parametrize(
    ("axes", "variants", "lines", "note"),
    [
        ({"pathway_share": {"from": 0.4, "to": 1, "by": 0.05}}, None, 10, "the first 10 values of pathway_share"),
        (
            {"pathway_share": [1, 0.8, 0.6, 0.4], "centre": ["pathway", "outcome"], "scheme": ["global", "profile"]},
            None,
            8,
            "global recentring",
        ),
        ({}, {f"v{n}": {"n_loci": n} for n in range(1, 13)}, 10, "the first 10 variants"),
    ],
)
def test_a_crowded_frontier_says_what_it_leaves_out(axes, variants, lines, note):
    figure = figures.frontier(frontiers(sweep(GRID | axes, variants=variants), None))
    assert len(figure.axes[0].lines) == lines
    assert figure.get_suptitle() == f"Shown for {note}"
