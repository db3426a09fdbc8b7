"""The tutorial's very commands run, and give the ending and the figures that it quotes."""

import re

import pandas as pd
import pytest
import yaml

from browser import raw_names
from manual import TUTORIAL, blocks, commands, typed
from support import ROOT, Study, checked


def words(text):
    return " ".join(text.split())


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """What the commands print, and the study's folder."""
    checkout = Study(tmp_path_factory.mktemp("tutorial") / "checkout").folder
    return typed(commands(TUTORIAL), checkout), checkout.parent / "tutorial"


@pytest.mark.parametrize("page", [TUTORIAL, ROOT / "README.md"], ids=lambda page: page.name)
def test_the_ending_shown_is_the_real_one(run, page):
    printed, _ = run
    ending = printed.split("] report\n\n")[1]
    shown = ".*".join(map(re.escape, words(blocks(page, "text")[0]).split("[...]")))
    assert re.fullmatch(shown, words(ending)), f"{page.name} should show:\n{ending}"


def test_the_readme_starts_with_the_same_commands():
    assert "\n".join(commands(TUTORIAL)) in "\n".join(commands(ROOT / "README.md"))


def test_the_rows_shown_are_the_exports():
    assert (ROOT / "data/validation/gaps.csv").read_text().startswith(blocks(TUTORIAL, "csv")[0])


def test_the_figures_quoted_are_those_of_the_run(run):
    _, folder = run

    def row(name, query="index == 0"):
        return pd.read_csv(folder / f"work/exact/{name}.csv").query(query).iloc[0]

    def performance(model, measure):
        return row("models/marker/performance", f"model == '{model}' and measure == '{measure}'")["corrected"]

    def per_1000(share):
        return f"{1000 * share:.0f}"

    events = row("cohort/flow", "step == 'events'")["count"]
    gaps = row("models/marker/missing", "column == 'marker'")
    curve = row("dca/summary", "scenario == 'observed'")
    useful = row("dca/verdict")
    added = row("models/marker/added_value")
    recorded = row("models/marker/added_value", "subgroup == 'complete' and level == 'yes'")
    dropped = row("models/marker/complete_cases_added_value")
    quoted = [
        f"{events} of the 800 patients died",
        f"missing for {gaps.missing} patients, of whom {gaps.event_rate_missing:.0%} died",
        f"against {gaps.event_rate_observed:.0%} of the others",
        f"| Treat everyone | {events * 1.25:.0f} | {(800 - events) * 1.25:.0f} | {per_1000(curve.treat_all)} |",
        f"flags | {curve.tp_per_1000:.0f} | {curve.fp_per_1000:.0f} | {per_1000(curve.apparent)} |",
        f"which leaves {per_1000(useful.net_benefit)}.",
        f"It gains {per_1000(useful.gain)} per 1,000",
        f"AUC rises from {performance('clinical', 'auc'):.2f} to {performance('with_marker', 'auc'):.2f}",
        f"gain is {per_1000(added.corrected)} per 1,000, or one more case for every {added.tests_per_case:.0f} tests",
        f"ends at {per_1000(added.upper)}, and the line is at {per_1000(added.mcid)}.",
        f"| {per_1000(added.corrected)} | All rows | All rows |",
        f"| {per_1000(recorded.corrected)} | All rows | The complete rows |",
        f"| {per_1000(dropped.corrected)} | The complete rows | The complete rows |",
        f"expected deaths is {performance('with_marker', 'oe_ratio'):.2f}",
        f"calibration slope {performance('with_marker', 'calibration_slope'):.2f}",
    ]
    assert not [phrase for phrase in quoted if phrase not in words(TUTORIAL.read_text())]
    assert (useful.verdict, useful.default, added.verdict) == ("useful", "treat_all", "too_small")
    assert row("models/marker/comparisons").p < 0.0001


def test_the_edit_is_valid_and_would_leave_the_question_open(run):
    _, folder = run
    config = yaml.safe_load((folder / "config/config.yaml").read_text()) | yaml.safe_load(blocks(TUTORIAL, "text")[1])
    added = pd.read_csv(folder / "work/exact/models/marker/added_value.csv").iloc[0]
    assert added.lower < 1 / checked(config)["dca"]["tests_per_case"] < added.upper


def test_the_report_has_the_parts_that_the_reader_is_sent_to(run):
    _, folder = run
    report = (folder / "work/exact/report.html").read_text()
    parts = ["Cohort", "More figures, tables and files", "What is missing", "Decision curves", "Cautions"]
    assert not [part for part in parts if part not in report]
    assert not raw_names(report)
    assert (folder / "results/tables.xlsx").is_file()
