"""A real SLURM cluster of one node, on loopback, whose daemons and files are the tests' own."""

import getpass
import os
import shutil
import socket
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from lightning_fabric.plugins.environments.lightning import find_free_network_port

CONFIG = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={ports[0]}
SlurmdPort={ports[1]}
SlurmUser={user}
SlurmdUser={user}
AuthInfo=socket={home}/munge.socket,cred_expire=5
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SchedulerParameters=sched_interval=1,batch_sched_delay=0
KillWait=2
ReturnToService=2
NodeName={host} NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=test Nodes=ALL Default=YES State=UP
"""


def wait_until(condition, seconds=240):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "It did not happen in time."
        time.sleep(0.2)


def says(*command):
    return subprocess.run(command, capture_output=True, text=True).stdout.strip()


@pytest.fixture(scope="session")
def slurm():
    """Gives `wait_until` and `says`, with SLURM's commands pointed at the cluster."""
    path = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
    programs = {name: shutil.which(name, path=path) for name in ("munged", "slurmctld", "slurmd", "srun")}
    assert all(programs.values()), "This needs Debian's slurmctld, slurmd, slurm-client and munge, or their like."
    with tempfile.TemporaryDirectory() as home, pytest.MonkeyPatch.context() as patch:
        Path(home).chmod(0o755)
        for name in ("state", "spool"):
            Path(home, name).mkdir()
        Path(home, "munge.key").write_bytes(os.urandom(128))
        Path(home, "munge.key").chmod(0o600)
        known = {"host": socket.gethostname().split(".")[0], "user": getpass.getuser(), "home": home}
        Path(home, "slurm.conf").write_text(CONFIG.format(**known, ports=[find_free_network_port() for _ in range(2)]))
        patch.setenv("SLURM_CONF", f"{home}/slurm.conf")
        files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        daemons = [subprocess.Popen([programs["munged"], "-F", "--force", f"--socket={home}/munge.socket", *files])]
        try:
            wait_until(Path(home, "munge.socket").exists, 20)
            daemons += [subprocess.Popen([programs[name], "-D"]) for name in ("slurmctld", "slurmd")]
            wait_until(lambda: says("sinfo", "--noheader", "--format=%T") == "idle", 60)
            yield wait_until, says
        finally:
            if len(daemons) > 1:
                says("scancel", "--partition=test")
            for daemon in reversed(daemons):
                daemon.terminate()
                daemon.wait()
