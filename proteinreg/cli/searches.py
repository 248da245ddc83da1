"""`proteinreg index`, `search` and `info`."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from proteinreg.cli import options
from proteinreg.io.files import require_distinct, writing


def register(app: Typer) -> None:
    """Add these commands to `app`."""
    app.command()(index)
    app.command()(search)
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


def search(
    queries: Annotated[Path, Argument(metavar="QUERIES.fa", help="A sequence file or an index.")],
    targets: Annotated[
        list[Path], Option(metavar="PROTEINS.index", help="An index or a sequence file. Repeat it to search several.")
    ],
    output: options.Output = None,
    evalue: options.Evalue = None,
    every: options.Every = False,
    iterations: Annotated[int, Option(metavar="N", help="After each round, the best hits join their query.")] = 1,
    inclusion: Annotated[float, Option(metavar="E", help="The E-value up to which a hit may join.")] = 1.0,
    database_size: options.DatabaseSize = None,
    form: options.HitFormat = "tsv",
    html: options.Html = None,
    esm2: options.Esm2 = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    skip_invalid: options.SkipInvalid = False,
    assume_protein: options.AssumeProtein = False,
) -> None:
    """Find the homologs of each single sequence, with no training."""
    threshold = options.threshold(evalue, every)
    require_distinct([output, html], [queries, *targets, Path(esm2) if esm2 else None])
    from proteinreg.cli.search_hits import write_search
    from proteinreg.search.indexing import Indexer, as_paths
    from proteinreg.search.searching import Settings, searched

    settings = Settings(threshold, iterations, inclusion, database_size)
    indexer = Indexer(esm2, device, threads, skip_invalid, assume_protein, progress=True)
    with (
        writing(output or Path("-")) as table,
        writing(html) if html else nullcontext() as page,
        searched(queries, as_paths(targets), settings, indexer) as results,
    ):
        write_search(results, form, table, page, ", ".join(path.name for path in targets))


def info(path: Annotated[Path, Argument(metavar="MODEL|INDEX")]) -> None:
    """Show what a model or an index holds."""
    from proteinreg.cli.contents import contents_text

    print(contents_text(path), end="")
