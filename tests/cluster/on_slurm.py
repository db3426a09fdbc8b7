"""The demo on a real single-node Slurm that listens on loopback only. Run it with `make test-cluster`."""

import os
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

from support import ROOT, Study, demo_config

# The plugin drops SLURM_CONF before its inner srun, so the file has to be at the default place.
DEFAULT_CONF = Path("/etc/slurm/slurm.conf")
CONF = """\
ClusterName=local
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
SlurmUser=root
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthType=auth/munge
AuthInfo=socket={home}/munge.sock
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/ctld.pid
SlurmdPidFile={home}/d.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
MinJobAge=3600
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SchedulerParameters=batch_sched_delay=0
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
"""
# There is no accounting database, so sacct would never see a job end.
QUICK = [
    "--slurm-status-command=squeue",
    "--slurm-init-seconds-before-status-checks=2",
    "--seconds-between-status-checks=2",
]


def wait_for(ready, what):
    for _ in range(60):
        if ready():
            return
        time.sleep(0.5)
    pytest.fail(f"{what} did not start")


@pytest.fixture
def slurm():
    if os.geteuid() or not all(map(shutil.which, ["slurmctld", "slurmd", "munged"])):
        pytest.fail("this test needs root, and Debian's packages slurm-wlm and munge")
    if os.path.lexists(DEFAULT_CONF):
        pytest.fail(f"{DEFAULT_CONF} exists, and this test will not replace it")
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        home.chmod(0o755)
        (home / "slurm.conf").write_text(CONF.format(host=socket.gethostname().split(".")[0], home=home))
        DEFAULT_CONF.symlink_to(home / "slurm.conf")
        stack.callback(DEFAULT_CONF.unlink)

        def start(*command):
            daemon = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(daemon.terminate)

        subprocess.run(["mungekey", "-c", "-k", home / "munge.key"], check=True)
        files = {"key-file": "key", "socket": "sock", "pid-file": "pid", "seed-file": "seed"}
        start("munged", "-F", *(f"--{option}={home}/munge.{end}" for option, end in files.items()))
        wait_for((home / "munge.sock").exists, "munged")
        start("slurmctld", "-D")
        start("slurmd", "-D")
        wait_for(lambda: subprocess.getoutput("sinfo -h -o %t") == "idle", "Slurm")
        yield


def test_the_demo_on_slurm_gives_the_tables_of_a_local_run(slurm, tmp_path):
    local, cluster = (Study(tmp_path / name).configure(demo_config()) for name in ("local", "cluster"))
    local.run(cores=2)
    run = cluster.run("--profile", ROOT / "profiles/slurm", *QUICK, cores=2)
    assert run.output.count("has been submitted with SLURM jobid") > 10
    tables = [
        {path: content for path, content in s.results().items() if path.endswith(".csv")} for s in (local, cluster)
    ]
    assert tables[0] == tables[1]
