"""`annotate`: a search of a library, and then the choice of each protein's domains among its hits."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from pathlib import Path

from proteinreg.annotation.choosing import Rule
from proteinreg.annotation.distinct import (
    annotations_of,
    distinct,
    embed,
    find_domains,
    indexed_codes,
    with_shelved_codes,
)
from proteinreg.annotation.domains import Annotation
from proteinreg.annotation.library import cached_scope, own_labels, rereadable, scop_names, scope_labels
from proteinreg.annotation.proteome import Proteome
from proteinreg.embedding.checkpoints import RESUMABLE_SECONDS, unfinished_folder
from proteinreg.errors import InputError, require_positive
from proteinreg.genomes.reading import GenomeFile
from proteinreg.io.scratch import scratch_folder
from proteinreg.io.shelf import Shelf, opened_shelf
from proteinreg.search.indexing import File, Indexer, finished_index, scratch_index


def annotate(
    proteins: File,
    library: File | None = None,
    *,
    labels: File | None = None,
    names: File | None = None,
    evalue: float | None = None,
    contigs: File | None = None,
    find_genes: bool = False,
    genetic_code: int | None = None,
    only_hypothetical: bool = False,
    esm2: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    skip_invalid: bool = False,
    assume_protein: bool = False,
    progress: bool = False,
) -> Iterator[Annotation]:
    """Label the domains of each protein, as `proteinreg annotate` does.

    Args:
        proteins: A sequence file, a genome or an index.
        library: A sequence file or an index of known domains. By default it is SCOPe 2.08 at 40% identity, which the
            first use downloads and embeds into the user's cache.
        labels: A table with the columns `id` and `label`. Its labels are taken as written.
        names: A `dir.des` file of SCOPe, to replace the bundled names of 2.08.
        evalue: Call every domain up to this E-value. By default, a weak call also depends on the other matches there.
        contigs: The bases of a genome in GFF3, as FASTA.
        find_genes: Take `proteins` as bare contigs, and find their genes.
        genetic_code: NCBI's number of the code for genes that state none.
        only_hypothetical: Leave out the proteins that have an informative product.
        esm2, device, threads, skip_invalid, assume_protein, progress: As for `search`.

    Returns:
        Each protein with its domains, if any, in the order of the file. The work runs when the first is asked for.
        For a genome, `protein.gene` is the protein's gene.

    Raises:
        InputError: A file or an argument is wrong.
        ProteinregError: The library or ESM-2 could not be downloaded, or the disk is full.

    Example:
        >>> for annotation in annotate("data/example/multidomain.fa", "data/example/library.fa"):
        ...     print(annotation.protein.id, annotation.architecture)
    """
    indexer = Indexer(esm2, device, threads, skip_invalid, assume_protein, progress)
    annotator = Annotator(_path(library), _path(labels), _path(names), Rule.with_threshold(evalue), indexer)
    file = GenomeFile(Path(proteins), _path(contigs), find_genes, genetic_code)

    def searched() -> Iterator[Annotation]:
        # A caller who stops reading early has not failed, so nothing is kept for resuming.
        with annotator.running(file, only_hypothetical=only_hypothetical) as (_, annotations), suppress(GeneratorExit):
            yield from (annotation for annotation in annotations if annotation.protein.searched)

    return searched()


@dataclass(frozen=True)
class Annotator:
    """A library, and how it is to be searched. The fields are the arguments of `annotate`."""

    library: Path | None
    labels: Path | None
    names: Path | None
    rule: Rule
    indexer: Indexer

    def __post_init__(self) -> None:
        require_positive("the E-value threshold", self.rule.evalue)
        if self.labels and not self.library:
            raise InputError(
                "a table of labels needs the library that it labels. Give that too, or leave the table out."
            )

    @contextmanager
    def running(
        self, file: GenomeFile, *, only_hypothetical: bool, copy: bool = False
    ) -> Iterator[tuple[Proteome, Iterator[Annotation]]]:
        """Read the proteins as `Proteome.read` does, and yield them with all their annotations.

        The search runs when the first annotation is asked for. What it embeds stays in the user's cache until the block
        has succeeded, so that a run which is killed, or cannot write its results, resumes.
        """
        indexer = self.indexer.agreed_with(filter(None, (self.library, file.path)))
        with ExitStack() as opened:
            folder = opened.enter_context(scratch_folder())
            proteome = Proteome.read(file, folder, indexer, only_hypothetical=only_hypothetical, copy=copy)
            codes = opened.enter_context(opened_shelf(unfinished_folder(indexer.format)))
            yield proteome, replace(self, indexer=indexer)._annotations(proteome, codes, opened)
            codes.clear(older_than=RESUMABLE_SECONDS)

    def _annotations(self, proteome: Proteome, codes: Shelf, opened: ExitStack) -> Iterator[Annotation]:
        if self.library:
            library = opened.enter_context(rereadable(self.library, self.indexer))
            labels = own_labels(library, self.labels, self.names, self.indexer)
        else:
            names = scop_names(self.names)
            library, families = cached_scope(self.indexer)
            labels = scope_labels(families, names)
        if not library.is_dir():
            with distinct(record.sequence for record in self.indexer.read(library, quiet=False)) as members:
                embed(members, codes, self.indexer)
            proteins = with_shelved_codes(self.indexer.read(library, quiet=True), codes, self.indexer.format)
            library = opened.enter_context(scratch_index(proteins, self.indexer.format)).folder
        for key, value in indexed_codes(finished_index(proteome.path) if proteome.path.is_dir() else ()):
            codes.hold(key, value)
        domains = opened.enter_context(opened_shelf(None))
        with distinct(proteome.searched_sequences()) as sequences:
            find_domains(sequences, library, labels, self.rule, self.indexer, codes, domains)
        yield from annotations_of(proteome, domains)


def _path(file: File | None) -> Path | None:
    return Path(file) if file else None
