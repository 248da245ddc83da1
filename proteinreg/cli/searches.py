"""The command `proteinreg search`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from proteinreg.cli import options
from proteinreg.io.files import require_distinct


@options.reads_proteins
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
    **shared: Any,
) -> None:
    """Find the homologs of each single sequence, with no training."""
    threshold = options.threshold(evalue, every)
    require_distinct([output, html], [queries, *targets, shared["esm2"]])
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
        progress=True,
        **shared,
    )
    write_hits(hits, output, form=form, page=html)
