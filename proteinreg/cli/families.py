"""`proteinreg train` and `proteinreg scan`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from proteinreg.cli import options
from proteinreg.errors import InputError
from proteinreg.io.files import output_file, output_folder, require_distinct, writing


def register(app: Typer) -> None:
    """Add `train` and `scan` to the command line."""
    app.command()(train)
    app.command()(scan)


def train(
    family: Annotated[
        Path,
        Argument(metavar="FAMILY", help="Sequences, an alignment or a HMMER profile; or a file or folder of many."),
    ],
    output: Annotated[
        str, Option("--output", "-o", metavar="FAMILY.model", help="The file to write; for many families, a folder.")
    ],
    negatives: Annotated[
        Path | None, Option(metavar="NEG.fa", help="Train a slower head against these proteins.")
    ] = None,
    database: Annotated[Path | None, Option(metavar="DB.fa", help="Search this for more members.")] = None,
    features: Annotated[Literal["esm2", "onehot"], Option(help="onehot is weaker, but needs no download.")] = "esm2",
    method: Annotated[
        str | None, Option(metavar="M", help="Train a slower head with this regularizer, such as sn_proj.")
    ] = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
    esm2: options.Esm2 = None,
    cache: Annotated[
        Path | None, Option(parser=output_folder, metavar="FOLDER", help="For embeddings; ~/.cache/proteinreg.")
    ] = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    skip_invalid: options.SkipInvalid = False,
    assume_protein: options.AssumeProtein = False,
) -> None:
    """Make a model of a family, or one of each family in a set."""
    inputs = [family, negatives, database, Path(esm2) if esm2 else None]
    require_distinct([Path(output)], inputs)
    from proteinreg.detector import train_each
    from proteinreg.detector.scanning import SUFFIX

    models = train_each(
        family,
        negatives=negatives,
        database=database,
        features=features,
        method=method,
        seed=seed,
        esm2=esm2,
        cache=cache,
        device=device,
        threads=threads,
        skip_invalid=skip_invalid,
        assume_protein=assume_protein,
        progress=True,
    )
    path, to_folder = Path(output), models.is_set or output.endswith("/")
    if to_folder and (output == "-" or (path.exists() and not path.is_dir())):
        raise InputError(f"--output must be a folder for the models of {family}, which {output} is not.")
    for model in models:
        with writing(path / f"{model.name}{SUFFIX}" if to_folder else path) as stream:
            stream.buffer.write(model.to_bytes())


def scan(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Files or folders that train wrote.")],
    targets: Annotated[
        list[Path],
        Option(metavar="PROTEINS", help="An index or a sequence file; - is standard input. Repeat it to scan several."),
    ],
    output: options.HitsOutput = "-",
    evalue: options.Evalue = None,
    every: options.Every = False,
    database_size: options.DatabaseSize = None,
    form: options.HitFormat = "tsv",
    fasta: Annotated[
        Path | None, Option(parser=output_file, metavar="HITS.fa", help="Also write the hits' sequences.")
    ] = None,
    html: options.Html = None,
    fast: Annotated[bool, Option("--fast", help="Run ESM-2 only on likely proteins. Misses some hits.")] = False,
    network_only: Annotated[bool, Option("--network-only", help="Leave out the HMMER profiles.")] = False,
    cache: Annotated[
        Path | None, Option(parser=output_folder, metavar="FOLDER", help="Keep embeddings here for the next scan.")
    ] = None,
    esm2: options.Esm2 = None,
    device: options.Device = "auto",
    threads: options.Threads = None,
    skip_invalid: options.SkipInvalid = False,
    assume_protein: options.AssumeProtein = False,
) -> None:
    """Find each model's family among proteins."""
    threshold = options.threshold(evalue, every)
    require_distinct([Path(output), fasta, html], [*targets, *models, Path(esm2) if esm2 else None])
    from proteinreg.detector import scan
    from proteinreg.hits.writing import write_hits

    hits = scan(
        models,
        targets,
        evalue=threshold,
        database_size=database_size,
        fast=fast,
        network_only=network_only,
        esm2=esm2,
        cache=cache,
        device=device,
        threads=threads,
        skip_invalid=skip_invalid,
        assume_protein=assume_protein,
        progress=True,
    )
    write_hits(hits, output, form=form, page=html, fasta=fasta)
