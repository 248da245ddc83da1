"""Build data/background.fa.gz: a seeded sample of Swiss-Prot in which no protein is a clear homolog of another."""

import gzip
from pathlib import Path

import numpy as np
from swissprot import read_swissprot

from proteinreg.io.files import digest
from proteinreg.sequences.alignment import Targets

BACKGROUND = Path(__file__).parents[1] / "data" / "background.fa.gz"
PROTEINS, SHORTEST, LONGEST = 1500, 50, 700
# A Smith-Waterman score that two unrelated proteins of 300 residues reach once in a million pairs.
HOMOLOGOUS = 85


def main():
    proteins, kept, records = read_swissprot(__doc__), Targets(), []
    for accession in sorted(proteins, key=digest):
        sequence = proteins[accession]
        if SHORTEST <= len(sequence) <= LONGEST and np.max(kept.scores(sequence), initial=0) < HOMOLOGOUS:
            kept.add(sequence)
            records.append(f">{accession}\n{sequence}\n")
            if len(records) == PROTEINS:
                break
    BACKGROUND.write_bytes(gzip.compress("".join(records).encode(), mtime=0))


if __name__ == "__main__":
    main()
