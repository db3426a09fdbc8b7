"""Figures, the report section, and the real command."""

import html
import pickle
from itertools import combinations

import matplotlib as mpl
import pandas as pd
import pytest
import yaml
from matplotlib.backends.backend_agg import FigureCanvasAgg

from netgain.analyses.evidence.check import check
from netgain.analyses.evidence.figures import forest_plot, prisma_flow
from netgain.analyses.evidence.options import EvidenceSettings
from netgain.analyses.evidence.report import SETTINGS, section
from netgain.analyses.evidence.synthesis import synthesise
from netgain.core.typed import typed
from netgain.figures.style import house_style
from netgain.report.parts import Results
from netgain.tables.writer import table_bytes
from support import ROOT, checked, demo_config, read


def texts_of(draw, *arguments, width_in=7):
    """A figure's texts, after checking that none is cut off or runs into another."""
    with mpl.rc_context(house_style(width_in)):
        figure = draw(*arguments)
        FigureCanvasAgg(figure).draw()
        texts = [text for text in figure.axes[0].texts if text.get_text()]
        boxes = [text.get_window_extent().padded(-1) for text in texts]
    assert all(figure.bbox.contains(*box.min) and figure.bbox.contains(*box.max) for box in boxes)
    assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))
    return texts


@pytest.mark.parametrize("width_in", [3.5, 10])
def test_the_flow_has_its_counts_and_a_rotated_label_for_each_phase(demo, width_in):
    texts = texts_of(prisma_flow, demo["prisma"], width_in=width_in)
    assert [text.get_text() for text in texts if text.get_rotation()] == ["Identification", "Screening", "Included"]
    words = " ".join(" ".join(text.get_text() for text in texts).split())
    assert all(f"{line.label} (n = {line.n:,})" in words for line in demo["prisma"].itertuples())


def test_long_labels_of_a_flow_wrap():
    lines = [("Identification of new studies via databases", "stage", "Records " * 20, 9), ("End", "stage", "Kept", 9)]
    assert len(texts_of(prisma_flow, pd.DataFrame(lines, columns=["phase", "kind", "label", "n"]))) > 6


def test_the_forest_plot_shows_each_study_at_the_configured_interval(review):
    studies = [{"study_id": "a", "label": "$5 <b>" + "long " * 30}]
    tables = review.rows({"measure": "HR"}, studies=studies).run(selection={"hazard_ratios": True}, interval=0.95)
    texts = [text.get_text() for text in texts_of(forest_plot, tables["study_effects"], tables["pooled"], 0.95)]
    assert {"T: 1 study", "2.00 (1.00 to 4.00)", "Odds ratio (95%)"} <= set(texts)
    assert any(text.strip().startswith("$5 <b>") and text.endswith("… (HR)") for text in texts)


def test_a_term_with_too_many_studies_shows_its_diamond_alone(review):
    tables = review.rows(*({"study_id": f"s{i}"} for i in range(61))).run()
    texts = [text.get_text() for text in texts_of(forest_plot, tables["study_effects"], tables["pooled"], 0.9)]
    assert "T: 61 studies" in texts
    assert "rs1" not in texts


@pytest.fixture
def reported(tmp_path, monkeypatch):
    def build(tables):
        monkeypatch.chdir(tmp_path)
        (tmp_path / "results/evidence").mkdir(parents=True)
        for name, frame in tables.items():
            (tmp_path / f"results/evidence/{name}.csv").write_bytes(table_bytes(frame))
        files = [f"results/evidence/{name}" for name in ("forest.png", *(f"{name}.csv" for name in tables))]
        settings = {"interval": 0.9, "prior": {"mu_sd": 1, "tau_scale": 0.5}, "cautions": []}
        return section(Results("evidence", None, files, typed(SETTINGS, settings), False))

    return build


def test_the_report_reads_the_demo_and_counts_what_it_cannot_map(demo, reported):
    part = reported(demo)
    assert "higher risk with CLEC7A AG, CD209 and IL10, and leave the effect of PTX3, " in part.verdict
    assert "CLEC7A AG 1.87 (1.28 to 2.67; 3 studies)" in part.verdict
    assert "PTX3 1.35 (0.99 to 1.81; 5 studies)" in part.verdict
    fates = next(e.frame for e in part.exhibits if getattr(e, "name", "") == "rows").set_index("Fate")["Rows"]
    assert (fates.sum(), fates.filter(like="Cannot be mapped").sum()) == (127, 15)
    named = ("Schnetzke 2024 (row 09)", "Lupianez 2015", "De Boer 2011 (row 03)")
    assert all(name in " ".join(part.cautions) for name in named)
    assert not part.alarms
    assert not any("Hazard" in caution for caution in part.cautions)  # its fallbacks add no study


def test_a_used_row_whose_counts_point_the_other_way_is_an_alarm(review, reported):
    counts = {"cases_2": 1, "cases_1": 2, "cases_0": 30, "controls_2": 5, "controls_1": 15, "controls_0": 20}
    (alarm,) = reported(review.rows(counts).run()).alarms
    assert "uses r1, whose genotype counts point the other way" in alarm


def test_a_pooled_hazard_ratio_is_a_caution(review, reported):
    part = reported(review.rows({"measure": "HR"}).run(selection={"min_or_studies": 1}))
    assert "Hazard ratios or risk ratios stand in for odds ratios in T." in part.cautions


@pytest.mark.parametrize("row", [{"rsid": "rs2"}, {"ci_lower": 9}, {"duplicate_of": "b"}])
def test_a_review_without_an_eligible_study_says_so(review, reported, row):
    tables = review.rows(row).run()
    part = reported(tables)
    assert part.verdict == "No study is eligible, so there is no pooled effect."
    assert part.alarms
    assert "No study" in texts_of(forest_plot, tables["study_effects"], tables["pooled"], 0.9)[0].get_text()


def test_check_says_what_each_term_would_pool(demo_copy):
    lines = list(check(checked({"evidence": demo_copy.settings}), read))
    assert (len(lines), lines[0]) == (7, "evidence: PTX3, rows 31, mapped 28, studies 5, odds ratio per copy 1.355")


def test_the_demo_runs_and_a_mismatched_correction_stops_it(study):
    config = demo_config("evidence")
    study.configure(config | {"figures": {"dpi": 60}}).run()
    pooled = study.table("evidence/pooled").set_index(["term", "scenario"])
    assert pooled.loc[("PTX3", "primary"), "or"] == pytest.approx(1.35472792)
    saved = pickle.loads((study.folder / "work/evidence/evidence.pkl").read_bytes())
    assert study.table("evidence/draws")["mu"].to_numpy() == pytest.approx(saved["draws"]["mu"].to_numpy(), rel=1e-9)
    assert len(saved["draws"]) == (7 + 4 + 2) * 4000  # primary, donor and the two single-term scenarios
    page = html.unescape((study.folder / "results/report.html").read_text())
    assert all(caution.replace("_", " ") in page for caution in config["evidence"]["cautions"])

    rows = study.folder / "data/evidence/associations.csv"
    rows.write_text(rows.read_text().replace("C/C+C/G vs G/G", "C/C vs G/G"))
    assert "corrections.csv, row 11, the correction of comparison in sainz_2012_04" in study.run(fails=True).errors[0]
    assert not (study.folder / "results/evidence/pooled.csv").exists()


def test_the_example_needs_two_small_files(monkeypatch):
    monkeypatch.chdir(ROOT)
    config = checked(yaml.safe_load((ROOT / "config/examples/own_gene.yaml").read_text()))
    tables = synthesise(typed(EvidenceSettings, config["evidence"]), read, 1).tables
    effects = tables["study_effects"]
    assert list(effects["beta"].iloc[[0, 3, 4]].rpow(2.718281828459045)) == pytest.approx([1.42, 1 / 0.81, 2.3**0.5])
    assert list(tables["pooled"]["k"]) == [5]
    assert tables["strand_checks"].empty
