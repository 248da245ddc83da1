"""The package as others get it: a wheel or a git URL, used outside the checkout."""

import os
import re
import subprocess
import sys
import sysconfig
import tomllib
import zipfile

import pytest
import yaml
from packaging.requirements import Requirement
from support import CHECKOUT, INPUTS, assert_clear_error

PROJECT = tomllib.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
NEEDED = {found.name: found for found in map(Requirement, PROJECT["dependencies"])}


def wheel(source, folder):
    options = ["--quiet", "--no-deps", "--no-build-isolation", "--no-index", "--wheel-dir", folder]
    subprocess.run([sys.executable, "-m", "pip", "wheel", *options, source], check=True)
    return next(folder.glob("*.whl"))


@pytest.mark.parametrize(("name", "torch"), [("cpu", "pytorch-cpu"), ("cuda", "pytorch-gpu"), ("blast", "pytorch-cpu")])
def test_conda_environments_agree_with_the_project(name, torch):
    *conda, pip = yaml.safe_load((CHECKOUT / "envs" / f"{name}.yaml").read_text())["dependencies"]
    assert {f"python{PROJECT['requires-python']}", f"{torch}{NEEDED['torch'].specifier}"} <= set(conda)
    assert pip["pip"] == [line for line in PROJECT["dependencies"] if not line.startswith("torch")]


def test_pinned_versions_agree_with_the_project():
    pins = dict(re.findall(r"^([\w-]+)\S*==(\S+)", (CHECKOUT / "envs/requirements.txt").read_text(), re.MULTILINE))
    assert pins.keys() == NEEDED.keys()
    assert all(version in NEEDED[name].specifier for name, version in pins.items())


@pytest.mark.skipif(not (CHECKOUT / ".git").exists(), reason="needs a git checkout")
def test_a_git_url_gives_the_workflow_and_its_data(tmp_path):
    names = zipfile.ZipFile(wheel(f"git+{CHECKOUT.as_uri()}", tmp_path)).namelist()
    for name in ("workflow/Snakefile", "workflow/presets/demo.yaml", "data/background.fa.gz", "config.yaml"):
        assert f"proteinreg/_bundled/{name}" in names


def test_a_wheel_runs_the_demo_trains_and_scans_though_its_folder_is_read_only(tmp_path):
    """The new environment borrows this one's libraries, but does not see the checkout."""
    venv, work = tmp_path / "venv", tmp_path / "work"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", venv], check=True)
    packages = next(venv.glob("lib/*/site-packages"))
    install = [sys.executable, "-m", "pip", "--python", venv / "bin/python", "install", "--no-deps", "--no-compile"]
    subprocess.run([*install, "--quiet", wheel(CHECKOUT, tmp_path)], check=True)
    (packages / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    # Root ignores permissions, but cannot make a folder where a file lies.
    for package in packages.glob("proteinreg/**/__init__.py"):
        (package.parent / "__pycache__").touch()
    work.mkdir()

    def call(*arguments):
        environment = {key: value for key, value in os.environ.items() if key not in ("PYTHONPATH", "NUMBA_CACHE_DIR")}
        environment["XDG_CACHE_HOME"] = str(tmp_path / "cache")
        return subprocess.check_output([venv / "bin/proteinreg", *arguments], cwd=work, env=environment, text=True)

    smaller = "methods=[none]", "augment=false", "training={epochs: 2}", "extension={engine: none}"
    assert "none" in call("run", "--preset", "demo", "--cores", "1", "--config", *smaller)
    assert list((tmp_path / "cache/numba").rglob("*forward*.nbi"))
    call("train", packages / "proteinreg/_bundled/data/example/globins.fa", "-o", "model", "--features", "onehot")
    assert "\nmodel\tP02185\t" in call("scan", "model", "--targets", INPUTS / "clean.fa")
    call("init")
    assert (work / "config.yaml").read_text() == (CHECKOUT / "config.yaml").read_text()


def test_python_versions_are_those_with_wheels_everywhere():
    """pyopal has none for 3.14."""
    assert PROJECT["requires-python"] == ">=3.11,<3.14"
    assert "(3, 11) <= sys.version_info < (3, 14)" in (CHECKOUT / "Makefile").read_text()


def test_windows_is_refused_in_words():
    code = "import signal; del signal.SIGHUP; from proteinreg.cli import main; main()"
    result = subprocess.run([sys.executable, "-c", code, "--version"], capture_output=True, text=True, check=False)
    assert_clear_error(result, 1, "Linux and macOS", "WSL")


def test_only_blast_needs_a_channel_beside_conda_forge():
    channels = {path.stem: yaml.safe_load(path.read_text())["channels"] for path in CHECKOUT.glob("envs/*.yaml")}
    assert [name for name, used in channels.items() if "bioconda" in used] == ["blast"]


def test_the_workflow_catalog_finds_what_it_looks_for():
    usage = yaml.safe_load((CHECKOUT / ".snakemake-workflow-catalog.yml").read_text())["usage"]
    assert usage["software-stack-deployment"]["conda"]
    assert (CHECKOUT / "workflow/Snakefile").exists()
    links = re.findall(r"\]\((.*?)\)", (CHECKOUT / "config/README.md").read_text())
    assert [link for link in links if (CHECKOUT / "config" / link).exists()] == links != []


def test_a_login_node_tells_conda_that_gpu_jobs_will_have_cuda(tmp_path):
    snakefile = f'include: "{CHECKOUT}/workflow/Snakefile"\nprint("override", os.environ.get("CONDA_OVERRIDE_CUDA"))\n'
    (tmp_path / "Snakefile").write_text(snakefile)
    command = [sys.executable, "-m", "snakemake", "--list-rules", "--config", "preset=demo", "device=cuda"]
    environment = {name: value for name, value in os.environ.items() if name != "CONDA_OVERRIDE_CUDA"}
    assert "override 12." in subprocess.check_output(command, cwd=tmp_path, env=environment, text=True)
