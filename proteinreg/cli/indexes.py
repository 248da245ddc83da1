"""The commands `proteinreg index` and `proteinreg info`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from proteinreg.cli import options


def register(app: Typer) -> None:
    """Add these commands to `app`."""
    app.command()(index)
    app.command()(info)


def index(
    proteins: Annotated[
        list[Path], Argument(metavar="PROTEINS.fa...", help="Plain or compressed; - is standard input.")
    ],
    output: Annotated[Path, Option("--output", "-o", metavar="PROTEINS.index", help="A folder, new or to add to.")],
    esm2: options.Esm2 = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    skip_invalid: options.SkipInvalid = False,
    assume_protein: options.AssumeProtein = False,
) -> None:
    """Embed proteins once, for search and scan. The same command resumes after a kill."""
    from proteinreg.search import index

    reading = {"skip_invalid": skip_invalid, "assume_protein": assume_protein}
    index(proteins, output, esm2=esm2, device=device, threads=threads, progress=True, **reading)


def info(path: Annotated[Path, Argument(metavar="MODEL|INDEX")]) -> None:
    """Show what a model or an index holds."""
    from proteinreg.cli.contents import contents_text

    print(contents_text(path), end="")
