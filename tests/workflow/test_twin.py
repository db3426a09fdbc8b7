"""Two copies that are drawn side by side still appear together or not at all."""

import json
import subprocess
import sys

import pytest

from netgain.pipeline.twin import MAY_FORK
from netgain.pipeline.workers import CAN_FORK
from support import ENVIRONMENT

pytestmark = pytest.mark.skipif(not CAN_FORK, reason="jobs are not forked on this system")

SCRIPT = """
import os
from types import SimpleNamespace

from netgain.errors import InputError
from netgain.pipeline.step import Step


class Files(dict):
    __getattr__ = dict.__getitem__

    def __iter__(self):
        return (path for paths in self.values() for path in paths)


snakemake = SimpleNamespace(
    rule="draw", wildcards=(), threads=1, log=["job.log"],
    input=Files(settings="settings.json", policy="settings.json"),
    output=Files(page=["work/exact/page.html", "results/page.html"]),
)
with Step(globals()) as step:
    for copy in step.copies_to_draw():
        copy.write_bytes("page", f"{{copy.min_cell}} {{os.getpid()}}".encode())
        {then}
"""


def run(folder, then="pass"):
    (folder / "settings.json").write_text(json.dumps({"settings": {"min_cell": 5}}))
    command = [sys.executable, "-c", SCRIPT.format(then=then)]
    code = subprocess.run(command, cwd=folder, env=ENVIRONMENT | {MAY_FORK: "1"}, check=False).returncode
    return code, sorted(folder.rglob("*page.html*")), (folder / "job.log").read_text().splitlines()


def test_each_copy_has_a_process_of_its_own(tmp_path):
    code, pages, _ = run(tmp_path)
    shared, exact = (page.read_text().split() for page in pages)
    assert (code, shared[0], exact[0]) == (0, "5", "1")
    assert shared[1] != exact[1]


@pytest.mark.parametrize(
    ("then", "line"),
    [
        ("if copy.exact: raise InputError('Mend it.')", "Error: Mend it."),
        ("if not copy.exact: raise InputError('Mend it.')", "Error: Mend it."),
        ("raise InputError('Mend it.')", "Error: Mend it."),
        ("if not copy.exact: os.kill(os.getpid(), 9)", "Error: the process that drew the copy to share was killed."),
    ],
)
def test_a_failure_of_either_leaves_one_line_and_no_file(tmp_path, then, line):
    code, pages, (logged,) = run(tmp_path, then)
    assert (code, pages) == (1, [])
    assert logged.startswith(line)
