"""Fitting the network that tells whether a pair of aligned residues lies in a shared domain."""

from collections import defaultdict
from itertools import combinations, islice
from random import Random

import numpy as np
import perceptrons

from proteinreg.benchmark.sensitivity.proteomes import LabelledProtein, Region, part_of
from proteinreg.embedding.whitening import STRIDE
from proteinreg.io.files import digest
from proteinreg.scop.astral import lineage
from proteinreg.search.align.ends import neighbourhoods, refine
from proteinreg.search.prefilter import Encoded
from proteinreg.search.statistics.features import compare

SIGNIFICANT, MOST_TRIED, MOST_OF_A_GROUP, MOST_OF_A_SUPERFAMILY = np.log(1e-4), 300, 40, 2
FUSIONS, LONGEST_FUSED = 250, 170
# Running into another domain misleads more than stopping a little short does.
UNRELATED_WEIGHT = 4.0


def fit_ends(data, score, tail):
    return fitted(list(examples(data, score, tail)))


def fitted(found):
    features, is_related, weights = (np.concatenate(column) for column in list(zip(*found, strict=True))[:3])
    weights = weights * np.where(is_related, 1, UNRELATED_WEIGHT)
    return perceptrons.averaged(
        [perceptrons.fit(features, is_related, weights, units=8, decay=0.5, seed=s) for s in range(4)]
    )


def examples(data, score, tail):
    """Yield each alignment's features, labels, weights and group. Only the shared groups must be for development."""

    def significant(pairs, encoded):
        for query, target in islice(pairs, MOST_TRIED):
            ours, theirs = encoded[query.id], encoded[target.id]
            features, path, *_ = compare(*ours, *theirs, False)
            if tail(score(features[None]))[0] <= SIGNIFICANT:
                matched = refine(*ours[:2], *theirs[:2], STRIDE * path)
                yield query, target, matched, neighbourhoods(*ours[:2], *theirs[:2], matched)

    proteins = [protein for protein in data.proteins if protein.part != "test"]
    encoded = {p.id: Encoded.of(p) for p in data.embedded({p.id: p.sequence for p in [*proteins, *data.domains]})}
    for group, pairs in _sharing_a_group(proteins).items():
        chosen = list(islice(significant(pairs, encoded), MOST_OF_A_GROUP))
        for query, target, matched, features in chosen:
            ours, theirs = _labels(query, target, matched[:, 0]), _labels(target, query, matched[:, 1])
            is_related = (ours > 0) & (theirs > 0)
            is_known = is_related | (np.minimum(ours, theirs) < 0) & (np.maximum(ours, theirs) <= 0)
            yield features[is_known], is_related[is_known], np.full(is_known.sum(), len(chosen) ** -0.5), group

    # Remote relatives among single domains show how weak a related stretch can look.
    superfamilies = defaultdict(list)
    for domain in data.domains:
        superfamilies[lineage(domain.family, 3)].append(domain)
    for group, domains in superfamilies.items():
        remote = (pair for pair in combinations(domains, 2) if pair[0].family != pair[1].family)
        for *_, features in islice(significant(remote, encoded), MOST_OF_A_SUPERFAMILY):
            yield features, np.ones(len(features), bool), np.full(len(features), 0.3), group

    # Natural pairs come from few groups. Fusions of known domains have exact borders, and are of many folds.
    fusions = list(_fusions(superfamilies))
    encoded |= {p.id: Encoded.of(p) for p in data.embedded({p.id: p.sequence for pair in fusions for p in pair})}
    for pair in fusions:
        for query, target, matched, features in significant([pair], encoded):
            is_related = (_labels(query, target, matched[:, 0]) > 0) & (_labels(target, query, matched[:, 1]) > 0)
            yield features, is_related, np.full(len(features), 0.2), "fusion"


def _fusions(superfamilies):
    """Yield pairs of proteins that share one domain, the same or a homolog, and have unrelated ones beside it."""
    draws = Random(0)
    small = {code: [d for d in domains if len(d.sequence) <= LONGEST_FUSED] for code, domains in superfamilies.items()}
    small = {code: domains for code, domains in small.items() if domains}
    for shared in draws.choices([code for code, domains in small.items() if len(domains) > 2], k=FUSIONS):
        order, pair = draws.choice((1, -1)), []
        codes = [shared, *draws.sample(list(small), 2)]
        if len({lineage(code, 2) for code in codes}) == len(codes):
            for other in codes[1:]:
                first, second = [draws.choice(small[shared]), draws.choice(small[other])][::order]
                sequence, border = first.sequence + second.sequence, len(first.sequence)
                regions = [Region(lineage(first.family, 3), 0, border)]
                regions.append(Region(lineage(second.family, 3), border, len(sequence)))
                pair.append(LabelledProtein(first.id + second.id, sequence, "", regions, set(), ""))
            yield pair


def _sharing_a_group(proteins):
    """List the pairs that share only development groups, and of which one protein has another group too."""
    found = defaultdict(list)
    for query, target in combinations(proteins, 2):
        shared = query.groups & target.groups
        if shared and query.groups != target.groups and all(part_of(group) == "development" for group in shared):
            found[min(shared)].append((query, target))
    return {group: sorted(pairs, key=lambda pair: digest(pair[0].id, pair[1].id)) for group, pairs in found.items()}


def _labels(protein, other, residues):
    """Give 1 to the residues in a domain that the other protein shares, -1 to those in another, and 0 to the rest."""
    labels = np.zeros(len(protein.sequence), int)
    for domain in sorted(protein.domains, key=lambda domain: domain.group in other.groups):
        labels[domain.start : domain.end] = 1 if domain.group in other.groups else -1
    return labels[residues]
