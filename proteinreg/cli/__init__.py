"""The command line. It only parses arguments; each command imports its work, so that `--help` answers at once."""

import io
import logging
import os
import signal
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from proteinreg import __version__
from proteinreg.cli import families
from proteinreg.errors import explained
from proteinreg.files import discard_unfinished

app = typer.Typer(add_completion=False, no_args_is_help=True, pretty_exceptions_enable=False, rich_markup_mode=None)


def _show_version(asked: bool) -> None:
    if asked:
        print(__version__)
        raise typer.Exit


@app.callback()
def options(
    version: Annotated[bool, typer.Option("--version", callback=_show_version, help="Print the version.")] = False,
) -> None:
    """Remote protein homology detection with regularized neural networks."""


app.command()(families.train)
app.command()(families.scan)


@app.command()
def init(
    path: Annotated[Path, typer.Argument(metavar="[FILE]")] = Path("config.yaml"),
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="Start from a bundled config.")] = None,
) -> None:
    """Write a commented config for `run`: by default, the paper's protein benchmark."""
    from proteinreg.config.loading import write_template

    write_template(preset, path)


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def run(
    context: typer.Context,
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="A bundled config, such as demo.")] = None,
) -> None:
    """Run the workflow in this folder, on a preset or on ./config.yaml.

    Other arguments go to Snakemake: --cores N, --dry-run, --config KEY=VALUE, --configfile FILE.
    --profile also takes the bundled slurm, slurm-gpu and local-gpu.
    """
    from proteinreg.cli.launch import launch

    given = list(context.args)
    if "--" in sys.argv:  # Typer drops it, and Snakemake needs it to tell targets from an option's values.
        given.insert(len(given) - (len(sys.argv) - sys.argv.index("--") - 1), "--")
    launch(preset, given)


@app.command()
def evaluate(
    scores: Annotated[Path, typer.Argument(metavar="SCORES.tsv", help="A table with columns label and score.")],
    column: Annotated[str, typer.Option(metavar="NAME", help="The column of scores.")] = "score",
) -> None:
    """Print auROC50, pauc50, auROC and auPRC as JSON. Labels are 1 for a homolog, and 0 or -1 otherwise."""
    import json

    from proteinreg.evaluation.scored_table import read_scored
    from proteinreg.metrics import ranking_metrics

    print(json.dumps(ranking_metrics(*read_scored(scores, column))))


def _stop(number: int, _: object) -> NoReturn:
    """An exception raised from here could land inside a thread pool's lock, and end in a traceback or a hang."""
    discard_unfinished()
    os._exit(128 + number)


def main() -> None:
    logging.basicConfig(format="proteinreg: %(message)s")
    logging.getLogger("proteinreg").setLevel(logging.INFO)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, _stop)
    with explained():
        app(prog_name="proteinreg")
