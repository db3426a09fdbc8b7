"""The whole demo, run once: its headline figures, the committed tables, and the report in a browser."""

import json
import re
import subprocess
from html import unescape

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from openpyxl import load_workbook

import browser
from netgain.pipeline.ending import Summary, ending, report_places
from netgain.tables.writer import read_result
from support import REFERENCE, ROOT, Study, demo_config


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("demo")).configure(demo_config())
    study.run(cores=2)
    return study


def reference(name):
    return pd.read_csv(REFERENCE / "baseline" / f"{name}.csv")


def test_the_stand_in_has_the_real_cohorts_counts(demo):
    assert demo.table("cohort/flow")["count"].tolist() == [4694, 567, 49, 0, 4078, 1945, 133]
    assert demo.table("cohort/admissions_per_patient")["patients"].tolist() == [1000, 407, 231, 132, 78, 50, 33, 14]
    public = pd.read_csv(ROOT / "data/profile_admissions.csv")
    assert_allclose(demo.table("cohort/profiles")[list(public)].where(public.notna()), public)
    assert not demo.table("baseline/published_counts").query("group == 'cases'")["difference"].any()
    rows = read_result(demo.folder / "work/cohort/extract.csv").query("allo_hsct").groupby("admission")
    assert (len(rows), rows["outcome"].max().sum(), (rows.size() == 2).sum()) == (272, 43, 20)
    assert rows["high_risk_chemo"].min().all()


def test_the_stand_in_gives_the_real_refit_and_mcid(demo):
    assert_allclose(
        demo.table("baseline/coefficients")["estimate"], reference("refit_on_patient_data")["refit"], atol=0.05
    )
    mcid = demo.table("dca/summary").query("scenario == 'baseline' and threshold != 0.1")["mcid"]
    assert_allclose(mcid, [0.00457681, 0.00159934], atol=2e-5)


def test_the_ensemble_converges_to_the_reference_quantiles(demo):
    found, expected = demo.table("copula/ensemble").set_index("parameter"), reference("ensemble_quantiles")
    assert found["rhat"].max() <= 1.01
    assert found["ess"].min() >= 1000
    assert_allclose(found.loc[expected.pop("parameter"), list(expected)], expected, atol=0.04)


def test_the_headline_gain_and_share_of_architectures_are_the_published_ones(demo):
    gain = demo.table("layer/gain").query("scenario == 'primary' and panel == 'four' and truth == 'mean'")
    assert_allclose(gain.query("score == 'ceiling'")["gain"], [0.00056, 0.00107], atol=1e-4)
    shares = demo.table("sweeps/summary").query("scenario == 'ceiling' and scheme == 'profile' and threshold == 0.05")
    assert shares[["architectures", "share_reaching_mcid"]].to_numpy().tolist() == [
        [4000, pytest.approx(0.397, abs=0.003)]
    ]


def test_a_second_run_does_nothing(demo):
    assert demo.run().jobs == []


def test_the_committed_tables_are_those_of_this_code(demo):
    listed = subprocess.run(["git", "ls-files", "results"], cwd=ROOT, capture_output=True, text=True, check=False)
    if listed.returncode:
        pytest.skip("needs a git checkout")
    paths = listed.stdout.splitlines()
    assert "results/dca/verdict.csv" in paths
    for path in paths:
        fresh = read_result(demo.folder / path)
        pd.testing.assert_frame_equal(
            fresh, read_result(ROOT / path), rtol=1e-4, atol=1e-6, check_dtype=False, obj=path
        )


def test_the_report_opens_with_the_answer_says_what_is_simulated_and_stands_alone(demo):
    page = (demo.folder / "results/report.html").read_text()
    assert len(page.encode()) < 8_000_000
    assert page.index("Synthetic data") < page.index("The answer") < page.index("Contents")
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', page))
    for link in set(re.findall(r'href="([^"]*)"', page)) - {"data:,"}:
        assert f'id="{link[1:]}"' in page if link.startswith("#") else (demo.folder / "results" / link).is_file()
    assert not re.findall(r"\b(?:nan|None|inf)\b", re.sub(r"<[^>]*>", " ", page))
    # A figure that has nothing to show is one line of text, 252 pixels high, and stays out of the report.
    heights = [int.from_bytes(path.read_bytes()[20:24]) for path in demo.folder.glob("results/**/*.png")]
    assert page.count("<img") == sum(height != 252 for height in heights)


def test_no_raw_name_reaches_the_reader(demo):
    pages = [demo.folder / "results/report.html", *demo.folder.glob("results/**/calculator.html")]
    assert not browser.raw_names("".join(page.read_text() for page in pages))


def test_the_run_ends_with_the_cohorts_questions_on_one_screen(demo):
    lines = ending(Summary.read(demo.folder / "work/summary.json"), [], report_places(1), height=40, width=100)
    assert lines[1].startswith("Does the marker reach the clinically important gain?")
    assert "Model comparison: relapse (simulated data)" in lines


def test_the_workbook_has_the_reports_tables_as_numbers(demo):
    book = load_workbook(demo.folder / "results/tables.xlsx")
    assert [row[0] for row in book["contents"].values][1:] == book.sheetnames[1:]
    estimates = [row[1] for row in book["baseline_coefficients"].values][1:]
    assert np.array_equal(estimates, demo.table("baseline/coefficients")["estimate"])


PHONE = """<iframe id="page" src="results/report.html" width="360" height="700"></iframe><script>
page.onload = () => {
  const inner = page.contentDocument;
  inner.querySelectorAll("details").forEach(fold => fold.open = true);
  document.title = JSON.stringify({
    overflow: inner.documentElement.scrollWidth - inner.documentElement.clientWidth,
    broken: [...inner.images].filter(image => !image.naturalWidth).length,
    requests: page.contentWindow.performance.getEntriesByType("resource").length,
    shown: inner.images.length > 0,
  });
};</script>"""


def chromium(folder, *arguments):
    return subprocess.run(
        [*browser.command(folder), *arguments], capture_output=True, text=True, timeout=120, check=True
    ).stdout


def test_the_report_fits_a_phone_and_requests_nothing(demo, tmp_path):
    (frame := demo.folder / "phone.html").write_text(PHONE)
    dom = chromium(tmp_path, "--allow-file-access-from-files", "--dump-dom", frame.as_uri())
    found = json.loads(unescape(re.search(r"<title>(.*)</title>", dom)[1]))
    assert found == {"overflow": 0, "broken": 0, "requests": 0, "shown": True}


def test_the_report_prints_to_a_readable_number_of_pages(demo, tmp_path):
    chromium(tmp_path, f"--print-to-pdf={tmp_path}/report.pdf", (demo.folder / "results/report.html").as_uri())
    sections = (demo.folder / "results/report.html").read_text().count("<section")
    assert 5 < len(re.findall(rb"/Type /Page\b", (tmp_path / "report.pdf").read_bytes())) < 2.5 * sections
