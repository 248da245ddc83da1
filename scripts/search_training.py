"""The pairs to which the search's networks are fitted. None is of a test fold, and no protein is of a test clan."""

from typing import NamedTuple

import numpy as np
import torch

from proteinreg.benchmark.sensitivity import problems
from proteinreg.benchmark.sensitivity.problems import FALSE, IGNORED, SUPERFAMILY
from proteinreg.benchmark.sensitivity.proteomes import yeast_proteins
from proteinreg.embedding.store import Embeddings
from proteinreg.io.files import digest, seed_from
from proteinreg.io.text import read_lines
from proteinreg.scop.astral import lineage
from proteinreg.search.indexing import with_codes
from proteinreg.search.statistics.stickiness import background
from proteinreg.sequences.alphabet import AMINO_ACIDS, FREQUENCIES
from proteinreg.sequences.fasta import Record, read_fasta

FOLDS = 3
# SCOP keeps these folds apart, but many of their members are homologs: the Rossmann folds, and the propellers.
RELATED_FOLDS = [{f"c.{n}" for n in (2, 3, 4, 5, 27, 28, 30, 31, 66, 78, 79, 111)}, {f"b.{n}" for n in range(66, 71)}]
DOMAINS_AGAINST_PROTEINS, LONGEST_PEPTIDE, EVERY_NTH_PEPTIDE = 1200, 50, 3
RANDOM_PROTEINS, RANDOM_LENGTHS = 500, (4, 300)
LONGEST_IN_YEAST, MOST_REVERSED = 1200, 105


class Pairs(NamedTuple):
    """Queries against targets. Each query has a kind, and each protein has a fold of the cross-validation."""

    queries: list
    targets: list
    relations: np.ndarray
    kinds: np.ndarray
    query_folds: np.ndarray
    target_folds: np.ndarray


class TrainingData:
    def __init__(self, files, cache):
        self.files, self.store = files, Embeddings(torch.device("cpu"), cache)
        yeast = [p for p in yeast_proteins(files.yeast, files.ecod) if len(p.sequence) <= LONGEST_IN_YEAST]
        self.proteins = problems.labelled_proteins("bacterium", files) + yeast
        self.development = [protein for protein in self.proteins if protein.part == "development"]
        self.superfamilies = self._superfamilies()
        self.tested = set().union(*(self.superfamilies.get(p.id, ()) for p in self.proteins if p.part == "test"))
        self.domains = self._domains()

    def embedded(self, sequences):
        """Embed sequences that are given by id."""
        return with_codes([Record(name, "", sequence, 0) for name, sequence in sequences.items()], self.store, None)

    def pairs(self):
        domains = self._among_domains()
        proteins = self._among_proteins()
        return [
            domains,
            proteins,
            self._domains_against_proteins(domains, proteins),
            self._peptides(proteins),
            self._nonsense(proteins),
        ]

    def _superfamilies(self):
        """Give each of the bacterium's proteins the superfamilies that SUPERFAMILY finds in it."""
        codes, found = problems.superfamilies_of_models(self.files), {}
        for protein, _, _, _, model, *_ in (line.split("\t") for line in read_lines(self.files.annotations)):
            if model in codes:
                found.setdefault(protein, set()).add(codes[model])
        return found

    def _domains(self):
        """Take SCOP40c's development domains as SCOPe 2.08 has them, less the superfamilies of the test proteins."""
        sequences = {record.id: record.sequence for record in read_fasta(self.files.library, quiet=True)}
        domains = problems.outside_test_folds(problems.scope40(self.files, curated=True), self.files)
        kept = [d for d in domains if d.id in sequences and lineage(d.family, 3) not in self.tested]
        return sorted((d._replace(sequence=sequences[d.id]) for d in kept), key=lambda domain: digest(domain.id))

    def _among_domains(self):
        problem = problems.domains_problem(self.domains, every_query=True)
        embedded, folds = self.embedded(problem.queries), _folds(lineage(d.family, 2) for d in self.domains)
        # Each pair is taken once.
        relations = np.where(np.tri(len(folds), dtype=bool), problem.relations, IGNORED).astype(np.int8)
        return Pairs(embedded, embedded, relations, np.full(len(folds), "domain"), folds, folds)

    def _among_proteins(self):
        # Each organism has its own sample of reversed proteins, and those meet the targets of both.
        each = [
            problems.whole_proteins_problem(
                [p for p in self.development if p.organism == organism], self.development, MOST_REVERSED
            )
            for organism in ("bacterium", "yeast")
        ]
        queries = [query for problem in each for query in self.embedded(problem.queries)]
        kinds = np.array([problem.kinds[name] for problem in each for name in problem.queries])
        group = {protein.id: min(protein.groups) for protein in self.development}
        query_folds = _folds(group[query.id.removeprefix("reversed-")] for query in queries)
        relations = np.vstack([problem.relations for problem in each])
        return Pairs(queries, self.embedded(each[0].targets), relations, kinds, query_folds, _folds(group.values()))

    def _domains_against_proteins(self, domains, proteins):
        columns = [j for j, target in enumerate(proteins.targets) if target.id in self.superfamilies]
        held = [self.superfamilies[proteins.targets[j].id] for j in columns]
        held_folds = [_with_related({lineage(superfamily, 2) for superfamily in each}) for each in held]
        chosen = [(lineage(d.family, 3), lineage(d.family, 2)) for d in self.domains[:DOMAINS_AGAINST_PROTEINS]]
        relations = [
            [
                SUPERFAMILY if superfamily in superfamilies else IGNORED if fold in folds else FALSE
                for superfamilies, folds in zip(held, held_folds, strict=True)
            ]
            for superfamily, fold in chosen
        ]
        return Pairs(
            domains.queries[: len(chosen)],
            [proteins.targets[j] for j in columns],
            np.array(relations, np.int8),
            np.full(len(chosen), "domain-against-whole"),
            domains.query_folds[: len(chosen)],
            proteins.target_folds[columns],
        )

    def _peptides(self, proteins):
        peptides = [protein for protein in background() if len(protein.sequence) <= LONGEST_PEPTIDE]
        sample, others = peptides[::EVERY_NTH_PEPTIDE], peptides[1::EVERY_NTH_PEPTIDE]
        targets = others + proteins.targets[::2]
        folds = [_folds(protein.id for protein in side) for side in (sample, targets)]
        return Pairs(
            sample, targets, np.zeros((len(sample), len(targets)), np.int8), np.full(len(sample), "peptide"), *folds
        )

    def _nonsense(self, proteins):
        """To ESM-2, all that does not fold looks alike, as the spurious genes of a real proteome do."""
        draws = np.random.default_rng(0)
        lengths = np.geomspace(*RANDOM_LENGTHS, RANDOM_PROTEINS).astype(int)
        letters = (draws.choice(list(AMINO_ACIDS), length, p=FREQUENCIES) for length in lengths)
        random = self.embedded({f"random-{number}": "".join(each) for number, each in enumerate(letters)})
        decoys = random + [query for query in proteins.queries if query.id.startswith("reversed-")][::6]
        folds = _folds(decoy.id for decoy in decoys)
        # Reversed homologs are related to one another, so each pair has a random protein, and is taken once.
        relations = np.where(np.tri(len(decoys), len(random), -1, bool).T, FALSE, IGNORED).astype(np.int8)
        return Pairs(random, decoys, relations, np.full(len(random), "random"), folds[: len(random)], folds)


def _with_related(folds):
    return folds.union(*(related for related in RELATED_FOLDS if related & folds))


def _folds(groups):
    return np.array([seed_from(group) % FOLDS for group in groups])
