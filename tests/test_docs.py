"""The examples of the README and of docs/, and their links."""

import argparse
import re
import runpy
import subprocess
import sys
import textwrap

import pytest
import typer
import yaml
from support import CHECKOUT, proteinreg, snakemake
from typer.testing import CliRunner

from proteinreg.benchmark.config.loading import load_config
from proteinreg.cli import app
from proteinreg.embedding.encoder import Encoder
from proteinreg.search.indexing import finished_index

PAGES = [CHECKOUT / "README.md", CHECKOUT / "CHANGELOG.md", *sorted((CHECKOUT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(?P<language>\w*)\n(?P<fenced>(?s:.*?))^```|(?<=\n\n)(?P<indented>(?: {4}.*\n)+)", re.M)
PROGRAMS = ("proteinreg ", "python ", "make ", "snakemake ")
# bash finds no program on an empty path, and reports the words of each command in place of running it.
RECORDER = r"""exec 3>&1; PATH=/nowhere; command_not_found_handle() { printf '%s\0' "$@" >&3; echo >&3; }"""


def examples(language):
    blocks = ((page, [b for b in BLOCK.finditer(page.read_text()) if b["language"] == language]) for page in PAGES)
    return [pytest.param(b["fenced"], id=f"{page.stem}-{i}") for page, found in blocks for i, b in enumerate(found)]


def scripts_in(text):
    """Each block of commands, and whether it is fenced. An indented block may need files that only its reader has."""
    for block in BLOCK.finditer(text):
        if block["language"] == "sh":
            yield block["fenced"], True
        elif block["indented"] and block["indented"].lstrip().startswith(PROGRAMS):
            yield textwrap.dedent(block["indented"]), False


def commands_in(script):
    """The words of each command, as bash expands them. A file that a command's output goes to is left empty."""
    recorded = subprocess.check_output(["bash", "-ec", f"{RECORDER}\n{script}"], text=True)
    return [line.split("\0") for line in recorded.split("\0\n")[:-1]]


class Parsed(Exception):
    pass


def check_script(path, arguments, monkeypatch):
    """Start a script, and stop it once it has accepted its arguments."""
    parse = argparse.ArgumentParser.parse_args

    def parse_and_stop(parser):
        parse(parser, arguments)
        raise Parsed

    if "/" not in path or path.startswith("examples/"):
        compile((CHECKOUT / path).read_text(), path, "exec")
        return
    with monkeypatch.context() as patch, pytest.raises(Parsed):
        patch.setattr(argparse.ArgumentParser, "parse_args", parse_and_stop)
        patch.setattr(sys, "argv", [path, *arguments])
        patch.syspath_prepend((CHECKOUT / path).parent)
        runpy.run_path(str(CHECKOUT / path), run_name="__main__")


def check_command(words, is_fenced, monkeypatch):
    """Workflows are only planned, and a command in an indented block is only parsed."""
    match words:
        case ["make", target, *_]:
            assert f"\n{target}:" in (CHECKOUT / "Makefile").read_text()
        case ["python", path, *arguments]:
            check_script(path, arguments, monkeypatch)
        case ["snakemake", *arguments]:
            snakemake("--snakefile", CHECKOUT / "Snakefile", "--dry-run", *arguments, cwd=".")
        case ["proteinreg", "run", *arguments]:
            result = proteinreg("run", "--dry-run", *arguments)
            assert result.returncode == 0, result.stderr
        case ["proteinreg", name, *arguments] if not is_fenced:
            typer.main.get_command(app).commands[name].make_context(name, arguments)
        case ["proteinreg", *arguments]:
            assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
        case _:
            raise AssertionError(f"Nothing checks this command: {words}")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    for name in ("data", "examples", "docs"):
        (tmp_path / name).symlink_to(CHECKOUT / name)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def embedded(example_index, monkeypatch):
    """The example's proteins are not embedded again for each page, and nothing is downloaded."""
    known, embed = {protein.sequence: protein.codes for protein in finished_index(example_index)}, Encoder.codes

    def codes(encoder, sequences):
        if new := [sequence for sequence in sequences if sequence not in known]:
            known.update(zip(new, embed(encoder, new), strict=True))
        return [known[sequence].copy() for sequence in sequences]

    monkeypatch.setattr(Encoder, "codes", codes)
    monkeypatch.setattr("requests.Session.send", lambda *_, **__: pytest.fail("Indent an example that downloads."))


@pytest.mark.parametrize("text", examples("python"))
def test_python_runs(text, folder, embedded):
    names = {}
    exec(text, names)
    assert names.keys() & {"model", "hits", "domains"}


@pytest.mark.parametrize("text", examples("yaml"))
def test_configs_are_valid(text, folder):
    config = yaml.safe_load(text)
    assert config.keys() <= load_config(config).model_fields_set


@pytest.mark.parametrize("text", examples("snakemake"))
def test_snakefiles_plan(text, folder):
    (folder / "Snakefile").write_text(text)
    assert "homology_report" in snakemake("--dry-run", cwd=folder).stdout


@pytest.mark.parametrize("page", [page for page in PAGES if any(scripts_in(page.read_text()))], ids=lambda p: p.stem)
def test_commands_run(page, folder, embedded, monkeypatch):
    (folder / "partitions.yaml").symlink_to(CHECKOUT / "workflow/profiles/slurm-gpu/partitions.yaml")
    for script, is_fenced in scripts_in(page.read_text()):
        (folder / "config.yaml").unlink(missing_ok=True)
        commands = commands_in(script)
        assert commands
        for words in commands:
            check_command(words, is_fenced, monkeypatch)


@pytest.mark.parametrize(
    "command",
    [
        "make nothing",
        "proteinreg run --preset nothing",
        "proteinreg search queries.fa --targets proteins.fa --nothing",
        "python benchmarks/nothing.py",
        "python benchmarks/negatives.py results -o table.tsv \\\n      --nothing",
        "make demo && nothing",
    ],
)
def test_a_wrong_command_in_the_docs_is_caught(command, folder, monkeypatch):
    ((script, is_fenced),) = scripts_in(f"Run:\n\n    {command}\n")
    words = commands_in(script)[-1]
    with pytest.raises((Exception, SystemExit)):
        check_command(words, is_fenced, monkeypatch)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.stem)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / (path or page.name)
        assert target.exists(), path
        headings = re.findall(r"^#+ (.*)", target.read_text(), re.M) if anchor else []
        assert not anchor or anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
