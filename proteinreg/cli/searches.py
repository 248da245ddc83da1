"""The command `proteinreg search`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option, Typer

from proteinreg.cli import options
from proteinreg.io.files import require_distinct


def register(app: Typer) -> None:
    """Add the command to `app`."""
    app.command()(search)


def search(
    queries: Annotated[Path, Argument(metavar="QUERIES.fa", help="A sequence file or an index.")],
    targets: Annotated[
        list[Path], Option(metavar="PROTEINS.index", help="An index or a sequence file. Repeat it to search several.")
    ],
    output: options.HitsOutput = "-",
    evalue: options.Evalue = None,
    every: options.Every = False,
    iterations: Annotated[int, Option(metavar="N", help="After each round, the best hits join their query.")] = 1,
    inclusion: Annotated[float, Option(metavar="E", help="The E-value up to which a hit may join.")] = 1.0,
    database_size: options.DatabaseSize = None,
    no_self_hits: Annotated[
        bool, Option("--no-self-hits", help="Leave out targets with the query's id and sequence.")
    ] = False,
    query_ids: Annotated[
        list[str] | None, Option("--query-id", metavar="ID", help="Search only with this query. Repeat it for several.")
    ] = None,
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
    require_distinct([Path(output), html], [queries, *targets, Path(esm2) if esm2 else None])
    from proteinreg.hits.writing import write_hits
    from proteinreg.search import search

    hits = search(
        queries,
        targets,
        evalue=threshold,
        iterations=iterations,
        inclusion=inclusion,
        database_size=database_size,
        self_hits=not no_self_hits,
        query_ids=query_ids or None,
        esm2=esm2,
        device=device,
        threads=threads,
        skip_invalid=skip_invalid,
        assume_protein=assume_protein,
        progress=True,
    )
    write_hits(hits, output, form=form, page=html)
