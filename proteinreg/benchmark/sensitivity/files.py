"""The pinned files that the search's benchmark is made of."""

from pathlib import Path
from typing import NamedTuple

_NAMES = (
    *("all_scope40.fasta", "scop_lookup.fix.tsv", "scop40c.lookup", "scope40-test.fasta", "GTDB18040.faa"),
    *("GTDB18040.*.tsv", "scop.zip", "Pfam-A.clans.tsv", "uniprot-proteome_UP000002311.fasta.gz"),
    *("UP000002311-*.mapped.out", "malidup_hec.csv", "astral_40_upper.fa", "search_all.txt"),
)


class Files(NamedTuple):
    """The files, in the order in which the preset `scope40` downloads them."""

    sequences: Path  # SCOPe40 2.01
    labels: Path
    curated: Path  # the labels of SCOP40c
    test: Path  # SCOPe40-test
    proteome: Path  # a bacterium's
    annotations: Path  # InterProScan's, of that proteome
    scop: Path  # SCOP 1.67, whose sunids are SUPERFAMILY's numbers
    clans: Path
    yeast: Path
    ecod: Path  # DomainMapper's domains of yeast
    malidup: Path
    library: Path  # SCOPe40 2.08
    families: Path  # its labels


def files_in(folder: Path) -> Files:
    """Find the files by their names, at any depth in a folder."""
    return Files(*(next(folder.rglob(name)) for name in _NAMES))
