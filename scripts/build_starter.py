"""Build data/starter from Swiss-Prot: search with each seed, and keep varied members of its family."""

from collections import defaultdict
from pathlib import Path

import pandas as pd
import pyhmmer
from swissprot import read_swissprot

from proteinreg.io.files import digest, write_text
from proteinreg.proteins import hmmer
from proteinreg.proteins.alignment import Targets

STARTER = Path(__file__).parents[1] / "data" / "starter"
EVALUE, COVERAGE, IDENTITY, LONGEST = 1e-5, 0.7, 0.85, 400
MEMBERS, IN_DATABASE = 12, 25


def numbered(seeds):
    """Codes in SCOP's form. Class x is not one of SCOP's, and each superfamily has a fold of its own."""
    fold = seeds.groupby("superfamily", sort=False).ngroup() + 1
    family = seeds.groupby("superfamily").cumcount() + 1
    return seeds.assign(code=[f"x.{a}.1.{b}" for a, b in zip(fold, family, strict=True)])


def gather(seeds, proteins):
    """Each protein goes to the seed that it matches best, with the matching segment."""
    accessions, best = list(proteins), {}
    queries = hmmer.digitized(proteins[seed] for seed in seeds.seed)
    searches = pyhmmer.hmmer.phmmer(queries, hmmer.digitized(proteins.values()), cpus=1, E=EVALUE)
    for code, query, hits in zip(seeds.code, queries, searches, strict=True):
        for hit in hits:
            accession, domain = accessions[int(hit.name)], hit.best_domain
            segment = proteins[accession][domain.env_from - 1 : domain.env_to]
            if len(segment) >= COVERAGE * len(query) and hit.score > best.get(accession, (0,))[0]:
                best[accession] = hit.score, code, segment
    families = defaultdict(list)
    for accession in sorted(best, key=digest):
        families[best[accession][1]].append((accession, best[accession][2]))
    return families


def varied(members):
    kept = Targets()
    for accession, segment in members:
        if not kept.similar_to(segment, IDENTITY):
            kept.add(segment)
            yield accession, segment


def main():
    proteins = {name: sequence for name, sequence in read_swissprot(__doc__).items() if len(sequence) <= LONGEST}
    seeds = numbered(pd.read_csv(STARTER / "seeds.tsv", sep="\t", comment="#"))
    families, domains, database, names = gather(seeds, proteins), [], [], []
    for row in seeds.itertuples():
        members = list(varied(families[row.code]))
        domains += [f">{accession} {row.code} {row.family}\n{segment}\n" for accession, segment in members[:MEMBERS]]
        database += [f">{accession}\n{proteins[accession]}\n" for accession, _ in members[MEMBERS:][:IN_DATABASE]]
        names.append(f"{row.Index + 1}\tfa\t{row.code}\t-\t{row.family}\n")
        print(f"{row.code}\t{row.family}\t{len(members)} members\t{proteins[row.seed][:20]}")
    tasks = [f"{code}\n" for role in ("tune", "test") for code in seeds.code[seeds.role == role]]
    for name, lines in {"domains.fa": domains, "database.fa": database, "names.txt": names, "tasks.txt": tasks}.items():
        write_text(STARTER / name, "".join(lines))


if __name__ == "__main__":
    main()
