"""The manual's pages, and the commands and configs that they show."""

import os
import re
import subprocess
import sys
from pathlib import Path

import yaml

from browser import raw_names
from support import ENVIRONMENT, ROOT, demo_config

PAGES = [ROOT / "README.md", ROOT / "config/README.md", *sorted((ROOT / "docs").glob("*.md"))]
TUTORIAL = ROOT / "docs/tutorial.md"
OWN_STUDY = ROOT / "docs/own-study.md"


def blocks(page, language):
    text = page.read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, flags=re.MULTILINE | re.DOTALL)


def commands(page):
    lines = (line for block in blocks(page, "sh") for line in block.replace("\\\n", "").splitlines())
    return [" ".join(line.split(" #")[0].split()) for line in lines]


def typed(lines, folder):
    """What a shell prints for those lines."""
    path = {"PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    script = "\n".join(["exec 2>&1", *lines])
    done = subprocess.run(
        ["bash", "-ec", script], cwd=folder, env=ENVIRONMENT | path, stdout=subprocess.PIPE, text=True
    )
    assert done.returncode == 0, done.stdout[-6000:]
    return done.stdout


def _whole(text):
    """A page's config. One that builds on a cohort and shows none gets the demo's."""
    config = yaml.safe_load(text)
    if "cohort" not in config and re.search(r"^(layer|sweeps):|from_cohort", text, flags=re.MULTILINE):
        return demo_config("cohort") | {"baseline": {"bootstrap": 0}, "dca": None} | config
    return config


CONFIGS = {path.name: yaml.safe_load(path.read_text()) for path in sorted((ROOT / "config/examples").glob("*.yaml"))}
CONFIGS |= {
    f"{page.name}-{number}": _whole(text)
    for page in PAGES
    if page != OWN_STUDY
    for number, text in enumerate(blocks(page, "yaml"), 1)
}


def run_to_its_report(study, config):
    """Run a config, and hold that each of its sections has results."""
    study.configure(config | {"figures": {"dpi": 50}}).run()
    reported = set(study.table("manifest")["path"].str.split("/").str[1])
    sections = {key for key, value in config.items() if isinstance(value, dict)} - {"baseline", "disclosure", "labels"}
    assert reported >= sections
    assert not raw_names((study.folder / "results/report.html").read_text())
