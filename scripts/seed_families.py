"""Gathering families from Swiss-Prot: search with a seed of each, and keep varied members."""

from collections import defaultdict

import pyhmmer

from proteinreg.io.files import digest
from proteinreg.sequences import hmmer
from proteinreg.sequences.alignment import Targets

EVALUE, COVERAGE = 1e-5, 0.7


def gather(seeds, proteins):
    """Each protein goes to the seed that it matches best, with the matching segment. Both map names to sequences."""
    accessions, best = list(proteins), {}
    searches = pyhmmer.hmmer.phmmer(
        hmmer.digitized(seeds.values()), hmmer.digitized(proteins.values()), cpus=1, E=EVALUE
    )
    for (family, seed), hits in zip(seeds.items(), searches, strict=True):
        for hit in hits:
            accession, domain = accessions[int(hit.name)], hit.best_domain
            segment = proteins[accession][domain.env_from - 1 : domain.env_to]
            if len(segment) >= COVERAGE * len(seed) and hit.score > best.get(accession, (0,))[0]:
                best[accession] = hit.score, family, segment
    families = defaultdict(list)
    for accession in sorted(best, key=digest):
        _, family, segment = best[accession]
        families[family].append((accession, segment))
    return families


def varied(members, identity):
    """The members that have less than that identity to every earlier one."""
    kept = Targets()
    for accession, segment in members:
        if not kept.similar_to(segment, identity):
            kept.add(segment)
            yield accession, segment
