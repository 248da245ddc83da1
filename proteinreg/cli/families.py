"""The commands `proteinreg train` and `proteinreg scan`."""

from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Argument, Option

from proteinreg.cli import options
from proteinreg.errors import InputError
from proteinreg.io.files import output_file, output_folder, require_distinct, writing


@options.reads_proteins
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
    cache: Annotated[
        Path | None, Option(parser=output_folder, metavar="FOLDER", help="For embeddings; ~/.cache/proteinreg.")
    ] = None,
    **shared: Any,
) -> None:
    """Make a model of a family, or one of each family in a set."""
    require_distinct([output], [family, negatives, database, shared["esm2"]])
    from proteinreg.detector import train_each
    from proteinreg.detector.scanning import SUFFIX

    models = train_each(
        family,
        negatives=negatives,
        database=database,
        features=features,
        method=method,
        seed=seed,
        cache=cache,
        progress=True,
        **shared,
    )
    path, to_folder = Path(output), models.is_set or output.endswith("/")
    if to_folder and (output == "-" or (path.exists() and not path.is_dir())):
        raise InputError(f"--output must be a folder for the models of {family}, which {output} is not.")
    for model in models:
        with writing(path / f"{model.name}{SUFFIX}" if to_folder else path) as stream:
            stream.buffer.write(model.to_bytes())


@options.reads_proteins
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
    **shared: Any,
) -> None:
    """Find each model's family among proteins."""
    threshold = options.threshold(evalue, every)
    require_distinct([output, fasta, html], [*targets, *models, shared["esm2"]])
    from proteinreg.detector import scan
    from proteinreg.hits.writing import write_hits

    hits = scan(
        models,
        targets,
        evalue=threshold,
        database_size=database_size,
        fast=fast,
        network_only=network_only,
        cache=cache,
        progress=True,
        **shared,
    )
    write_hits(hits, output, form=form, page=html, fasta=fasta)
