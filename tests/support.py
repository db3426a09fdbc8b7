"""A study in a temporary folder that runs the real command, and where the tests' figures are."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
import zipfile
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

import pandas as pd
import pytest
import yaml

from netgain.config.load import check_config
from netgain.pipeline.workers import CAN_FORK, Forks
from netgain.tables.reader import read_table
from netgain.tables.writer import read_result

ROOT = Path(__file__).parents[1]
REFERENCE = ROOT / "tests" / "reference"
# Without bytecode, every job's imports take three times as long.
ENVIRONMENT = {key: value for key, value in os.environ.items() if key != "PYTHONDONTWRITEBYTECODE"}
NETGAIN = [sys.executable, "-c", "from netgain.cli import main; main()"]
# The `snakemake` command, less the garbage collections that take a fifth of its start.
SNAKEMAKE = [sys.executable, "-c", "import gc; gc.disable(); from snakemake.cli import main; gc.freeze(); main()"]


def netgain(*arguments, cwd, **options):
    """The exit code and the output of the `netgain` command."""
    command = [*NETGAIN, *map(str, arguments)]
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options
    )
    assert "Traceback" not in done.stdout, done.stdout[-6000:]
    return done.returncode, done.stdout


def unshipped(path):
    """A file that may not be redistributed, from a folder `shared` beside the checkout; else skip the test."""
    file = ROOT.parent / "shared" / path
    if not file.exists():
        pytest.skip(f"{file.name} may not be redistributed and is not on this machine")
    return file


def demo_config(*sections):
    """The demo's config, or only those sections of it."""
    config = yaml.safe_load((ROOT / "config" / "config.yaml").read_text())
    return {key: config[key] for key in sections or config}


def checked(config):
    """`config` with its defaults, as the rules see it. Paths are relative to the current folder."""
    return check_config(config, ROOT)


def read(path, columns=(), **options):
    """A `Reader` for library tests."""
    return read_table(path, columns, **options)


def unpacked(path):
    """A file's bytes; for a zip archive, such as a workbook or a wheel, those of its names and members."""
    if not zipfile.is_zipfile(path):
        return path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        return b"\n".join(name.encode() + archive.read(name) for name in archive.namelist())


@dataclass(frozen=True)
class Run:
    code: int
    output: str

    @property
    def jobs(self):
        """The rules that ran, or would in a dry run, less those that are only targets."""
        blocks = re.findall(r"^(?:local)?rule (\w+):\n((?:    .*\n)+)", self.output, flags=re.MULTILINE)
        steps = re.findall(r"^\[\d+/\d+\] (\w+)", self.output, flags=re.MULTILINE)
        return sorted(steps or (rule for rule, block in blocks if "    output:" in block))

    @property
    def errors(self):
        """Our own error lines."""
        return [line.removeprefix("Error: ") for line in self.output.splitlines() if line.startswith("Error: ")]


_WITH_SNAKEMAKE = Forks()
_CALL = """
import atexit, os, sys
from snakemake.cli import main

os.chdir({folder!r})
os.environ.clear()
os.environ.update({environment!r})
output = os.open({output!r}, os.O_WRONLY | os.O_CREAT | os.O_APPEND)
os.dup2(output, 1)
os.dup2(output, 2)
sys.argv = ["snakemake", *{arguments!r}]
try:
    main()
finally:
    atexit._run_exitfuncs()
"""


def _forked_snakemake(arguments, folder):
    """The `snakemake` command in a fork of a process that has imported it, which saves a second on each call."""
    with tempfile.TemporaryDirectory() as scratch:
        script = Path(scratch, "call.py")
        output = Path(scratch, "output.txt")
        script.write_text(
            _CALL.format(folder=str(folder.resolve()), environment=ENVIRONMENT, output=str(output), arguments=arguments)
        )
        _WITH_SNAKEMAKE.prepare(["snakemake.cli", "snakemake.workflow", "jsonschema"])
        return Run(_WITH_SNAKEMAKE.run(str(script), nullcontext), output.read_text())


class Study:
    """A folder with the demo's input files, in which `run` calls Snakemake."""

    def __init__(self, folder, root=ROOT):
        self.folder, self.root = Path(folder), root
        if not (self.folder / "data").exists():
            shutil.copytree(ROOT / "data", self.folder / "data", ignore=shutil.ignore_patterns("private"))

    def configure(self, config):
        (self.folder / "config").mkdir(exist_ok=True)
        (self.folder / "config" / "config.yaml").write_text(yaml.safe_dump(config, sort_keys=False))
        return self

    def command(self, *arguments, cores=1):
        return [*SNAKEMAKE, "-s", str(self.root / "Snakefile"), f"--cores={cores}", *map(str, arguments)]

    def run(self, *arguments, cores=1, fails=False, environment=None):
        command = self.command(*arguments, cores=cores)
        if CAN_FORK and environment is None and "PYTEST_CURRENT_TEST" in os.environ:  # a benchmark times the imports
            done = _forked_snakemake(command[len(SNAKEMAKE) :], self.folder)
        else:
            pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
            ended = subprocess.run(command, cwd=self.folder, env=ENVIRONMENT | (environment or {}), **pipes)
            done = Run(ended.returncode, ended.stdout)
        assert bool(done.code) == fails, done.output[-6000:]
        assert "Traceback" not in done.output, done.output[-6000:]
        return done

    def table(self, name, **options) -> pd.DataFrame:
        """results/<name>.csv"""
        return read_result(self.folder / "results" / f"{name}.csv", **options)

    def read_bytes(self, *folders):
        """Every file under `folders`, workbooks unzipped, as one string of bytes to search."""
        files = [path for folder in folders for path in (self.folder / folder).rglob("*") if path.is_file()]
        return b"\n".join(map(unpacked, files))

    def results(self):
        """The bytes of everything under results/."""
        files = (path for path in (self.folder / "results").rglob("*") if path.is_file())
        return {path.relative_to(self.folder).as_posix(): path.read_bytes() for path in files}
