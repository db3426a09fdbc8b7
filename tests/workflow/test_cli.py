import os
import resource
from datetime import date

import pytest
import yaml

from cohorts import COLUMNS, export
from netgain.cli import _expects_jobs
from netgain.tables.workbook_writer import frame_rows, workbook_bytes
from support import Study, netgain


def test_init_overwrites_nothing_and_the_demo_passes_its_check(tmp_path):
    (tmp_path / ".gitignore").write_text("mine")
    code, output = netgain("init", ".", cwd=tmp_path)
    assert (code, (tmp_path / ".gitignore").read_text()) == (0, "mine")
    assert "netgain run" in output
    assert netgain("check", cwd=tmp_path)[1].endswith("No problems found. Next: netgain run\n")


def test_a_starter_config_holds_headers_and_no_values_and_runs_once_filled_in(tmp_path):
    frame = export().rename(columns={"patient": "Patient no", "b": 'fever: "high" #1'})
    frame = frame.assign(Name=[f"Zebulon {i}" for i in frame.index], Admitted=date(2019, 7, 23))
    (tmp_path / "ward.xlsx").write_bytes(workbook_bytes({"Sheet1": [["Printed for Dr Quux"], [], *frame_rows(frame)]}))
    assert "netgain check" in netgain("init", "study", "--from", "ward.xlsx", cwd=tmp_path)[1]
    text = (path := tmp_path / "study/config/config.yaml").read_text()
    assert not [value for value in ("Zebulon", "Quux", "2019", "73100") if value in text]
    assert "cohort.outcome is missing" in netgain("check", cwd=tmp_path / "study")[1]

    text = text.replace("outcome: #", "outcome: event #").replace("# - event", "#").replace("    # - ", "    - ")
    path.write_text(
        text.replace("# patient:", "patient:")
        .replace("# admission:", "admission:")
        .replace("min_cell: 5", "min_cell: 1")
    )
    assert yaml.safe_load(path.read_text())["cohort"]["predictors"] == ["a", 'fever: "high" #1', "c", "age"]
    assert netgain("run", "--cores", "1", "results/cohort/flow.csv", cwd=tmp_path / "study")[0] == 0
    assert Study(tmp_path / "study").table("cohort/flow")["count"][5] == frame["Patient no"].nunique()


def test_a_file_without_a_header_gives_no_starter(tmp_path):
    export().to_csv(tmp_path / "e.csv", header=False)
    code, output = netgain("init", "study", "--from", "e.csv", cwd=tmp_path)
    assert (code, output) == (1, "Error: e.csv seems to have no header row. Add one that names the columns.\n")
    assert not (tmp_path / "study").exists()


def test_check_lists_the_problems_of_config_and_data_at_once_and_writes_nothing(study):
    frame = export().astype(object)
    frame.loc[3, "a"], frame.loc[8, "event"] = "perhaps", 2
    frame.to_csv(study.folder / "e.csv", index=False)
    study.configure(
        {"cohort": {"data": "e.csv", **COLUMNS}, "dca": {"treshold": 1}, "baseline": {"published": "x.csv"}}
    )
    before = set(study.folder.rglob("*"))
    code, output = netgain("check", cwd=study.folder)
    starts = ["dca.treshold", "baseline.published", "e.csv, row 10, column 'event'", "e.csv, row 5, column 'a'"]
    assert code == 1
    assert [line[7:][: len(start)] for line, start in zip(output.splitlines()[:-1], starts, strict=True)] == starts
    assert set(study.folder.rglob("*")) == before


@pytest.mark.parametrize("command", ["run", "check"])
def test_outside_a_study_the_message_says_how_to_start_one(tmp_path, command):
    code, output = netgain(command, cwd=tmp_path)
    assert code == 1
    assert "`netgain init .` writes one" in output


def test_a_first_patient_whose_cells_are_all_words_is_not_taken_for_the_header(tmp_path):
    (tmp_path / "e.csv").write_text("Doe,north,yes,F\nRoe,south,no,F\nPoe,north,no,M\n")
    assert "no header row" in netgain("init", "study", "--from", "e.csv", cwd=tmp_path)[1]


def test_an_impossible_date_in_the_config_and_a_codec_that_is_no_encoding_are_named(tmp_path):
    (tmp_path / "c.yaml").write_text("cohort: {sheet: 2024-13-01}")
    assert "c.yaml holds an impossible date" in netgain("check", "--configfile", "c.yaml", cwd=tmp_path)[1]
    assert "invalid encoding" in netgain("init", "s", "--from", "c.yaml", "--encoding", "hex", cwd=tmp_path)[1]


def test_check_finds_a_copula_predictor_that_is_a_measurement_in_the_cohort(study):
    export().to_csv(study.folder / "e.csv", index=False)
    (study.folder / "p.csv").write_text("term,published,cases,non_cases\nintercept,-2,90,500\na,1,50,99\nage,1,40,99\n")
    cohort = {"data": "e.csv", **COLUMNS, "predictors": ["a", "age"]}
    study.configure({"cohort": cohort, "baseline": {"published": "p.csv"}, "copula": {}})
    assert "Error: The copula needs 'age' as a yes/no predictor" in netgain("check", cwd=study.folder)[1]


@pytest.mark.parametrize(
    ("text", "sections", "message"),
    [
        ("y,x\n" + "0,1\n" * 2_000_001, {}, "more than 2,000,000 rows"),
        ("y,x" + ",z" * 5_000 + "\n", {}, "5,002 columns; the limit is 5,000"),
        ("y,x\n", {"cohort": {"predictors": [f"x{i}" for i in range(101)]}}, "101 entries and the limit is 100"),
        ("y,x\n", {"layer": {"terms": {f"t{i}": {"frequency": 0.3, "effect": 1} for i in range(30)}}}, "limit"),
        ("y,x\n", {"layer": {"terms": {"t": {"frequency": 0.3, "effect": 1}}, "n_draws": 10**9}}, "at most 100,000"),
        ("y,x\n", {"dca": {"grid": {"from": 0.1, "to": 0.9, "by": 1e-10}}}, "the limit is 10,001"),
    ],
    ids=["rows", "columns", "predictors", "loci", "draws", "grid"],
)
def test_past_a_limit_the_refusal_fits_under_a_memory_cap(study, text, sections, message):
    (study.folder / "e.csv").write_text(text)
    cohort = {"data": "e.csv", "outcome": "y", "predictors": ["x"]} | sections.get("cohort", {})
    study.configure(sections | {"cohort": cohort})
    code, output = netgain(
        "check", cwd=study.folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30,) * 2)
    )
    assert code == 1
    assert message in output


def test_the_worker_starts_early_only_where_jobs_are_likely(study, monkeypatch):
    monkeypatch.chdir(study.folder)
    data = study.folder / "data/export.csv"
    report = study.folder / "results/report.html"
    for path in (data, report):
        path.parent.mkdir(exist_ok=True)
    data.touch()
    assert _expects_jobs([])
    assert not _expects_jobs(["-n"])

    report.touch()
    changed = data.stat().st_ctime
    os.utime(report, (changed + 1, changed + 1))
    assert not _expects_jobs([])
    assert _expects_jobs(["--forceall"])
    assert _expects_jobs(["--config", "seed=2"])
    os.utime(report, (changed - 1, changed - 1))
    assert _expects_jobs([])


@pytest.mark.parametrize("command", [["check"], ["run"], ["run", "--configfile", "config/config.yaml"]])
def test_a_config_is_not_run_as_a_template(tmp_path, command):
    (tmp_path / "config").mkdir()
    (tmp_path / "config/config.yaml").write_text("__use_yte__: true\nseed: ?open('ran', 'w').write('x')\n")
    code, output = netgain(*command, cwd=tmp_path)
    assert code == 1
    assert "never run as code" in output
    assert not (tmp_path / "ran").exists()
