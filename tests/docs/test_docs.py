"""The manual's configs suit their data, its commands run, and its links, references and rule graph are true."""

import re
import runpy
import tomllib

import pandas as pd
import pytest
import yaml

from cohorts import export
from manual import CONFIGS, OWN_STUDY, PAGES, TUTORIAL, blocks, commands, run_to_its_report, typed
from netgain.analyses.cohort.stand_in import StandInRecipe, stand_in
from netgain.core import typed as settings
from netgain.core.streams import stream
from netgain.pipeline.check import check_study
from netgain.prediction.given import read_coefficients
from netgain.report.references import works
from netgain.tables.workbook_writer import frame_rows, workbook_bytes
from support import ROOT, checked, demo_config, read

# Mixtures of sections that no other test takes through the workflow. `make test-examples` runs every config.
RUN_WHOLE = ["validate_equation.yaml", "marker_study.yaml"]
# Commands that install something or take minutes. The packaging, demo and cluster tests do what they do.
ELSEWHERE = [
    "make",
    "make test",
    "pip install .",
    "netgain run --cores 2 --configfile config/examples/minimal.yaml",
    'pip install ".[slurm]"',
    "netgain run --profile profiles/slurm",
    "micromamba create -f environment.yml",
    "micromamba run -n netgain snakemake --cores 2",
]


@pytest.fixture(scope="module")
def synthetic(tmp_path_factory):
    """The synthetic cohort as a file, since `check` passes over one that is still to be made."""
    recipe = settings.typed(StandInRecipe, checked(demo_config("cohort"))["derived"]["stand_in"])
    published = read_coefficients(recipe.published, read)
    rows = stand_in(recipe, pd.read_csv(str(recipe.profiles)), published, stream(recipe.seed, "stand_in"))
    path = tmp_path_factory.mktemp("synthetic") / "export.csv"
    rows.to_csv(path, index=False)
    return str(path)


@pytest.mark.parametrize("name", CONFIGS)
def test_an_example_config_is_valid_and_its_models_fit_its_data(name, synthetic, tmp_path, monkeypatch):
    monkeypatch.chdir(ROOT)
    config = CONFIGS[name]
    if config.get("cohort", {}).get("data") == "synthetic":
        config = config | {"cohort": config["cohort"] | {"data": synthetic}}
    (tmp_path / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
    findings, problems = check_study(tmp_path / "config.yaml", ROOT)
    assert not problems
    assert findings


@pytest.mark.parametrize("name", RUN_WHOLE)
def test_an_example_config_runs_to_a_report_of_its_own_sections(study, name):
    run_to_its_report(study, CONFIGS[name])


def test_the_commands_for_a_study_of_ones_own_are_accepted(tmp_path):
    """Runs are dry here: the tutorial's is the real one."""
    (tmp_path / "export.xlsx").write_bytes(workbook_bytes({"Sheet1": frame_rows(export())}))
    (tmp_path / "edited.yaml").write_text(blocks(OWN_STUDY, "yaml")[0])
    lines = [line for line in commands(OWN_STUDY) if line not in ELSEWHERE]
    lines = [re.sub(r"^netgain run(?!.* --(dry-run|unlock))", "netgain run --dry-run", line) for line in lines]
    lines.insert(lines.index("netgain check"), "cp ../edited.yaml config/config.yaml")
    printed = typed(lines, tmp_path)
    assert "No problems found" in printed
    assert "models_validate" in printed
    assert "layer_scenario" in printed


def test_the_manual_shows_no_command_that_goes_unchecked():
    shown = {line for page in PAGES for line in commands(page)}
    assert shown <= {*ELSEWHERE, *commands(OWN_STUDY), *commands(TUTORIAL)}
    assert shown >= {*ELSEWHERE}


def test_the_slow_commands_name_targets_extras_files_and_an_environment_that_exist():
    def named(pattern):
        found = {name for line in ELSEWHERE for name in re.findall(pattern, line)}
        assert found, pattern
        return found

    targets = re.findall(r"^([\w-]+):", (ROOT / "Makefile").read_text(), flags=re.MULTILINE)
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    assert named(r"^make (\S+)") <= {*targets}
    assert named(r"\.\[(\w+)\]") <= {*extras}
    assert named(r" -n (\S+)") == {yaml.safe_load((ROOT / "environment.yml").read_text())["name"]}
    assert [path for path in named(r" (?:--configfile|--profile|-f) (\S+)") if not (ROOT / path).exists()] == []


def test_the_config_reference_is_the_schemas_and_explains_every_key():
    page = runpy.run_path(str(ROOT / "docs/config_reference.py"))["page"]()
    assert page == (ROOT / "docs/config.md").read_text(), "run `make docs`"
    assert not [line for line in page.splitlines() if line.endswith("|  |")]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), flags=re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text()
    assert not [page.name for page in (ROOT / "docs").glob("*.md") if f"(docs/{page.name})" not in readme]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_each_work_that_is_cited_is_in_the_references_and_only_there(page):
    text = " ".join(page.read_text().split())
    listed = {(author.split()[-1], year[:4]) for author, year in works()}
    cited = re.findall(r"([A-ZÀ-Ý][\w-]+)(?:'s)?(?: et al\.|(?:, [A-Z]\w+)? and [A-Z]\w+) \(?((?:19|20)\d\d)\b", text)
    assert not [(author, year) for author, year in cited if (author.casefold(), year) not in listed]
    assert not re.findall(r"(?:19|20)\d\d;\d+", text)


def test_the_rule_graph_is_snakemakes(study):
    dot = study.configure(demo_config()).run("--rulegraph").output
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', dot))
    edges = {(names[source], names[target]) for source, target in re.findall(r"(\d+) -> (\d+)", dot)}
    (drawn,) = blocks(ROOT / "docs/architecture.md", "mermaid")
    shown = {(a, b) for a, targets in re.findall(r"(\w+) --> (.*)", drawn) for b in targets.split(" & ")}
    assert shown == {
        (a, b) for a, b in edges if not re.fullmatch(r"all|manifest|report|paper_checklist|\w+_figures", b)
    }
