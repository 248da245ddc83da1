"""Build data/search/null.json: the baselines from the bundled background, and the tails from SCOP40c.

    python scripts/build_null.py FOLDER

FOLDER holds the files that the preset scope40 downloads, at any depth. Only folds outside SCOPe40-test are used.
"""

import json
import sys
from pathlib import Path

import numpy as np
import torch

from proteinreg.benchmark.sensitivity import problems
from proteinreg.benchmark.sensitivity.files import files_in
from proteinreg.embedding.index import Protein
from proteinreg.embedding.store import Embeddings
from proteinreg.io.cache import user_cache
from proteinreg.io.files import digest
from proteinreg.search.align.matching import Encoded, align
from proteinreg.search.align.sweep import CodeTargets
from proteinreg.search.statistics import null

LENGTHS = [1, 2, 4, 8, 15, 30, 45, 65, 90, 120, 240, 480]
PASSING, MOST_QUERIES_A_LENGTH, SHORTEST_USUAL = 0.02, 120, 90
LONGEST_PEPTIDE, PEPTIDE_MARGIN = 45, 0.5
SHARES = [0.999, 0.9, 0.7, 0.5, 0.3, 0.1, 0.03, 0.01, 6e-3, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 3e-6, 3e-7]


def offsets():
    proteins = null.background()
    classes = np.abs(np.log([[len(p.sequence)] for p in proteins]) - np.log(LENGTHS)).argmin(1)
    targets, sticky = CodeTargets([p.codes for p in proteins]), np.array([p.stickiness for p in proteins])
    is_random = np.array([protein.description == "random" for protein in proteins])
    table = np.zeros((len(LENGTHS), len(LENGTHS)))
    for length in range(len(LENGTHS)):
        queries = np.flatnonzero(classes == length)[-MOST_QUERIES_A_LENGTH:]
        strengths = null.sweep_strengths(np.stack([targets.scores(proteins[i].codes) for i in queries]))
        strengths -= null.STICKINESS_WEIGHT * (sticky[queries, None] + sticky)
        strengths[np.arange(len(queries)), queries] = np.nan
        for other in range(len(LENGTHS)):
            # Random peptides are more like one another than pieces of proteins are.
            kinds = strengths[:, classes == other], strengths[is_random[queries]][:, (classes == other) & is_random]
            table[length, other] = max(np.nanquantile(pairs, 1 - PASSING) for pairs in kinds if pairs.size)
    table = (table + np.transpose(table)) / 2
    # Relatives tend to be of like length. So no target gains by its length, and only short ones lose.
    # Peptides of any one length score alike, in a narrow band. All of it must lie well below the baseline.
    peptides = slice(LENGTHS.index(LONGEST_PEPTIDE) + 1)
    table[peptides, peptides] = table[peptides, peptides].max() + PEPTIDE_MARGIN
    usual = LENGTHS.index(SHORTEST_USUAL)
    plateaus = table[:, usual:].max(1, keepdims=True)
    table[usual:] = plateaus[usual:]
    return np.maximum(table, plateaus).round(4).tolist()


def false_excesses(domains, baseline):
    """Each pair of different folds once: its excess in the first stage and, if it passes that, in the second."""
    # The level depends on which protein is the query, and SCOP's order must not decide that.
    domains = sorted(domains, key=lambda domain: digest(domain.id))
    codes = Embeddings(torch.device("cpu"), user_cache()).codes([domain.sequence for domain in domains])
    proteins = [
        Protein("", "", d.sequence, rows, null.stickiness(rows)) for d, rows in zip(domains, codes, strict=True)
    ]
    encoded = [Encoded.of(protein.sequence, protein.codes) for protein in proteins]
    lengths, sticky = np.array([len(p.sequence) for p in proteins]), np.array([p.stickiness for p in proteins])
    is_false = problems.domains_problem(domains, every_query=True).relations == problems.FALSE
    swept, aligned = [], []
    for first in range(0, len(proteins), 1024):
        block = np.arange(first, min(first + 1024, len(proteins)))
        targets = CodeTargets([codes[j] for j in block])
        for i, query in enumerate(proteins[: block[-1]]):
            baselines = baseline(query, lengths[block], sticky[block])
            excess = baselines.excess(null.sweep_strengths(targets.scores(query.codes)))
            wanted = is_false[i, block] & (block > i)
            swept.append(excess[wanted].astype(np.float32))
            for j in np.flatnonzero(wanted & (excess > 0)):
                alignment = align(encoded[i], encoded[first + j], 0, lengths[first + j], False)
                aligned.append(baselines.of(j).excess(alignment.strength))
    return np.concatenate(swept), np.array(aligned)


def tail(excesses, pairs):
    falling = np.sort(excesses)[::-1]
    shares = [share for share in SHARES if share * pairs < 0.95 * len(falling) or len(falling) == pairs]
    return [[round(float(falling[int(s * pairs)]), 4) for s in shares], np.log(shares).round(4).tolist()]


def main():
    files = files_in(Path(sys.argv[1]))
    table = offsets()
    domains = problems.outside_test_folds(problems.scope40(files, curated=True), files)
    swept, aligned = false_excesses(domains, null.Null(LENGTHS, np.array(table), None, None).baselines)
    tails = {"swept": tail(swept, len(swept)), "aligned": tail(aligned, len(swept))}
    null.TABLES.write_text(json.dumps({"lengths": LENGTHS, "offsets": table} | tails) + "\n")
    print(f"{len(domains):,} domains, {len(swept):,} false pairs, {len(aligned) / len(swept):.2%} of them aligned")


if __name__ == "__main__":
    main()
