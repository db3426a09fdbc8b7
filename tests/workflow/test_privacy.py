"""A study with every section on patient data: no identifier gets out, the policy holds, and labels stay text."""

import re
import stat
from collections import Counter
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from openpyxl import load_workbook

from cohorts import export
from netgain.files import sha256
from netgain.release.declaration import NUMBERS, declared
from netgain.release.folders import EXACT, in_folder
from netgain.release.stale import MANIFEST
from netgain.tables.workbook_writer import frame_rows, workbook_bytes
from support import ROOT, Study

FORMULA, MARKUP, DOLLARS = "=1+1", "<b>x</b>", r"$\frac$ 5"
BOOK = "data/private/ward.xlsx"
PAPER = "data/paper.csv"
ROWS = 613
EVERYWHERE = ("results", "work", "logs", ".snakemake")
CONFIG = {
    "figures": {"dpi": 50, "formats": ["svg"]},
    "cohort": {
        "data": BOOK,
        **{"patient": "patient", "admission": "stay", "date": "admitted", "outcome": "event"},
        "predictors": {FORMULA: "a", MARKUP: "b", DOLLARS: "c"},
        "expect": {"admissions": ROWS},
        "flags": {"transplant": [{"column": "transplanted", "present": True}]},
        "keep": {"doctor": "code", "born": "year", "transplanted": "days_from_admission"},
    },
    "baseline": {"bootstrap": 20, "published": PAPER},
    "copula": {"structures": {"alike": {"rho": {"within": "all"}}}, "ensemble": {"members": 5}},
    "sample_size": {"new": {"purpose": "development", "prevalence": 0.174, "parameters": 24, "r2": 0.288}},
    "layer": {
        "terms": {"marker": {"prevalence": 0.3}},
        "effects": {"guess": {"fixed": {"marker": 0.7}}},
        "populations": {"transplant": {"subgroup": {"flag": "transplant"}}},
    },
    "sweeps": {"scenarios": {"few": {"n_loci": [1, 5], "odds_ratio": [1.5, 2], "raf": 0.3}}},
    "models": {
        "own": {
            "data": BOOK,
            "formulas": {"base": "event ~ a", "more": "event ~ a + site + rcs(age, 3)"},
            "equations": {"old": {"intercept": -1, "a": 1}},
            "subgroups": ["b"],
            "bootstrap": 10,
            "decision": {"bootstrap": 20},
        }
    },
    "sum_scores": {"own": {"data": BOOK, "outcome": "event", "components": ["a", "b", "c"]}},
    "meta": {
        "own": {"from_cohort": {"by": "site"}, "threshold": 0.15, "sampler": {"draws": 100, "auto_resample": False}}
    },
    "kinetics": {
        "own": {
            "data": BOOK,
            "columns": {"subject": "patient", "biomarker": "assay", "time": "day", "value": "titre"},
            "models": ["independent"],
            "sampler": {"warmup": 100, "draws": 200, "max_draws": 200},
        }
    },
}


def planted():
    frame, rng = export(ROWS, 60), np.random.default_rng(1)
    admitted = [date(2013, 3, 17) + timedelta(int(day)) for day in rng.integers(9, size=len(frame))]
    return frame.assign(
        patient="MRN" + frame["patient"].astype(str),
        stay="STAY" + frame["stay"].astype(str),
        name="Zebulon " + frame["patient"].astype(str),
        doctor=np.resize(["Dr Quuxley", "Dr Quuxton"], len(frame)),
        born=date(1941, 11, 23),
        admitted=admitted,
        transplanted=np.where(rng.random(len(frame)) < 0.5, "2012-12-19", None),
        site=np.array([FORMULA, MARKUP, DOLLARS])[frame["patient"] % 3],
        assay=np.resize([FORMULA, MARKUP, DOLLARS], len(frame)),
        day=rng.integers(200, size=len(frame)),
        age=frame["age"].mask(frame.index < 12),
        titre=rng.lognormal(size=len(frame)),
    )


def leaks(text):
    text = re.sub(rb"base64,[\w+/=]+", b"", text)  # an embedded figure spells any short word by chance
    dates = rb"2013-03-[12]\d|[12]\d/03/2013|1941-11-23|23/11/1941|2012-12-19"
    return set(re.findall(rb"MRN73\d+|STAY94\d+|Zebulon|Quux|" + dates, text))


def start(folder, frame):
    study = Study(folder).configure(CONFIG)
    (folder / "data/private").mkdir()
    (folder / BOOK).write_bytes(workbook_bytes({"Sheet1": [["Printed for Dr Quuxley"], *frame_rows(frame)]}))
    paper = {"term": ["intercept", FORMULA, MARKUP, DOLLARS], "published": [-2, 1, 0.5, -0.7]}
    counts = {"cases": [90, 50, 35, 30], "non_cases": [520, 190, 150, 270]}
    pd.DataFrame(paper | counts).to_csv(folder / PAPER, index=False)
    return study


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = start(tmp_path_factory.mktemp("planted"), planted())
    return study, study.run().output


def test_no_planted_name_id_or_date_is_written_or_printed(finished):
    study, output = finished
    assert len(leaks(study.read_bytes("data/private"))) > 600
    assert not leaks(study.read_bytes(*EVERYWHERE) + output.encode())
    assert stat.S_IMODE((study.folder / "work").stat().st_mode) == 0o700


def test_results_hold_no_pseudonym_key_or_path_of_this_machine(finished):
    study, _ = finished
    results = study.read_bytes("results")
    secrets = [
        *pd.read_csv(study.folder / "work/cohort/extract.csv")["patient"].unique(),
        (study.folder / "data/private/pseudonym.key").read_text().strip(),
        str(study.folder),
        str(study.root),
    ]
    assert not [secret for secret in secrets if secret.encode() in results]


def digits(cell):
    """The significant digits of a cell that is a number, and else 0."""
    number = re.fullmatch(r"-?([\d.]+)(e[-+]\d+)?", cell)
    return len(number[1].replace(".", "").strip("0")) if number else 0


def both_copies(study):
    """Each table that went through the policy: its path, and its two copies as text."""
    manifest = study.table("manifest")
    for path in manifest["path"][~manifest["exact"]]:
        files = (study.folder / path, study.folder / in_folder(path, EXACT))
        yield path, *(pd.read_csv(file, dtype=str, keep_default_na=False) for file in files)


def test_both_copies_have_the_same_files_and_only_published_figures_are_exact(finished):
    study, output = finished
    exact = [path.relative_to(study.folder / EXACT) for path in (study.folder / EXACT).rglob("*") if path.is_file()]
    assert {f"results/{path.as_posix()}" for path in exact} == set(study.results())
    manifest = study.table("manifest")
    assert set(manifest["path"]) == {path for path in study.results() if path.endswith(".csv")} - {MANIFEST}
    assert manifest["path"][manifest["exact"]].tolist() == [
        "results/paper/tripod.csv",
        "results/sample_size/summary.csv",
    ]
    assert "This is the copy to share; the exact one is work/exact/" in study.results()["results/report.html"].decode()
    assert "This is the exact copy" in (study.folder / EXACT / "report.html").read_text()
    assert "work/exact/report.html" in output


def test_every_shared_table_has_rounded_counts_three_digits_and_nothing_withheld(finished):
    study, _ = finished
    seen = Counter()
    for path, shown, exact in both_copies(study):
        assert list(shown) == list(exact), path
        assert not [column for column in exact if column.startswith("_")], path
        table = declared(path)
        rows = f"{table.count_rows} {table.event_rows}".split()
        for column, cells in shown.items():
            kind, filled, place = table.kind(column), cells[cells != ""], f"{path}: {column}"
            seen[kind] += len(exact[column][exact[column] != ""])
            counted = pd.Series(kind in ("counts", "events"), filled.index)
            if table.by and kind in NUMBERS:
                counted |= shown[table.by].isin(rows)
            counts = filled[counted].astype(float)
            assert ((counts % 5 == 0) & (counts >= (5 if kind == "events" else 0))).all(), place
            assert kind != "withheld" or filled.empty, place
            # Whatever the declaration says, a long number must be a rounded count, a row's number, or an equation's.
            long = filled[~counted & (filled.map(digits) > 3)]
            numbered = set(filled) == {str(number) for number in range(1, filled.nunique() + 1)}
            assert long.empty or numbered or kind == "coefficients", place
    assert min(seen[kind] for kind in ("counts", "events", "estimates", "withheld")) > 50


def test_no_exact_count_extreme_or_private_checksum_is_anywhere_in_results(finished):
    study, _ = finished
    frame = planted()
    private = [path for path in (study.folder / "work").rglob("*") if path.is_file()]
    same = {sha256(study.folder / path) for path in study.results()}
    checksums = {sha256(path) for path in private} - same - {sha256(study.folder / name) for name in (BOOK, PAPER)}
    assert not {found.decode() for found in re.findall(rb"[0-9a-f]{64}", study.read_bytes("results"))} & checksums

    def told(folder):
        # The calculator's code is the same in every report, and speaks of NaN. Its data are still searched.
        code = (ROOT / "scripts/netgain/report/calculator.js").read_text().strip()
        page = re.sub(r"<[^>]*>", " ", (study.folder / folder / "report.html").read_text().replace(code, ""))
        records = [path.read_text() for path in (study.folder / folder).rglob("provenance.json")]
        book = load_workbook(study.folder / folder / "tables.xlsx")
        cells = [str(cell) for sheet in book for row in sheet.values for cell in row]
        return set(re.findall(r"[\w.]+", " ".join([page, *records, *cells])))

    assert str(ROWS) in told(EXACT) - told("results")
    youngest = f"{frame['age'].min():g} "
    assert youngest in (study.folder / EXACT / "models/own/describe.csv").read_text()
    assert youngest not in (study.folder / "results/models/own/describe.csv").read_text()
    assert not told("results") & {"nan", "NaN"}


def test_verdicts_are_the_same_in_both_copies_unless_a_small_group_shows_nothing(finished):
    judged = [(shown, exact) for _, shown, exact in both_copies(finished[0]) if "verdict" in exact and len(exact)]
    assert len(judged) >= 5
    for shown, exact in judged:
        small = (shown["verdict"] == "") & (shown["lower"] == "") & (shown.get("subgroup", "all") != "all")
        assert shown["verdict"][~small].equals(exact["verdict"][~small])


def test_failures_quote_no_cell(tmp_path):
    frame = planted().astype(object)
    frame.loc[3, ["a", "admitted", "titre"]] = ["Zebulon", "Quux 23/11/1941", "MRN7310001"]
    run = start(tmp_path, frame).run("--keep-going", fails=True)
    assert len([line for line in run.errors if "row 6" in line]) >= 5
    assert not leaks(Study(tmp_path).read_bytes(*EVERYWHERE) + run.output.encode())


def test_labels_stay_text_in_tables_workbook_figures_and_report(finished):
    study, _ = finished
    results = study.results()
    for path in (path for path in results if path.endswith(".csv")):
        cells = pd.read_csv(study.folder / path, dtype=str, header=None, keep_default_na=False).to_numpy().ravel()
        assert not [cell for cell in cells if cell.startswith("=")], path
    assert study.table("baseline/coefficients")["term"][1:].tolist() == [FORMULA, MARKUP, DOLLARS]
    cells = [cell for sheet in load_workbook(study.folder / "results/tables.xlsx") for row in sheet for cell in row]
    assert FORMULA in [cell.value for cell in cells]
    assert "f" not in {cell.data_type for cell in cells}
    assert DOLLARS in results["results/baseline/coefficients.svg"].decode()
    assert b"&lt;b&gt;x&lt;/b&gt;" in results["results/report.html"]
    assert not [path for path, content in results.items() if path.endswith(("html", "svg")) and b"<b>" in content]
