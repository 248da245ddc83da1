"""`proteinreg train` and `proteinreg scan`."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option, Typer

from proteinreg.errors import InputError
from proteinreg.io.files import require_distinct, writing

Esm2 = Annotated[str | None, Option(metavar="NAME|FOLDER", help="The ESM-2 model, by Hugging Face name or folder.")]
Device = Annotated[str, Option(metavar="NAME", help="Where ESM-2 runs: auto, cpu, cuda or cuda:N.")]
Threads = Annotated[int | None, Option(metavar="N", help="By default, all cores.")]
SkipInvalid = Annotated[bool, Option("--skip-invalid", help="Leave out records with stray characters.")]
AssumeProtein = Annotated[bool, Option("--assume-protein", help="Read sequences that look like nucleotides.")]


def register(app: Typer) -> None:
    """Add these commands to `app`."""
    app.command()(train)
    app.command()(scan)


def train(
    family: Annotated[Path, Argument(metavar="FAMILY.fa", help="FASTA, aligned FASTA, Stockholm or A3M.")],
    output: Annotated[Path, Option("--output", "-o", metavar="FAMILY.model", help="The model file to write.")],
    negatives: Annotated[Path | None, Option(metavar="NEG.fa", help="Proteins outside the family.")] = None,
    database: Annotated[Path | None, Option(metavar="DB.fa", help="Search this for more members.")] = None,
    features: Annotated[Literal["esm2", "onehot"], Option(help="onehot is weaker, but needs no download.")] = "esm2",
    method: Annotated[str | None, Option(metavar="M", help="The regularizer, such as sn_proj or none.")] = None,
    seed: Annotated[int, Option(metavar="N")] = 0,
    esm2: Esm2 = None,
    cache: Annotated[Path | None, Option(metavar="FOLDER", help="For embeddings; ~/.cache/proteinreg.")] = None,
    device: Device = "auto",
    threads: Threads = None,
    skip_invalid: SkipInvalid = False,
    assume_protein: AssumeProtein = False,
) -> None:
    """Train a detector on the sequences of one family."""
    require_distinct([output], [family, negatives, database, Path(esm2) if esm2 else None])
    with writing(output) as stream:
        from proteinreg import detector

        model = detector.train(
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
        stream.buffer.write(model.to_bytes())


def scan(
    models: Annotated[list[Path], Argument(metavar="MODEL...", help="Files that train wrote.")],
    targets: Annotated[Path, Option(metavar="PROTEINS.fa", help="Plain or compressed; - is standard input.")],
    output: Annotated[Path | None, Option("--output", "-o", metavar="HITS.tsv", help="Else standard output.")] = None,
    evalue: Annotated[float | None, Option(metavar="E", help="Report hits up to this E-value; 1 by default.")] = None,
    every: Annotated[bool, Option("--all", help="Report every protein's best hit, however poor.")] = False,
    database_size: Annotated[float | None, Option("-Z", metavar="N", help="E-values as if for N proteins.")] = None,
    fasta: Annotated[Path | None, Option(metavar="HITS.fa", help="Also write the hits' sequences.")] = None,
    html: Annotated[Path | None, Option(metavar="HITS.html", help="Also write a report of the best hits.")] = None,
    fast: Annotated[bool, Option("--fast", help="Run ESM-2 only on likely proteins. Misses some hits.")] = False,
    network_only: Annotated[bool, Option("--network-only", help="Leave out the HMMER profiles.")] = False,
    cache: Annotated[Path | None, Option(metavar="FOLDER", help="Keep embeddings here for the next scan.")] = None,
    esm2: Esm2 = None,
    device: Device = "auto",
    threads: Threads = None,
    skip_invalid: SkipInvalid = False,
    assume_protein: AssumeProtein = False,
) -> None:
    """Find each model's family in a file of proteins."""
    if every and evalue is not None:
        raise InputError("give --evalue or --all, not both.")
    require_distinct([output, fasta, html], [targets, *models, Path(esm2) if esm2 else None])
    from proteinreg.detector.scanning import Scan, prepared_search
    from proteinreg.report.hits import write_hits

    search = prepared_search(models, esm2=esm2, cache=cache, device=device, fast=fast, network_only=network_only)
    threshold = None if every else 1.0 if evalue is None else evalue
    job = Scan(search, targets, threshold, database_size, threads, skip_invalid, assume_protein, progress=True)
    write_hits(job, output, fasta, html)
