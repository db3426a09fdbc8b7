"""The demo in the environment of environment.yml. Run it with `make test-conda`."""

import subprocess

import pytest

from support import ENVIRONMENT, ROOT, Study


def test_the_conda_environment_runs_the_demo(tmp_path):
    subprocess.run(["git", "clone", "--quiet", ROOT, clone := tmp_path / "clone"], check=True)
    prefix = ["--prefix", tmp_path / "environment"]
    for command in (
        ["create", *prefix, "--yes", "-f", "environment.yml"],
        ["run", *prefix, "snakemake", "--cores", "2"],
    ):
        subprocess.run(["micromamba", *command], cwd=clone, env=ENVIRONMENT, check=True)
    assert (clone / "results/report.html").is_file()
    assert Study(clone).table("dca/summary")["mcid"][0] == pytest.approx(0.00458, abs=3e-5)
