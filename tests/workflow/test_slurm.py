"""The bundled profiles, against a real scheduler."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest
import yaml
from one_node_slurm import cluster, wait_for
from toy_benchmark import CONFIG, prepare, run

from proteinreg.benchmark.records import read_record
from proteinreg.bundled import WORKFLOW

RECORD = "results/toy/runs/sn_proj.test.json"
SMALL = {"methods": ["sn_proj"], "device": "auto", "augment": False, "extension": {"engine": "none"}}
# There is no accounting database to ask, and the default is to ask every 40 seconds.
POLLING = ["--slurm-status-command", "squeue", "--slurm-init-seconds-before-status-checks", "6"]


@pytest.fixture
def slurm():
    if not (Path("/usr/sbin/slurmctld").exists() and os.getuid() == 0) and "CI" not in os.environ:
        pytest.skip("needs root, and slurmctld, slurmd, slurm-client and munge")
    # munged wants every folder above its socket open to all, and pytest's are not.
    with tempfile.TemporaryDirectory(dir="/tmp", ignore_cleanup_errors=True) as folder:
        Path(folder).chmod(0o755)
        with cluster(Path(folder)) as environment:
            yield environment


def jobs(environment):
    """Each job's fields, by the rule that it ran."""
    text = subprocess.check_output(["scontrol", "--oneliner", "show", "job"], env=environment, text=True)
    found = [dict(word.split("=", 1) for word in line.split() if "=" in word) for line in text.splitlines()]
    return [job | {"rule": job["Comment"].split("_")[1]} for job in found if "Comment" in job]


def test_a_run_through_the_gpu_profile_survives_a_cancelled_job_and_gives_the_local_scores(slurm, tmp_path):
    (local := tmp_path / "local").mkdir()
    run(prepare(local, **SMALL, settings=CONFIG["settings"]), "tasks")
    remote = shutil.copytree(local, tmp_path / "remote")
    run(local, RECORD)
    own = ["--default-resources", "slurm_account=lab", "slurm_partition=ours"]
    options = ["--profile", "slurm-gpu", *own, *POLLING, "--seconds-between-status-checks", "2", "--cores", "2"]
    process = subprocess.Popen([sys.executable, "-m", "proteinreg", "run", *options, RECORD], cwd=remote, env=slurm)
    try:
        first = wait_for(lambda: [job for job in jobs(slurm) if job["JobState"] == "RUNNING"])[0]
        subprocess.run(["scancel", first["JobId"]], env=slurm, check=True)
        assert process.wait(300) == 0
    finally:
        process.kill()
    cancelled, *completed = submitted = jobs(slurm)
    assert [(job["rule"], job["JobState"]) for job in submitted] == [
        ("tune", "CANCELLED"),
        ("tune", "COMPLETED"),
        ("train", "COMPLETED"),
    ]
    assert {(job["Account"], job["Partition"], job["TresPerJob"]) for job in submitted} == {
        ("lab", "ours", "gres:gpu:1")
    }
    assert completed[0]["TimeLimit"] > cancelled["TimeLimit"]
    ours, theirs = ([r.outcome.scores.tolist() for r in read_record(f / RECORD).results] for f in (local, remote))
    assert ours == theirs


def test_the_cpu_profile_asks_for_no_gpu_and_downloads_stay_on_the_submitting_host(slurm, server, tmp_path):
    prepare(tmp_path, **SMALL, data=CONFIG["data"] | {"source": f"{server.url}/astral.fa"})
    server.files["/astral.fa"] = (tmp_path / "astral.fa").read_bytes()
    options = ["--profile", "slurm", *POLLING, "--seconds-between-status-checks", "2", "--until", "split"]
    subprocess.run([sys.executable, "-m", "proteinreg", "run", *options], cwd=tmp_path, env=slurm, check=True)
    assert [(job["rule"], job["JobState"], job.get("TresPerJob")) for job in jobs(slurm)] == [
        ("split", "COMPLETED", None)
    ]


@pytest.mark.parametrize(("profile", "gpus"), [("slurm", 0), ("local-gpu", 1)])
def test_only_gpu_profiles_give_training_a_gpu(profile, gpus, tmp_path):
    assert "default-resources" not in yaml.safe_load((WORKFLOW / "profiles" / profile / "config.yaml").read_text())
    planned = run(prepare(tmp_path, **SMALL), "--profile", profile, "--dry-run", "--executor", "dryrun").stdout
    assert planned.count(f"gpu={gpus}") == 2
