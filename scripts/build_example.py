"""Build data/example from Swiss-Prot: a ferritin to search with, globins to train on, and proteins to look in."""

from itertools import islice
from pathlib import Path

import pandas as pd
from seed_families import gather, varied
from swissprot import read_swissprot

from proteinreg.io.files import write_text

EXAMPLE = Path(__file__).parents[1] / "data" / "example"
LONGEST_PROTEIN, IDENTITY = 400, 0.85
TRAINED_ON, MEMBERS, TARGETS_A_FAMILY = "Vertebrate globins", 12, 4
FERRITIN = "P02794"  # the human heavy chain


def main():
    proteins = read_swissprot(__doc__, LONGEST_PROTEIN)
    seeds = pd.read_csv(EXAMPLE / "seeds.tsv", sep="\t", comment="#")
    families = gather({row.family: proteins[row.seed] for row in seeds.itertuples()}, proteins)

    def records(family, count):
        members = islice(varied(families[family], IDENTITY), count)
        return "".join(f">{accession} {family}\n{segment}\n" for accession, segment in members)

    others = [family for family in seeds.family if family != TRAINED_ON]
    write_text(EXAMPLE / "globins.fa", records(TRAINED_ON, MEMBERS))
    write_text(EXAMPLE / "ferritin.fa", f">{FERRITIN} Ferritin\n{proteins[FERRITIN]}\n")
    write_text(EXAMPLE / "proteins.fa", "".join(records(family, TARGETS_A_FAMILY) for family in others))


if __name__ == "__main__":
    main()
