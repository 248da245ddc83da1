"""The queries of the benchmark of `annotate`, and what is known of them.

Superfamilies are in two parts, `development` and `test`. Searching the library is slow, so each part is a fixed sample.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import NamedTuple

from proteinreg.annotation.library import scope_labels
from proteinreg.benchmark.sensitivity.files import Files
from proteinreg.benchmark.sensitivity.kinds import KINDS
from proteinreg.benchmark.sensitivity.problems import labelled_proteins, superfamilies_of_models
from proteinreg.benchmark.sensitivity.proteomes import LabelledProtein
from proteinreg.io.files import digest, seed_from, write_text
from proteinreg.io.text import read_lines
from proteinreg.scop.astral import lineage
from proteinreg.sequences.fasta import Record, read_fasta

# The bacterium's proteins are drawn for both parts together, and the others for each part.
_BACTERIAL, _DOMAINS, _YEAST, _REVERSED_OF_EACH_KIND = 700, 500, 100, 10


class Known(NamedTuple):
    """A domain that SUPERFAMILY or ECOD places in a protein. Its residues count from 1."""

    protein: str
    label: str
    residues: frozenset[int]


class Samples(NamedTuple):
    """One part's queries.

    Attributes:
        sequences: Every query, by its id.
        families: The family of each library domain.
        bacterial, yeast: The domains that SUPERFAMILY finds in the bacterium, and DomainMapper in yeast.
        blank: The bacterium's proteins in which SUPERFAMILY finds nothing.
        domains: Members of the library.
        reversed: Proteins of both organisms, written backwards.
    """

    sequences: Mapping[str, str]
    families: Mapping[str, str]
    bacterial: list[Known]
    yeast: list[Known]
    blank: list[str]
    domains: list[str]
    reversed: list[str]


def read_samples(problem: str, files: Files, most_queries: int | None = None) -> Samples:
    """Draw the samples of `annotation` or `annotation-development`, with at most so many queries in all."""
    part = problem.partition("-")[2] or "test"
    families = scope_labels(files.families, {}).table or {}
    # A family numbered 0 holds SCOPe's automatic matches, which may belong to any family of their superfamily.
    eligible = {name for name, code in families.items() if not code.endswith(".0") and _part(lineage(code, 3)) == part}
    domains = _sample((record for record in read_fasta(files.library, quiet=True) if record.id in eligible), _DOMAINS)

    bacterial, predicted = _sample(read_fasta(files.proteome, quiet=True), _BACTERIAL), _superfamily_domains(files)
    blank = {name for name in bacterial if _part(name) == part} - {known.protein for known in predicted}
    comparable = [k for k in predicted if k.protein in bacterial and k.label and _part(k.label) == part]

    # These are split as for the search, whose score was fitted to the development proteins and their reversals.
    labelled = {o: [p for p in labelled_proteins(o, files) if p.part == part] for o in ("bacterium", "yeast")}
    yeast = _sample(labelled["yeast"], _YEAST)
    decoys = {
        f"reversed-{name}": sequence[::-1]
        for proteins in labelled.values()
        for kind in KINDS
        for name, sequence in _sample((p for p in proteins if p.kind == kind), _REVERSED_OF_EACH_KIND).items()
    }

    sequences = {name: bacterial[name] for name in blank | {k.protein for k in comparable}} | domains | yeast | decoys
    kept = {name: sequences[name] for name in sorted(sequences, key=digest)[:most_queries]}
    of_ecod = [
        Known(protein.id, domain.group, frozenset(range(domain.start + 1, domain.end + 1)))
        for protein in labelled["yeast"]
        for domain in protein.domains
    ]
    return Samples(
        kept,
        families,
        [known for known in comparable if known.protein in kept],
        [known for known in of_ecod if known.protein in kept],
        *([name for name in kept if name in names] for names in (blank, domains, decoys)),
    )


def write_problem(samples: Samples, library: Path, most_targets: int | None, folder: Path) -> None:
    """Write queries.fa and targets.fa."""
    targets = _sample(read_fasta(library, quiet=True), most_targets)
    for name, sequences in (("queries.fa", samples.sequences), ("targets.fa", targets)):
        write_text(folder / name, "".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()))


def _superfamily_domains(files: Files) -> list[Known]:
    """Read SUPERFAMILY's domains. One whose superfamily is newer than SCOP 1.67 has no label."""
    residues: dict[tuple[str, str, str], set[int]] = defaultdict(set)
    for line in read_lines(files.annotations):
        protein, _, _, database, model, _, start, end, evalue, *_ = line.split("\t")
        if database == "SUPERFAMILY":  # The segments of one domain are rows with the same E-value.
            residues[protein, model, evalue].update(range(int(start), int(end) + 1))
    codes = superfamilies_of_models(files)
    return [Known(name, codes.get(model, ""), frozenset(covered)) for (name, model, _), covered in residues.items()]


def _sample(proteins: Iterable[Record | LabelledProtein], count: int | None) -> dict[str, str]:
    return {protein.id: protein.sequence for protein in sorted(proteins, key=lambda p: digest(p.id))[:count]}


def _part(name: str) -> str:
    return ("development", "test")[seed_from("annotate", name) % 2]
