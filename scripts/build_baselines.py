"""Build data/search/baselines.json from the bundled background, for the benchmark's method `esm2_codes`.

python scripts/build_baselines.py
"""

import json

import numpy as np

from proteinreg.benchmark.methods.code_baselines import BASELINES, STICKINESS_WEIGHT
from proteinreg.search.align.sweep import CodeTargets
from proteinreg.search.statistics.stickiness import WHOLE_CODES, background, log_scores

LENGTHS = [1, 2, 4, 8, 15, 30, 45, 65, 90, 120, 240, 480]
PASSING, MOST_QUERIES_A_LENGTH, SHORTEST_USUAL = 0.02, 120, 90
LONGEST_PEPTIDE, PEPTIDE_MARGIN = 45, 0.5


def offsets():
    proteins = background()
    classes = np.abs(np.log([[len(p.sequence)] for p in proteins]) - np.log(LENGTHS)).argmin(1)
    targets, sticky = CodeTargets([p.codes for p in proteins], WHOLE_CODES), np.array([p.stickiness for p in proteins])
    is_random = np.array([protein.description == "random" for protein in proteins])
    table = np.zeros((len(LENGTHS), len(LENGTHS)))
    for length in range(len(LENGTHS)):
        queries = np.flatnonzero(classes == length)[-MOST_QUERIES_A_LENGTH:]
        strengths = log_scores(np.stack([targets.scores(proteins[i].codes) for i in queries]))
        strengths -= STICKINESS_WEIGHT * (sticky[queries, None] + sticky)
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


if __name__ == "__main__":
    BASELINES.write_text(json.dumps({"lengths": LENGTHS, "offsets": offsets()}) + "\n")
