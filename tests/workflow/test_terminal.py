"""What a run prints."""

import os
import pty
import subprocess
import zipfile
from argparse import Namespace
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cohorts import COLUMNS, export
from netgain.pipeline.ending import Summary, Verdict, ending, report_places
from netgain.pipeline.launch import free_targets
from support import ENVIRONMENT, NETGAIN, Study, netgain

CONFIG = {"cohort": {"data": "e.csv", **COLUMNS}, "baseline": {"bootstrap": 20}, "figures": {"dpi": 50}}
SENTENCES = st.integers(1, 90).map(lambda words: " ".join(["word"] * words))


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("study")).configure(CONFIG)
    export().to_csv(study.folder / "e.csv", index=False)
    code, output = netgain("run", cwd=study.folder)
    assert code == 0
    return study, output.splitlines()


def test_a_run_with_no_option_prints_its_steps_its_verdict_and_both_reports_in_40_lines(first_run):
    study, lines = first_run
    (verdict, *_) = Summary.read(study.folder / "work/summary.json").verdicts
    assert [line for line in lines if line.startswith("[") and line.endswith("] cohort_tables")]
    assert lines[lines.index(verdict.question) + 1].startswith(f"  {verdict.sentence}")
    assert lines[-2].startswith("Report for you: work/exact/report.html (exact")
    assert lines[-1].startswith("Report to share: results/report.html (counts rounded to 5")
    assert len(lines) <= 40


def test_plain_snakemake_and_a_verbose_run_end_alike_even_with_nothing_to_do(first_run):
    study, lines = first_run
    last = lines[lines.index("") :]
    assert study.run().output.splitlines()[-len(last) :] == last
    verbose = netgain("run", "--verbose", cwd=study.folder)[1]
    assert "Building DAG of jobs" in verbose
    assert verbose.splitlines()[-len(last) :] == last


def test_a_terminal_gets_a_bar_that_is_wiped_at_the_end(first_run):
    study, _ = first_run
    screen, device = pty.openpty()
    with subprocess.Popen(
        [*NETGAIN, "run", "--forcerun", "manifest"], cwd=study.folder, env=ENVIRONMENT, stdout=device, stderr=device
    ):
        os.close(device)
        shown = b""
        with suppress(OSError):  # the end of a terminal's output
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    first_line = shown.decode().split("\r\n")[0].split("\r")
    assert "[############............] 1/2 report" in [state.strip() for state in first_line]
    assert not "".join(first_line[-2:]).strip()


def test_snakemakes_own_process_never_imports_pandas(first_run):
    command = [NETGAIN[0], "-X", "importtime", *NETGAIN[1:], "run", "--forcerun", "report"]
    imports = subprocess.run(command, cwd=first_run[0].folder, env=ENVIRONMENT, capture_output=True, text=True).stderr
    assert "[1/1] report" in imports
    assert "pandas" not in imports


def test_snakemakes_report_holds_the_shared_results_and_not_the_exact_ones(first_run):
    study, _ = first_run
    study.run("--report", "made.zip")
    with zipfile.ZipFile(study.folder / "made.zip") as archive:
        held = {archive.read(name) for name in archive.namelist()}
    for name in ("report.html", "tables.xlsx", "dca/decision_curve.png"):
        assert (study.folder / "results" / name).read_bytes() in held
        assert (study.folder / "work/exact" / name).read_bytes() not in held


def test_a_profile_can_ask_for_snakemakes_report(first_run, tmp_path):
    study, _ = first_run
    (tmp_path / "config.yaml").write_text(f"report: {tmp_path / 'made.html'}")
    study.run("--profile", str(tmp_path))
    assert "decision_curve.png" in (tmp_path / "made.html").read_text(encoding="utf-8")


def test_a_failure_ends_with_our_one_line(study):
    export().assign(event="perhaps").to_csv(study.folder / "e.csv", index=False)
    study.configure(CONFIG)
    code, output = netgain("run", cwd=study.folder)
    (error,) = (line for line in output.splitlines() if not line.startswith("["))
    assert code == 1
    assert output.endswith(f"{error}\n")
    assert error.startswith("Error: e.csv")
    assert netgain("run", "--workflow-profile", "none", cwd=study.folder)[1].count(error) == 1


def test_without_our_logger_a_hook_prints_the_same_ending(first_run):
    study, lines = first_run
    output = netgain("run", "--workflow-profile", "none", "--forcerun", "manifest", cwd=study.folder)[1]
    assert "Building DAG of jobs" in output
    assert "\n".join(lines[lines.index("") :]) in output


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--configfile", "config/config.yaml", "dac"], "Error: 'dac' is nothing that this config makes."),
        (["--configfile", "absent.yaml"], "Error: absent.yaml cannot be read"),
        (["--cors", "2"], "Error: unrecognized arguments: --cors."),
    ],
)
def test_a_mistake_in_the_command_gives_one_line(first_run, arguments, message):
    code, output = netgain("run", *arguments, cwd=first_run[0].folder)
    (line,) = output.splitlines()
    assert (code, line[: len(message)]) == (1, message)


def test_targets_may_follow_the_config():
    files = [Path("a.yaml"), Path("b.yml"), Path("dca"), Path("results/cohort/flow.csv")]
    options = Namespace(configfile=files, config=["seed=2", "baseline"], targets=["meta"])
    free_targets(options)
    assert options.configfile == files[:2]
    assert options.config == ["seed=2"]
    assert options.targets == {"meta", "dca", "results/cohort/flow.csv", "baseline"}


@given(
    st.lists(st.builds(Verdict, SENTENCES, SENTENCES, SENTENCES), max_size=30),
    st.lists(SENTENCES, max_size=60),
    st.sampled_from([None, 79, 110]),
)
def test_the_ending_fits_its_screen_and_accounts_for_every_warning(verdicts, warnings, width):
    lines = ending(Summary(verdicts[:9], details=verdicts[9:]), warnings, report_places(5), height=40, width=width)
    assert len(lines) <= 40
    assert width is None or max(map(len, lines)) <= width
    assert "results/report.html" in "".join(lines[-2:])
    counted = [int(line.split()[1]) for line in lines if "more warnings" in line]
    assert sum(line.startswith("Warning: ") for line in lines) + sum(counted) == len(warnings)


def test_many_answers_give_the_main_sentences_alone_and_count_the_rest():
    verdicts = [Verdict(f"Question {n}?", f"Answer {n}.", "Numbers.") for n in range(12)]
    few = ending(Summary(verdicts[:1], details=verdicts[1:2]), [], [], height=40, width=None)
    assert few == ["", "Question 0?", "  Answer 0. Numbers.", "Question 1?", "  Answer 1."]
    many = ending(Summary(verdicts[:5], details=verdicts[5:]), [], [], height=40, width=None)
    assert many[-3:] == ["Question 4?", "  Answer 4.", "And 7 more answers: see the report."]
