"""The commands `init`, `presets`, `run`, `evaluate` and `compare`."""

import sys
from pathlib import Path
from typing import Annotated

import typer


def init(
    path: Annotated[Path, typer.Argument(metavar="[FILE]")] = Path("config.yaml"),
    preset: Annotated[str | None, typer.Option(metavar="NAME", help="Start from a bundled config.")] = None,
) -> None:
    """Write a commented config for `run`: by default, the protein benchmark on data that anyone can download."""
    from proteinreg.benchmark.config.loading import write_template

    write_template(preset, path)


def presets() -> None:
    """List the bundled configs for `run` and `init`, with the purpose, downloads and cost of each."""
    from proteinreg.benchmark.report.console import presets_text

    print(presets_text())


def run(
    context: typer.Context,
    preset: Annotated[
        str | None, typer.Option(metavar="NAME", help="A bundled config: see `proteinreg presets`.")
    ] = None,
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


def evaluate(
    scores: Annotated[Path, typer.Argument(metavar="SCORES.tsv", help="A table with columns label and score.")],
    column: Annotated[str, typer.Option(metavar="NAME", help="The column of scores.")] = "score",
    lower_is_better: Annotated[bool, typer.Option("--lower-is-better", help="As for E-values.")] = False,
) -> None:
    """Print auROC50, pauc50, auROC and auPRC as JSON. Labels are 1 for a homolog, and 0 or -1 otherwise.

    With a column named task, it also prints each task's metrics and their mean.
    """
    import json

    from proteinreg.benchmark.evaluation.scored_table import evaluate_table

    print(json.dumps(evaluate_table(scores, column, lower_is_better=lower_is_better)))


def compare(
    folder: Annotated[Path, typer.Argument(metavar="RESULTS", help="A folder such as results/mine.")],
    baseline: Annotated[
        Path,
        typer.Argument(
            metavar="BASELINE", help="Another with the same splits, or a published table such as docs/results/scop167."
        ),
    ],
    every_pair: Annotated[bool, typer.Option("--all", help="Test every method against every other.")] = False,
) -> None:
    """Print paired tests between two results folders, as a table. Differences are RESULTS less BASELINE.

    Each method is tested against itself in BASELINE or, if the folders share no method, against all that are there.
    """
    from proteinreg.benchmark.evaluation.two_folders import compare_folders
    from proteinreg.io.files import table_text

    print(table_text(compare_folders(folder, baseline, every_pair=every_pair)), end="")
