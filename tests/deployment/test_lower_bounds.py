"""The oldest versions that pyproject.toml admits. It downloads about 250 MB, so it runs only with CI set."""

import os
import subprocess
import sys
import sysconfig
import tomllib

import pytest
from support import CHECKOUT, INPUTS


@pytest.mark.skipif("CI" not in os.environ, reason="needs a package index; set CI=true")
@pytest.mark.skipif(sys.version_info >= (3, 12), reason="the oldest versions have wheels for Python 3.11")
def test_the_commands_run_on_the_lower_bounds(tmp_path, tiny_esm2):
    """torch alone is borrowed from this environment, because its oldest build is gigabytes."""
    needed = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]["dependencies"]
    pins = [line.replace(">=", "==") for line in needed if not line.startswith("torch")]
    venv = tmp_path / "venv"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    python = venv / "bin/python"
    install = [sys.executable, "-m", "pip", "--python", python, "install", "-q", "--no-compile", "--prefer-binary"]
    subprocess.run([*install, *pins], check=True)
    (next(venv.glob("lib/*/site-packages")) / "torch.pth").write_text(sysconfig.get_path("purelib"))
    environment = os.environ | {"PYTHONPATH": str(CHECKOUT), "NUMBA_CACHE_DIR": str(tmp_path / "numba")}

    def call(*arguments):
        command = [python, "-m", "proteinreg", *arguments]
        return subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)

    formats = INPUTS / "formats"
    assert "--features" in call("train", "--help")
    assert '"auroc": 0.75' in call("evaluate", formats / "by-task.tsv")
    call("train", formats / "one.fa", "-o", "model", "--features", "onehot", "--threads", "1")
    assert "\nmodel\tg1\t" in call("scan", "model", "--targets", formats / "family.msf", "--html", "hits.html")
    smaller = "methods=[svm_spectrum]", "data={only: [g.14.1.2, g.39.1.3]}"
    call("run", "--preset", "demo", "--cores", "1", "--config", *smaller)
    assert (tmp_path / "results/demo/report/index.html").exists()
