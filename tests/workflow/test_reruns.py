"""What reruns after each kind of change. The cohort is the base of the DAG and `dca` sits on top of it."""

import os
import shutil

import pytest

from cohorts import COLUMNS, export
from support import ROOT, Study

CONFIG = {
    "cohort": {"data": "data/export.csv", **COLUMNS, "incomplete": "drop"},
    "baseline": {"bootstrap": 20},
    "dca": {"tests_per_case": 100},
    "figures": {"dpi": 50},
    "disclosure": {"min_cell": 1},
}
DCA_EDIT = CONFIG | {"dca": {"tests_per_case": 200}}
BASE_EDIT = CONFIG | {"baseline": {"bootstrap": 30}}
SUMMARY, COEFFICIENTS = "results/dca/summary.csv", "results/baseline/coefficients.csv"
CHAIN = ["baseline_decisions", "baseline_refit", "cohort_tables", "dca_tables"]
FIGURES = ["baseline_figures", "cohort_figures", "dca_figures"]
EVERYTHING = sorted([*CHAIN, *FIGURES, "baseline_performance", "manifest", "paper_checklist", "report"])


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    study = Study(tmp_path_factory.mktemp("finished")).configure(CONFIG)
    export().to_csv(study.folder / "data/export.csv", index=False)
    assert study.run().jobs == EVERYTHING
    return study


@pytest.fixture
def study(finished, tmp_path):
    return Study(shutil.copytree(finished.folder, tmp_path / "study"))


def mcid(study):
    return study.table("dca/summary")["mcid"][0]


def as_fresh_clone(study):
    """What git would keep: config, data and tables, all with new time stamps."""
    for folder in ("work", "logs", ".snakemake"):
        shutil.rmtree(study.folder / folder)
    for path in filter(os.path.isfile, (study.folder / "results").rglob("*")):
        path.touch() if path.suffix == ".csv" else path.unlink()


def reordered(settings):
    return {key: reordered(settings[key]) for key in reversed(settings)} if isinstance(settings, dict) else settings


def test_touched_files_and_reordered_keys_run_nothing(study, tmp_path):
    study.root = tmp_path / "touched"
    for name in ("scripts", "workflow", "profiles"):
        shutil.copytree(ROOT / name, study.root / name)
    shutil.copy(ROOT / "Snakefile", study.root)
    for path in [*study.root.rglob("*.py"), study.folder / "data/export.csv"]:
        path.touch()
    run = study.configure(reordered(CONFIG)).run()
    assert run.jobs == []
    assert "Nothing to be done" in run.output
    assert "results/report.html" in run.output


def test_a_dry_run_of_an_edit_that_is_then_reverted_runs_nothing(study):
    assert "dca_tables" in study.configure(DCA_EDIT).run("--dry-run").jobs
    assert study.configure(CONFIG).run().jobs == []


def test_a_dca_edit_and_its_reversal_rerun_dca_alone(study, finished):
    jobs = study.configure(DCA_EDIT).run().jobs
    assert jobs == ["dca_figures", "dca_tables", "manifest", "paper_checklist", "report"]
    assert mcid(study) == 1 / 200
    assert study.configure(CONFIG).run(SUMMARY).jobs == ["dca_tables"]
    assert study.results()[SUMMARY] == finished.results()[SUMMARY]


def test_a_dca_edit_on_the_command_line_reruns_dca_alone(study):
    assert study.run(SUMMARY, "--config", "dca={tests_per_case: 200}").jobs == ["dca_tables"]
    assert mcid(study) == 1 / 200


def test_a_dca_edit_without_snakemakes_records_reruns_dca_alone(study):
    shutil.rmtree(study.folder / ".snakemake")
    assert study.configure(DCA_EDIT).run(SUMMARY).jobs == ["dca_tables"]


def test_a_base_edit_built_alone_leaves_the_rest_to_the_next_run(study):
    assert study.configure(BASE_EDIT).run(COEFFICIENTS).jobs == ["baseline_refit"]
    assert set(EVERYTHING) - set(study.run().jobs) == {"cohort_tables", "cohort_figures", "baseline_refit"}
    assert study.table("dca/summary")["resamples"][0] == 30


def test_data_replaced_by_an_older_file_rerun_everything_on_them(study):
    export(500).to_csv(path := study.folder / "data/export.csv", index=False)
    os.utime(path, (0, 0))
    assert study.run(SUMMARY).jobs == CHAIN
    assert study.table("cohort/flow")["count"][0] == 500


def test_a_base_edit_after_deleting_work_rebuilds_what_it_needs(study):
    shutil.rmtree(study.folder / "work")
    assert study.configure(BASE_EDIT).run(SUMMARY).jobs == CHAIN


def test_an_edit_of_the_library_reruns_everything(study, tmp_path):
    library = shutil.copytree(ROOT / "scripts/netgain", tmp_path / "library/netgain")
    environment = {"PYTHONPATH": str(library.parent)}
    assert study.run("--dry-run", environment=environment).jobs == []
    with (library / "core/net_benefit.py").open("a") as file:
        file.write("# edited\n")
    assert study.run("--dry-run", environment=environment).jobs == EVERYTHING


def test_a_fresh_clone_reruns_everything_to_the_same_bytes_on_two_cores(study, finished):
    as_fresh_clone(study)
    (study.folder / "data/private/pseudonym.key").unlink()
    assert study.run(cores=2).jobs == EVERYTHING
    assert study.results() == finished.results()


def test_a_dca_edit_in_a_fresh_clone_is_not_hidden_by_the_committed_table(study):
    as_fresh_clone(study)
    assert study.configure(DCA_EDIT).run(SUMMARY).jobs == CHAIN
    assert mcid(study) == 1 / 200


def test_a_figure_edit_reruns_figures_and_the_report_alone(study):
    jobs = study.configure(CONFIG | {"figures": {"dpi": 60}}).run("--dry-run").jobs
    assert jobs == [*FIGURES, "report"]


def test_absent_data_are_an_error_even_when_their_results_are_there(study):
    (study.folder / "data/export.csv").unlink()
    (line,) = study.run(fails=True).errors
    assert line.startswith("cohort.data is 'data/export.csv', which is not a file")
    assert not (study.folder / "results/report.html").exists()


def test_a_restored_table_is_made_again_even_with_its_own_provenance(study, finished):
    study.configure(DCA_EDIT).run(SUMMARY)
    for path in (SUMMARY, "results/dca/curves.csv", "results/dca/provenance.json"):
        shutil.copyfile(finished.folder / path, study.folder / path)
    assert study.run(SUMMARY).jobs == ["dca_tables"]
    assert mcid(study) == 1 / 200


def test_touch_does_not_make_old_results_current(study):
    study.configure(BASE_EDIT).run("--touch")
    assert study.run(SUMMARY).jobs == ["baseline_decisions", "baseline_refit", "dca_tables"]
    assert study.table("dca/summary")["resamples"][0] == 30


def test_a_dropped_analysis_leaves_the_manifest_with_a_warning_and_is_not_deleted(study):
    run = study.configure(CONFIG | {"dca": None}).run()
    assert "Warning: Moved to work/stale/" in run.output
    assert not study.table("manifest")["path"].str.contains("dca").any()
    assert (study.folder / "work/stale/dca/summary.csv").exists()
