"""Build data/starter from Swiss-Prot: families that are remote from the others of their superfamily."""

from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd
from seed_families import gather, varied
from swissprot import read_swissprot

from proteinreg.io.files import write_text
from proteinreg.sequences.alignment import normalized_scores

STARTER = Path(__file__).parents[1] / "data" / "starter"
LONGEST_PROTEIN, IDENTITY = 520, 0.8
MEMBERS, IN_DATABASE = 12, 8
# No member aligns with a member of another family at this E-value.
REMOTE = 1e-4


def numbered(seeds):
    """Codes in SCOP's form. Class x is not one of SCOP's, and each superfamily has a fold of its own."""
    fold = seeds.groupby("superfamily", sort=False).ngroup() + 1
    family = seeds.groupby("superfamily").cumcount() + 1
    return seeds.assign(code=[f"x.{a}.1.{b}" for a, b in zip(fold, family, strict=True)])


def remote_from(others, members):
    for accession, segment in members:
        if not others or normalized_scores([segment], others).max() < -np.log(REMOTE):
            yield accession, segment


def main():
    proteins = read_swissprot(__doc__, LONGEST_PROTEIN)
    seeds = numbered(pd.read_csv(STARTER / "seeds.tsv", sep="\t", comment="#"))
    families = gather({row.code: proteins[row.seed][row.start - 1 : row.end] for row in seeds.itertuples()}, proteins)
    segments, domains, database, names = [], [], [], []
    for row in seeds.itertuples():
        members = list(islice(varied(remote_from(segments, families[row.code]), IDENTITY), MEMBERS + IN_DATABASE))
        segments += [segment for _, segment in members[:MEMBERS]]
        domains += [f">{accession} {row.code} {row.family}\n{segment}\n" for accession, segment in members[:MEMBERS]]
        database += [f">{accession}\n{proteins[accession]}\n" for accession, _ in members[MEMBERS:]]
        names.append(f"{row.Index + 1}\tfa\t{row.code}\t-\t{row.family}\n")
        print(f"{row.code}\t{row.family}\t{len(members)} members")
    tasks = [f"{code}\n" for role in ("tune", "test") for code in seeds.code[seeds.role == role]]
    for name, lines in {"domains.fa": domains, "database.fa": database, "names.txt": names, "tasks.txt": tasks}.items():
        write_text(STARTER / name, "".join(lines))


if __name__ == "__main__":
    main()
