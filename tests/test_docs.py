"""The examples of the README and of docs/, and their links."""

import re
import shlex
import subprocess
import sys

import pytest
import yaml
from support import CHECKOUT, proteinreg
from typer.testing import CliRunner

from proteinreg.benchmark.config.loading import load_config
from proteinreg.cli import app

PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


def examples(language):
    blocks = ((page, re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)) for page in PAGES)
    return [pytest.param(text, id=f"{page.stem}-{i}") for page, texts in blocks for i, text in enumerate(texts)]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("data", "examples"):
        (tmp_path / name).symlink_to(CHECKOUT / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.mark.parametrize("text", examples("python"))
def test_python_runs(text, folder):
    names = {}
    exec(text, names)
    assert names.keys() & {"model", "hits"}


@pytest.mark.parametrize("text", examples("yaml"))
def test_configs_are_valid(text, folder):
    config = yaml.safe_load(text)
    assert config.keys() <= load_config(config).model_fields_set


@pytest.mark.parametrize("text", examples("snakemake"))
def test_snakefiles_plan(text, folder):
    (folder / "Snakefile").write_text(text)
    assert "homology_report" in subprocess.check_output([sys.executable, "-m", "snakemake", "--dry-run"], text=True)


@pytest.mark.parametrize("text", examples("sh"))
def test_commands_run(text, folder):
    """Workflows are only planned."""
    for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
        if program == "make":
            assert f"\n{words[0]}:" in (CHECKOUT / "Makefile").read_text()
        elif program == "proteinreg" and words[0] == "run":
            result = proteinreg("run", "--dry-run", *words[1:])
            assert result.returncode == 0, result.stderr
        elif program == "proteinreg":
            assert CliRunner().invoke(app, words, catch_exceptions=False).exit_code == 0
        else:
            assert all((folder / word).exists() or (CHECKOUT / word).exists() for word in words if "." in word)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists()
        assert not anchor or f"# {anchor.replace('-', ' ')}\n" in target.read_text().lower().replace("-", " ")
