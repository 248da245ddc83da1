"""A real SLURM of one node and one pretended GPU, on loopback. It needs root, and Debian's packages."""

import os
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress


def wait_for(condition, seconds=120):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end, "timed out"
        time.sleep(0.1)
    return found


def _free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def _configuration(folder):
    settings = {
        "ClusterName": "test",
        "SlurmctldHost": "localhost(127.0.0.1)",
        "SlurmctldPort": _free_port(),
        "SlurmdPort": _free_port(),
        "CommunicationParameters": "NoCtldInAddrAny,NoInAddrAny",
        "SlurmUser": "root",
        "AuthInfo": f"socket={folder}/munge.socket",
        "StateSaveLocation": folder / "state",
        "SlurmdSpoolDir": folder / "spool",
        "ProctrackType": "proctrack/linuxproc",
        "TaskPlugin": "task/none",
        "MpiDefault": "none",
        "MailProg": "/bin/true",
        "SelectType": "select/cons_tres",
        "SelectTypeParameters": "CR_Core_Memory",
        "SchedulerParameters": "batch_sched_delay=0,sched_interval=1",
        "SlurmdParameters": "config_overrides",
        "KillWait": 2,
        "GresTypes": "gpu",
        "NodeName": "localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=32000 Gres=gpu:fake:1",
    }
    for daemon in ("Slurmctld", "Slurmd"):
        settings |= {f"{daemon}PidFile": folder / f"{daemon}.pid", f"{daemon}LogFile": folder / f"{daemon}.log"}
    partitions = ["PartitionName=other Nodes=localhost Default=YES", "PartitionName=ours Nodes=localhost"]
    return "\n".join([*(f"{key}={value}" for key, value in settings.items()), *partitions, ""])


@contextmanager
def cluster(folder):
    """Yields the environment in which SLURM's commands reach it."""
    (folder / "slurm.conf").write_text(_configuration(folder))
    (folder / "gres.conf").write_text("Name=gpu Type=fake File=/dev/null\n")
    # Snakemake's job-step plugin drops SLURM_CONF before it calls srun.
    (folder / "srun").write_text(f'#!/bin/sh\nSLURM_CONF={folder}/slurm.conf exec /usr/bin/srun "$@"\n')
    (folder / "srun").chmod(0o755)
    path = f"{folder}:{os.environ['PATH']}:/usr/sbin"
    environment = os.environ | {"SLURM_CONF": f"{folder}/slurm.conf", "PATH": path}

    def call(*command):
        return subprocess.run(command, env=environment, capture_output=True, text=True, check=True).stdout

    try:
        call("mungekey", "-c", "-k", folder / "munge.key")
        files = (f"--{kind}-file={folder}/munge.{kind}" for kind in ("key", "pid", "log", "seed"))
        call("munged", f"--socket={folder}/munge.socket", *files)
        call("slurmctld", "-c")
        call("slurmd", "-N", "localhost")
        wait_for(lambda: "idle" in call("sinfo", "-h", "-o", "%T"))
        yield environment
        call("scancel", "--user", "root")
    finally:
        for name in ("Slurmd", "Slurmctld", "munge"):
            with suppress(FileNotFoundError, ProcessLookupError):
                os.kill(int((folder / f"{name}.pid").read_text()), signal.SIGTERM)
