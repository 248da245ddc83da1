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
    output: Annotated[str, Option("--output", "-o", metavar="PROTEINS.index", help="A folder, new or to add to.")],
    replace: Annotated[
        bool, Option("--replace", help="Make the index hold just these proteins, embedding only what changed.")
    ] = False,
    keep_both: Annotated[
        bool, Option("--keep-both", help="Add a protein even if the index has another under its id.")
    ] = False,
    esm2: options.Esm2 = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    skip_invalid: options.SkipInvalid = False,
    assume_protein: options.AssumeProtein = False,
) -> None:
    """Embed proteins once, for search and scan. The same command resumes after a kill."""
    from proteinreg.search import index

    flags = {"replace": replace, "keep_both": keep_both, "skip_invalid": skip_invalid, "assume_protein": assume_protein}
    index(proteins, output, esm2=esm2, device=device, threads=threads, progress=True, **flags)


def info(path: Annotated[Path, Argument(metavar="MODEL|INDEX")]) -> None:
    """Show what a model or an index holds."""
    from proteinreg.embedding.index import MANIFEST

    if not path.is_dir() or (any(path.glob("*.model")) and not (path / MANIFEST).exists()):
        from proteinreg.cli.contents import contents_text

        print(contents_text(path), end="")
    else:
        for name, value in _index_facts(path).items():
            print(f"{name + ':':<12}{value}")


def _index_facts(folder: Path) -> dict[str, str]:
    from proteinreg.embedding.code_format import code_identity
    from proteinreg.embedding.model_files import DEFAULT_MODEL
    from proteinreg.search.indexing import finished_index

    index = finished_index(folder)
    size = sum(file.stat().st_size for segment in index.segments for file in segment.folder.glob("*.bin"))
    return {
        "Index": str(folder),
        "Proteins": f"{index.proteins:,}",
        "Residues": f"{index.residues:,}",
        "Size": f"{size / 1e6:,.1f} MB, {size / max(index.residues, 1):.1f} bytes a residue",
        "Encoder": f"{code_identity()}, on {DEFAULT_MODEL}",
    }
