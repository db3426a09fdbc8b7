import io
import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from browser import raw_names
from netgain.figures.export import render
from netgain.figures.forest import forest
from netgain.figures.png import for_screen, png_bytes
from netgain.figures.style import panels, percent_axis, words
from netgain.labels import (
    capital,
    event,
    for_other_data,
    if_name,
    in_sentence,
    label,
    labelled,
    model,
    outcome,
    row,
    rows,
)
from netgain.report.answers import Answer, Gain
from netgain.report.gain_chart import gain_chart
from netgain.report.opening import opening
from netgain.report.page import report_html
from netgain.report.parts import Listing, ReportSettings, Results, Section, relabel
from netgain.report.references import identity, in_full, works
from netgain.report.terms import formula_words
from netgain.report.wording import worded
from support import ROOT

LABELS = {"crp": "CRP", "age": "Age (years)", "SCORE_4": "Prior disease", "stage": "Stage", "row": "admission"}


class OfAnotherFile(ReportSettings):
    of_cohort = False


def part(kind, *, synthetic=False, of_cohort=True, **keys):
    keys = {"title": kind, "verdict": "", "exhibits": [], "methods": "", "answers": {kind: "Yes."}} | keys
    return Results(kind, None, [], ReportSettings() if of_cohort else OfAnotherFile(), synthetic), Section(**keys)


def page(*sections):
    return report_html(sections, [], [], "")


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("log(crp)", "log(CRP)"),
        ("age''", "Age (years)''"),
        ("stage=age", "Stage: age"),
        ("age:stage=II", "Age (years) × Stage: II"),
        ("age:sex", "Age (years) × sex"),
        ("with_marker", "model with the marker"),
        ("Note: age", "Note: age"),
        ("age: the older", "age: the older"),
        ("age + crp", "Age (years) + CRP"),
        ("average", "average"),
        ("row", "row"),
    ],
)
def test_a_cell_is_labelled_only_if_it_is_wholly_a_term(name, expected):
    with labelled(LABELS):
        assert if_name(name) == expected


def test_a_sentence_keeps_its_english_its_keys_and_its_file_names():
    text = "At this stage SCORE_4 matters; see `SCORE_4`, cohort.SCORE_4, SCORE_4.csv and SCORE_41."
    with labelled(LABELS):
        assert in_sentence(text) == text.replace("stage SCORE_4", "stage Prior disease").replace("_41", " 41")
    with labelled({"x_1": "the x_1 score"}):
        assert in_sentence(f"{label('x_1')} or x_1") == "the x_1 score or the x_1 score"


def test_without_labels_the_words_are_plain():
    plain = [model("with_marker"), model("old_score"), outcome(), rows("patients")]
    assert plain == ["the model with the marker", "the “old score” model", "the outcome", "patients"]
    with labelled({"row": "biopsy", "rows": "biopsies", "outcome": "death", "with_marker": "eGFR model"}):
        assert [row(), rows(), outcome(), capital(model("with_marker"))] == [
            "biopsy",
            "biopsies",
            "death",
            "eGFR model",
        ]


def test_without_labels_no_raw_name_is_left_but_what_must_be_typed_or_looked_up():
    frame = pd.DataFrame(
        {"model": ["old_score"], "sample": ["development"], "term": ["log(c_rp):ward=b"], "id": ["A_1"]}
    )
    table = relabel(frame, model="Model", sample="Sample", term="Term", id="In the file")
    results, section = part(
        "dca",
        exhibits=[Listing("t", table, "Of prior_stroke.", verbatim=["In the file"])],
        cautions=["Raise `n_draws` or layer.n_draws, and see added_value.csv."],
        methods=f"Risks are those of {event('heart_failure = 1')}, from {formula_words('y ~ I(b_mi / 5)')}.",
    )
    assert raw_names(page((results, section))) == {"prior_stroke", "c_rp"}
    html = page((results, worded(section)))
    assert not raw_names(html)
    assert "<td>old score model</td><td>main sample</td><td>log(c rp) × ward: b</td><td><code>A_1</code></td>" in html
    assert "Raise <code>n_draws</code> or layer.n_draws, and see added_value.csv." in html
    assert "Risks are those of heart failure, from b mi / 5." in html


def test_a_large_figure_is_embedded_as_its_small_copy():
    noise = np.random.default_rng(1).integers(0, 256, (30, 2200, 4), dtype=np.uint8)
    small = png_bytes(noise[:2], 300, "Ünïcode.")
    assert for_screen(small) == (small, "Ünïcode.")
    large = png_bytes(noise, 300, "Noise.")
    assert np.array_equal(Image.open(io.BytesIO(large)), noise[..., :3])
    assert Image.open(io.BytesIO(for_screen(large)[0])).size == (1100, 15)


def test_the_small_copy_has_the_figures_colours_on_pure_white():
    pixels = np.full((400, 2200, 4), 255, dtype=np.uint8)
    pixels[:30, :, :3] = np.random.default_rng(1).integers(0, 128, (30, 2200, 3))  # too large to embed as it is
    pixels[100:200, 500:900, :3] = (0, 114, 178)
    pixels[200:300, 500:900, :3] = (250, 245, 245)
    small = np.asarray(Image.open(io.BytesIO(for_screen(png_bytes(pixels, 300, ""))[0])).convert("RGB"))
    assert np.array_equal(small[15:], pixels[30::2, ::2, :3])


def test_the_cohorts_outcome_and_row_are_not_those_of_another_file():
    given = {"outcome": "infection", "row": "admission", "died": "death"}
    for column, expected in (("died", "death"), ("outcome", "the outcome")):
        with labelled(for_other_data(given, column)):
            assert (outcome(), rows()) == (expected, "rows")


def test_labels_reach_tables_and_stay_text():
    table = Listing("t", pd.DataFrame({"Term": ["log(crp)", None], "crp": [1.0, 2.0]}), "Of SCORE_4.")
    results, section = part(
        "dca", exhibits=[table], answers={"Q": Answer("SCORE_4", gains=[Gain("SCORE_4", 0.1, 0, 1)])}
    )
    with labelled({"crp": "<b>CRP</b>", "SCORE_4": '"><script>'}):
        html = page((results, worded(section)))
    assert "<td>log(&lt;b&gt;CRP&lt;/b&gt;)</td>" in html
    assert not re.search("<b>|<script>|SCORE_4|crp", html)


def drawn(draw):
    figures = []
    (png,) = render(lambda: figures.append(draw()) or figures[0], ["png"], width_in=7, dpi=50, labels=LABELS)
    return figures[0], Image.open(io.BytesIO(png)).info["Description"]


def test_a_figure_is_labelled_and_describes_its_curves():
    def draw():
        figure, (curves, bars) = panels(1, 2)
        curves.plot([0.1, 0.5], [30, 12], label="with_marker")
        curves.set(xlabel="Threshold", ylabel="Net benefit", xlim=(0.1, 0.5), title=words("SCORE_4"))
        percent_axis(curves.xaxis)
        curves.legend()
        bars.barh(["age", "sex"], [1, 2])
        return figure

    figure, text = drawn(draw)
    assert [tick.get_text() for tick in figure.axes[1].get_yticklabels()] == ["Age (years)", "sex"]
    assert figure.axes[0].get_legend().get_texts()[0].get_text() == "model with the marker"
    assert text.startswith("2 panels. Prior disease. Horizontal axis: Threshold, from 10% to 50%.")
    assert "model with the marker: from 30 at 10% to 12 at 50%." in text
    assert "Vertical axis: Age (years) and sex." in text


def test_a_forest_plot_is_described_row_by_row():
    estimates = pd.DataFrame({"estimate": [2, 3], "lower": [1, 2], "upper": [3, 4]})
    _, text = drawn(lambda: forest(estimates, left={"Term": ["age", "sex"]}, right={"OR": ["2", "3"]}, xlabel="Odds"))
    assert text == "Forest plot: Odds. Each row gives Term, OR. Age (years), 2. sex, 3."


def test_the_cohort_leads_and_background_is_folded():
    def order(*sections):
        return [[asked.question for asked in group] for group in opening(sections)]

    kinds = ["dca", "evidence", "layer", "sweeps", "models", "meta"]
    assert order(*map(part, kinds)) == [["models", "layer", "sweeps", "dca", "meta"], ["evidence"]]
    elsewhere = [part("models", synthetic=True, of_cohort=False), part("meta", of_cohort=False)]
    assert order(*elsewhere, part("dca", synthetic=True)) == [["dca", "meta", "models"], []]
    assert order(part("kinetics")) == [["kinetics"], []]
    layer = part("layer", answers={"first": Answer("Yes."), "detail": "1 to 2.", "second": Answer("No.")})
    assert order(layer) == [["first", "second"], ["detail"]]
    assert order(*[layer] * 5) == [["first"] * 5, ["detail", "second"] * 5]


def test_sentences_and_their_figure_come_before_any_numbers():
    first = Answer("It helps.", "By 4 per 1,000.", [Gain("At 10%", 0.004, 0.001, 0.007, 0.002)], "95% interval")
    html = page(part("models", answers={"Does it?": first}), part("dca", answers={"And?": Answer("So so.", "Just 1.")}))
    spoken = 'aria-label="Gain per 1,000. At 10%: 4, 95% interval 1 to 7; 2 would matter."'
    places = [html.index(text) for text in ("It helps.", spoken, "So so.", "By 4 per 1,000.", "Just 1.")]
    assert places == sorted(places)


VALUES = st.integers(-(10**6), 10**6).map(lambda count: count / 10**6)


@given(VALUES, st.one_of(VALUES, st.just(np.nan)), st.one_of(VALUES, st.none(), st.just(np.nan)))
def test_every_mark_is_on_the_chart_and_on_the_right_side_of_what_matters(estimate, limit, matters):
    chart = gain_chart(Answer("", gains=[Gain("a", estimate, limit, np.inf, matters), Gain("blank", *[np.nan] * 3)]))
    (line,) = chart.lines
    assert all(0 <= place <= 100 for place in (line.estimate, line.lower, line.upper, line.matters, chart.zero))
    assert (line.estimate - line.matters) * (estimate - (matters if line.has_standard else 0)) >= 0
    assert 2 <= len(chart.ticks) <= 7
    assert (chart.zero, "0") in chart.ticks


def test_a_work_is_listed_once_and_in_full():
    short = [
        "Vickers AJ, Elkin EB. Med Decis Making 2006;26:565-574.",
        "Vickers AJ et al. Med Decis Making 2006;26:565.",
    ]
    html = page(part("dca", references=short), part("meta", references=short))
    assert html.count("Vickers") == html.count("Decision curve analysis: a novel method") == 1
    assert in_full("Riley RD et al. BMJ 2020;368:m441.") != in_full("Riley RD et al. Stat Med 2021;40:4230-4251.")


def test_every_citation_of_a_report_has_its_full_form():
    listed = re.findall(r"^- ", (ROOT / "scripts/netgain/report/references.md").read_text(), flags=re.MULTILINE)
    assert len(listed) == len(works())
    code = "".join(
        path.read_text() for path in (ROOT / "scripts/netgain").rglob("*.py") if "report" in str(path.relative_to(ROOT))
    )
    cited = re.findall(r'"((?:van )?[A-Z][\w ]+? [A-Z-]{1,3}\b[^"\n{]*?(?:19|20)\d\d(?:;[^"\n]+|\.))"', code)
    assert len(cited) > 10
    assert not [citation for citation in cited if identity(citation) not in works()]
