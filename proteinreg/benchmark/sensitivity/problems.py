"""The search benchmark's problems: queries, targets, and how each pair is related."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from pathlib import Path
from random import Random
from typing import NamedTuple, Self

import numpy as np

from proteinreg.benchmark.sensitivity.files import Files
from proteinreg.benchmark.sensitivity.kinds import KINDS
from proteinreg.benchmark.sensitivity.proteomes import LabelledProtein, bacterial_proteins, yeast_proteins
from proteinreg.io.files import digest, seed_from, write_text
from proteinreg.io.text import read_lines
from proteinreg.scop.astral import lineage
from proteinreg.scop.rebuilt import NAMES, read_member
from proteinreg.scop.tasks import Domain
from proteinreg.sequences.fasta import read_fasta

# How a target is related to a query. The levels exclude one another, and an IGNORED pair is neither true nor false.
FALSE, FOLD, SUPERFAMILY, FAMILY, IGNORED = range(5)
_LONGEST_PROTEIN, _LEAST_COVERED = 1000, 0.8
_QUERY_LENGTHS, _QUERIES_PER_SUPERFAMILY = range(50, 401), 2
_DECOYS, _REVERSED_OF_EACH_KIND = 300, 45


class Problem(NamedTuple):
    """Sequences by id, their `relations`, of shape (queries, targets), and the kind of each query that has one."""

    queries: dict[str, str]
    targets: dict[str, str]
    relations: np.ndarray
    kinds: Mapping[str, str] = {}

    def reduced(self, most_queries: int | None, most_targets: int | None) -> "Problem":
        """Keep a fixed sample of its queries, and of its targets. None keeps them all."""
        rows, columns = _sampled(self.queries, most_queries), _sampled(self.targets, most_targets)
        queries, targets = dict(compress(self.queries.items(), rows)), dict(compress(self.targets.items(), columns))
        return Problem(queries, targets, self.relations[rows][:, columns], self.kinds)

    def save(self, queries: Path, targets: Path, relations: Path) -> None:
        """Write it as queries.fa, targets.fa and relations.npy in one folder. A query's description is its kind."""
        for path, sequences in ((queries, self.queries), (targets, self.targets)):
            write_text(path, "".join(f">{name} {self.kinds.get(name, '')}\n{s}\n" for name, s in sequences.items()))
        np.save(relations, self.relations)

    @classmethod
    def load(cls, folder: Path) -> Self:
        """Read what `save` wrote."""
        queries = {record.id: record.sequence for record in read_fasta(folder / "queries.fa")}
        targets = {record.id: record.sequence for record in read_fasta(folder / "targets.fa")}
        kinds = {record.id: record.description for record in read_fasta(folder / "queries.fa") if record.description}
        return cls(queries, targets, np.load(folder / "relations.npy"), kinds)


def named_problem(name: str, files: Files) -> Problem:
    """Pose one of the problems that the preset `scope40` lists."""
    if name in ("bacterium", "yeast"):
        proteins = labelled_proteins(name, files)
        return whole_proteins_problem([protein for protein in proteins if protein.part == "test"], proteins)
    if name == "scope40-test":
        return domains_problem(scope40_test(files))
    if name == "proteins":
        return proteins_problem(scope40(files), files)
    if name == "development":
        domains = outside_test_folds(scope40(files), files)
        return domains_problem([domain for domain in domains if seed_from(lineage(domain.family, 2)) % 3 == 0])
    if name == "scop40c":
        return domains_problem(scope40(files, curated=True), every_query=True)
    return _held_out_problem(files) if name == "scop40c-test" else _decoy_problem(files, shuffled=name == "shuffled")


def domains_problem(domains: Sequence[Domain], every_query: bool = False) -> Problem:
    """Set all against all. Unless `every_query`, the queries are the domains with relatives at all three levels."""
    levels = [np.unique([lineage(d.family, depth) for d in domains], return_inverse=True)[1] for depth in (2, 3, 4)]
    relations = np.zeros((len(domains), len(domains)), np.int8)
    for level in levels:
        relations += level[:, None] == level
    np.fill_diagonal(relations, IGNORED)
    chosen = np.arange(len(domains))
    if not every_query:
        chosen = np.flatnonzero(np.all([(relations == level).any(1) for level in (FOLD, SUPERFAMILY, FAMILY)], axis=0))
    queries = {domains[i].id: domains[i].sequence for i in chosen.tolist()}
    return Problem(queries, {domain.id: domain.sequence for domain in domains}, relations[chosen])


def whole_proteins_problem(queries: Sequence[LabelledProtein], targets: Sequence[LabelledProtein]) -> Problem:
    """Set whole proteins against whole proteins, with a sample of each kind reversed. Those have only false hits."""
    in_order = sorted(queries, key=lambda protein: digest(protein.id))
    decoys = [query for kind in KINDS for query in [q for q in in_order if q.kind == kind][:_REVERSED_OF_EACH_KIND]]
    relations = np.full((len(queries) + len(decoys), len(targets)), FALSE, np.int8)
    relations[: len(queries)] = [[_relation_of_whole(query, target) for target in targets] for query in queries]
    sequences = {q.id: q.sequence for q in queries} | {f"reversed-{q.id}": q.sequence[::-1] for q in decoys}
    kinds = {q.id: q.kind for q in queries} | {f"reversed-{q.id}": f"reversed-{q.kind}" for q in decoys}
    return Problem(sequences, {target.id: target.sequence for target in targets}, relations, kinds)


def labelled_proteins(organism: str, files: Files) -> list[LabelledProtein]:
    """Read the labelled proteins of `bacterium` or `yeast`."""
    if organism == "yeast":
        return yeast_proteins(files.yeast, files.ecod)
    folds = {model: lineage(superfamily, 2) for model, superfamily in superfamilies_of_models(files).items()}
    return bacterial_proteins(files.proteome, files.annotations, files.clans, folds)


def superfamilies_of_models(files: Files) -> dict[str, str]:
    """Map the ids of SUPERFAMILY's models to SCOP's codes."""
    rows = (line.split("\t") for line in read_member(files.scop, NAMES).splitlines() if not line.startswith("#"))
    return {f"SSF{row[0]}": row[2] for row in rows if row[1] == "sf"}


def scope40(files: Files, curated: bool = False) -> list[Domain]:
    """Read SCOPe40's domains, or those that SCOP40c keeps."""
    labels = dict(line.split() for line in read_lines(files.curated if curated else files.labels) if line.strip())
    records = read_fasta(files.sequences, quiet=True)
    return [Domain(record.id, labels[record.id], record.sequence) for record in records if record.id in labels]


def scope40_test(files: Files) -> list[Domain]:
    """Read the 2,207 test domains, as their headers label them."""
    return [Domain(r.id, r.description.split()[0], r.sequence) for r in read_fasta(files.test, quiet=True)]


def outside_test_folds(domains: Sequence[Domain], files: Files) -> list[Domain]:
    """Keep the domains on which settings may be chosen. Some test domains changed fold between releases: both count."""
    test = scope40_test(files)
    test_ids = {domain.id for domain in test}
    test += [domain for domain in scope40(files) if domain.id in test_ids]
    folds = {lineage(domain.family, 2) for domain in test}
    return [domain for domain in domains if lineage(domain.family, 2) not in folds]


def proteins_problem(domains: Sequence[Domain], files: Files) -> Problem:
    """Set domains against a bacterium's whole proteins, whose superfamilies SUPERFAMILY's profiles predicted."""
    targets, held = _annotated_proteins(files)
    counts = Counter(superfamily for superfamilies in held for superfamily in superfamilies)
    candidates = defaultdict(list)
    for domain in sorted(domains, key=lambda domain: digest(domain.id)):
        if len(domain.sequence) in _QUERY_LENGTHS and counts[lineage(domain.family, 3)] >= 2:
            candidates[lineage(domain.family, 3)].append(domain)
    queries = [domain for _, found in sorted(candidates.items()) for domain in found[:_QUERIES_PER_SUPERFAMILY]]
    relations = np.array([[_relation(query, superfamilies) for superfamilies in held] for query in queries], np.int8)
    return Problem({query.id: query.sequence for query in queries}, targets, relations)


def _held_out_problem(files: Files) -> Problem:
    """Set SCOP40c's domains in the test folds, to which nothing was fitted, against all of SCOP40c."""
    domains = scope40(files, curated=True)
    fitted = {domain.id for domain in outside_test_folds(domains, files)}
    whole = domains_problem(domains, every_query=True)
    queries = {name: sequence for name, sequence in whole.queries.items() if name not in fitted}
    return Problem(queries, whole.targets, whole.relations[[name in queries for name in whole.queries]])


def _decoy_problem(files: Files, shuffled: bool) -> Problem:
    """Reverse or shuffle some of those queries. Every hit is false."""
    real = _held_out_problem(files).reduced(_DECOYS, None)
    queries = {
        name: "".join(Random(name).sample(sequence, len(sequence))) if shuffled else sequence[::-1]
        for name, sequence in real.queries.items()
    }
    return Problem(queries, real.targets, np.full_like(real.relations, FALSE))


def _annotated_proteins(files: Files) -> tuple[dict[str, str], list[set[str]]]:
    """Read the proteins that known superfamilies cover nearly whole, and each one's superfamilies."""
    superfamilies = superfamilies_of_models(files)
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
    if lineage(query.family, 3) in superfamilies:
        return SUPERFAMILY
    return IGNORED if lineage(query.family, 2) in {lineage(other, 2) for other in superfamilies} else FALSE


def _relation_of_whole(query: LabelledProtein, target: LabelledProtein) -> int:
    if query.id == target.id or query.organism != target.organism:
        return IGNORED
    return SUPERFAMILY if query.groups & target.groups else IGNORED if query.hints & target.hints else FALSE
