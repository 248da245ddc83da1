"""The commands `proteinreg index` and `proteinreg info`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from proteinreg.cli import options


@options.reads_proteins
def index(
    proteins: Annotated[
        list[Path], Argument(metavar="PROTEINS.fa...", help="Plain or compressed; - is standard input.")
    ],
    output: Annotated[str, Option("--output", "-o", metavar="PROTEINS.index", help="A folder, new or to add to.")],
    replace: Annotated[
        bool, Option("--replace", help="Make the index hold just these proteins, embedding only what changed.")
    ] = False,
    keep_both: Annotated[
        bool, Option("--keep-both", help="Add a protein even if the index has another under its id.")
    ] = False,
    **shared: Any,
) -> None:
    """Embed proteins once, for search and scan. The same command resumes after a kill."""
    from proteinreg.search import index

    index(proteins, output, replace=replace, keep_both=keep_both, progress=True, **shared)


def info(path: Annotated[Path, Argument(metavar="MODEL|INDEX")]) -> None:
    """Show what a model or an index holds."""
    from proteinreg.cli.contents import contents_text

    print(contents_text(path), end="")
