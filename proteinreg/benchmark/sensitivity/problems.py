"""The search benchmark's problems: queries, targets, and how each pair is related."""

from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from itertools import compress
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

import numpy as np

from proteinreg.io.files import digest, seed_from, write_text
from proteinreg.io.text import read_lines
from proteinreg.scop.rebuilt import NAMES, read_member
from proteinreg.scop.tasks import Domain
from proteinreg.sequences.fasta import read_fasta

# How a target is related to a query. The levels exclude one another, and an IGNORED pair is neither true nor false.
FALSE, FOLD, SUPERFAMILY, FAMILY, IGNORED = range(5)
_LONGEST_PROTEIN, _LEAST_COVERED = 1000, 0.8
_QUERY_LENGTHS, _QUERIES_PER_SUPERFAMILY = range(50, 401), 2
_DECOYS = 300


class Files(NamedTuple):
    """The pinned files that the problems are made of."""

    sequences: Path  # SCOPe40 2.01
    labels: Path
    curated: Path  # the labels of SCOP40c
    test: Path  # SCOPe40-test
    proteome: Path
    annotations: Path  # InterProScan's, of the proteome
    scop: Path  # SCOP 1.67, whose sunids are SUPERFAMILY's numbers


def files_in(folder: Path) -> Files:
    """The files, by their names, at any depth in a folder."""
    names = "all_scope40.fasta", "scop_lookup.fix.tsv", "scop40c.lookup", "scope40-test.fasta", "GTDB18040.faa"
    return Files(*(next(folder.rglob(name)) for name in (*names, "GTDB18040.*.tsv", "scop.zip")))


class Problem(NamedTuple):
    """Sequences by id, and `relations`, of shape (queries, targets)."""

    queries: dict[str, str]
    targets: dict[str, str]
    relations: np.ndarray

    def reduced(self, most_queries: int | None, most_targets: int | None) -> "Problem":
        """With a fixed sample of its queries, and of its targets. None keeps them all."""
        rows, columns = _sampled(self.queries, most_queries), _sampled(self.targets, most_targets)
        queries, targets = dict(compress(self.queries.items(), rows)), dict(compress(self.targets.items(), columns))
        return Problem(queries, targets, self.relations[rows][:, columns])

    def save(self, queries: Path, targets: Path, relations: Path) -> None:
        """As queries.fa, targets.fa and relations.npy in one folder."""
        for path, sequences in ((queries, self.queries), (targets, self.targets)):
            write_text(path, "".join(f">{name}\n{sequence}\n" for name, sequence in sequences.items()))
        np.save(relations, self.relations)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        queries = {record.id: record.sequence for record in read_fasta(folder / "queries.fa")}
        targets = {record.id: record.sequence for record in read_fasta(folder / "targets.fa")}
        return cls(queries, targets, np.load(folder / "relations.npy"))


def named_problem(name: str, files: Files) -> Problem:
    """One of the problems that the preset `scope40` lists."""
    if name == "scope40-test":
        return domains_problem(scope40_test(files))
    if name == "proteins":
        return proteins_problem(scope40(files), files)
    if name == "development":
        domains = outside_test_folds(scope40(files), files)
        return domains_problem([domain for domain in domains if seed_from(_ancestor(domain.family, 2)) % 3 == 0])
    if name == "scop40c":
        return domains_problem(scope40(files, curated=True), every_query=True)
    return _held_out_problem(files) if name == "scop40c-test" else _decoy_problem(files, shuffled=name == "shuffled")


def domains_problem(domains: Sequence[Domain], every_query: bool = False) -> Problem:
    """All against all. Unless `every_query`, the queries are the domains that have relatives at all three levels."""
    levels = [np.unique([_ancestor(d.family, depth) for d in domains], return_inverse=True)[1] for depth in (2, 3, 4)]
    relations = np.zeros((len(domains), len(domains)), np.int8)
    for level in levels:
        relations += level[:, None] == level
    np.fill_diagonal(relations, IGNORED)
    chosen = np.arange(len(domains))
    if not every_query:
        chosen = np.flatnonzero(np.all([(relations == level).any(1) for level in (FOLD, SUPERFAMILY, FAMILY)], axis=0))
    queries = {domains[i].id: domains[i].sequence for i in chosen.tolist()}
    return Problem(queries, {domain.id: domain.sequence for domain in domains}, relations[chosen])


def scope40(files: Files, curated: bool = False) -> list[Domain]:
    """SCOPe40's domains, or those that SCOP40c keeps."""
    labels = dict(line.split() for line in read_lines(files.curated if curated else files.labels) if line.strip())
    records = read_fasta(files.sequences, quiet=True)
    return [Domain(record.id, labels[record.id], record.sequence) for record in records if record.id in labels]


def scope40_test(files: Files) -> list[Domain]:
    """The 2,207 test domains, as their headers label them."""
    return [Domain(r.id, r.description.split()[0], r.sequence) for r in read_fasta(files.test, quiet=True)]


def outside_test_folds(domains: Sequence[Domain], files: Files) -> list[Domain]:
    """The domains on which settings may be chosen. Some test domains changed fold between releases: both count."""
    test = scope40_test(files)
    test_ids = {domain.id for domain in test}
    test += [domain for domain in scope40(files) if domain.id in test_ids]
    folds = {_ancestor(domain.family, 2) for domain in test}
    return [domain for domain in domains if _ancestor(domain.family, 2) not in folds]


def proteins_problem(domains: Sequence[Domain], files: Files) -> Problem:
    """Domains against a bacterium's whole proteins, whose superfamilies were predicted by SUPERFAMILY's profiles."""
    targets, held = _annotated_proteins(files)
    counts = Counter(superfamily for superfamilies in held for superfamily in superfamilies)
    candidates = defaultdict(list)
    for domain in sorted(domains, key=lambda domain: digest(domain.id)):
        if len(domain.sequence) in _QUERY_LENGTHS and counts[_ancestor(domain.family, 3)] >= 2:
            candidates[_ancestor(domain.family, 3)].append(domain)
    queries = [domain for _, found in sorted(candidates.items()) for domain in found[:_QUERIES_PER_SUPERFAMILY]]
    relations = np.array([[_relation(query, superfamilies) for superfamilies in held] for query in queries], np.int8)
    return Problem({query.id: query.sequence for query in queries}, targets, relations)


def _held_out_problem(files: Files) -> Problem:
    """SCOP40c's domains in the test folds, which the null was not fitted to, against all of SCOP40c."""
    domains = scope40(files, curated=True)
    fitted = {domain.id for domain in outside_test_folds(domains, files)}
    whole = domains_problem(domains, every_query=True)
    queries = {name: sequence for name, sequence in whole.queries.items() if name not in fitted}
    return Problem(queries, whole.targets, whole.relations[[name in queries for name in whole.queries]])


def _decoy_problem(files: Files, shuffled: bool) -> Problem:
    """Some of those queries, reversed or shuffled. Every hit is false."""
    real = _held_out_problem(files).reduced(_DECOYS, None)
    queries = {
        name: "".join(Random(name).sample(sequence, len(sequence))) if shuffled else sequence[::-1]
        for name, sequence in real.queries.items()
    }
    return Problem(queries, real.targets, np.full_like(real.relations, FALSE))


def _annotated_proteins(files: Files) -> tuple[dict[str, str], list[set[str]]]:
    """The proteins that known superfamilies cover nearly whole, and each one's superfamilies."""
    rows = (line.split("\t") for line in read_member(files.scop, NAMES).splitlines() if not line.startswith("#"))
    superfamilies = {f"SSF{row[0]}": row[2] for row in rows if row[1] == "sf"}
    covered: dict[str, set[int]] = defaultdict(set)
    held: dict[str, set[str]] = defaultdict(set)
    for line in read_lines(files.annotations):
        protein, _, _, database, model, _, start, end, *_ = line.split("\t")
        if database == "SUPERFAMILY" and model in superfamilies:
            covered[protein].update(range(int(start), int(end) + 1))
            held[protein].add(superfamilies[model])
    targets = {
        record.id: record.sequence
        for record in read_fasta(files.proteome, quiet=True)
        if len(record.sequence) <= _LONGEST_PROTEIN and len(covered[record.id]) >= _LEAST_COVERED * len(record.sequence)
    }
    return targets, [held[name] for name in targets]


def _sampled(names: Collection[str], count: int | None) -> list[bool]:
    chosen = set(sorted(names, key=digest)[:count])
    return [name in chosen for name in names]


def _relation(query: Domain, superfamilies: set[str]) -> int:
    if _ancestor(query.family, 3) in superfamilies:
        return SUPERFAMILY
    return IGNORED if _ancestor(query.family, 2) in {_ancestor(other, 2) for other in superfamilies} else FALSE


def _ancestor(family: str, depth: int) -> str:
    return ".".join(family.split(".")[:depth])
