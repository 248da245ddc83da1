"""Fit data/search/score.safetensors: the prefilter, the score, the ends, and the tails that give p-values.

    python scripts/fit_search.py FOLDER

FOLDER holds the files that the presets scope40 and scop167-rebuilt download, at any depth. The script prints
cross-validated figures. Those of reversed proteins are optimistic, because the probe for nonsense has seen them all.
"""

import sys
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
import perceptrons
import safetensors.numpy
from fit_ends import ASTRAL_WITH_REGIONS, fit_ends
from search_training import FOLDS, TrainingData
from sklearn.linear_model import LogisticRegression

from proteinreg.benchmark.sensitivity.files import files_in
from proteinreg.benchmark.sensitivity.problems import FALSE, IGNORED
from proteinreg.io.cache import user_cache
from proteinreg.search.prefilter import Batch, Encoded, has_clear_letters
from proteinreg.search.statistics.features import FEATURES, OF_EACH, PENALIZED, mean_row
from proteinreg.search.statistics.network import FITTED
from proteinreg.search.statistics.tail import Tail

# This share of unrelated pairs passes the prefilter.
PASSING_SHARE = 0.015
# A query's relatives of one level weigh as much as this many together, so that large superfamilies do not decide.
MOST_RELATIVES = 10
# What a true pair weighs against a false one. Only the best few targets of a search matter, so the score's is low.
PREFILTER_TRUE_WEIGHT, SCORE_TRUE_WEIGHT = 3.0, 0.02
# Pairs of random sequences are few, and at a weight of 1 half of the short ones would pass the prefilter.
RANDOM_WEIGHT = 200.0
# Each random protein is aligned with so many of like length, whether or not they pass.
RANDOM_NEIGHBOURS = 20
SAMPLED_FOR_PREFILTER, REWEIGHTINGS, FEWEST_IN_TAIL = 0.1, 2, 12
# The false pairs of these kinds come from few families, so they weigh more from the start.
EMPHASIS = {"coiled-coil": 4, "reversed-coiled-coil": 4, "membrane": 3, "reversed-membrane": 3, "disordered": 2}
# Left to the network, these features hardly carry over to other families. So the score loses a fixed amount for each
# unit by which one passes a level.
PENALTIES = {"shared_hydropathy": (0.3, 4.0), "shared_coil": (-0.15, 15.0), "nonsense": (0.0, 2.0)}
# A pair with letters this significant is mislabelled if it is labelled false.
SURELY_RELATED = 14
CHECKED_SHARES = 3e-3, 1e-3, 3e-4, 1e-4, 3e-5


class Rows(NamedTuple):
    """Some of the pairs, with their features. `count` is how many pairs each stands for."""

    features: np.ndarray
    table: pd.DataFrame


def rows_of(pairs, number, query, targets, features, count=1.0):
    relations = pairs.relations[query, targets]
    relatives = np.bincount(pairs.relations[query], minlength=IGNORED + 1)[relations]
    table = {
        "set": number,
        "query": query,
        "target": targets,
        "kind": pairs.kinds[query],
        "query_fold": pairs.query_folds[query],
        "target_fold": pairs.target_folds[targets],
        "is_true": relations != FALSE,
        "weight": np.where(relations == FALSE, count, np.minimum(1, MOST_RELATIVES / relatives)),
    }
    return Rows(features, pd.DataFrame(table))


def joined(rows):
    return Rows(
        np.vstack([each.features for each in rows]), pd.concat([each.table for each in rows], ignore_index=True)
    )


def swept(sets):
    """Yield each query with its batch, the targets that count, and their features for the prefilter."""
    for number, pairs in enumerate(sets):
        batch = Batch(pairs.targets)
        for query, protein in enumerate(pairs.queries):
            targets, encoded = np.flatnonzero(pairs.relations[query] != IGNORED), Encoded.of(protein)
            yield (pairs, number, query), batch, encoded, targets, batch.sweep(encoded)[targets]


def with_sides_swapped(features, each):
    swapped = features.copy()
    swapped[:, : 2 * each] = np.roll(features[:, : 2 * each], each, axis=1)
    return np.vstack([features, swapped])


def fit_prefilter(sweeps):
    draws, rows = np.random.default_rng(0), []
    for (pairs, number, query), _, _, targets, features in sweeps:
        kept = (pairs.relations[query, targets] != FALSE) | (draws.random(len(targets)) < SAMPLED_FOR_PREFILTER)
        rows.append(rows_of(pairs, number, query, targets[kept], features[kept], 1 / SAMPLED_FOR_PREFILTER))
    features, table = joined(rows)
    is_true, weights = table["is_true"].to_numpy(), table["weight"].to_numpy()
    weights = weights * np.select([is_true, table["kind"] == "random"], [PREFILTER_TRUE_WEIGHT, RANDOM_WEIGHT], 1)
    both = with_sides_swapped(features, 2), np.tile(is_true, 2), np.tile(weights, 2)
    network = perceptrons.fit(*both, units=16, decay=0.3, hopeless=0.1)
    false = network(features[~is_true & is_real(table)])
    shares = np.geomspace(0.999, PASSING_SHARE, 12)
    return network, Tail.extrapolating(np.quantile(false, 1 - shares), np.log(shares))


def is_real(table):
    """Tell the pairs of natural proteins, which set the tails. Decoys only teach the networks."""
    return ~table["kind"].str.match("reversed|peptide|random").to_numpy()


def fit_probe(domains, proteins, random):
    """Tell reversed and random proteins from natural ones by their mean rows."""
    queries = domains.queries[::4] + proteins.queries + random.queries[::2]
    rows = np.array([mean_row(Encoded.of(query).codes) for query in queries])
    is_nonsense = [query.id.startswith(("reversed-", "random-")) for query in queries]
    fitted = LogisticRegression(C=0.3, class_weight="balanced", max_iter=300).fit(rows, is_nonsense)
    return np.append(fitted.coef_, fitted.intercept_).astype(np.float32)


def aligned(sweeps, prefilter, threshold, probe):
    rows = []
    for place, batch, encoded, targets, features in sweeps:
        passes, (pairs, _, query) = (prefilter(features) > threshold) | has_clear_letters(features), place
        # So few random pairs pass that the score would be left to guess about them.
        passing = targets[passes | (pairs.kinds[query] == "random") & (abs(targets - query) <= RANDOM_NEIGHBOURS)]
        found = batch.compared(encoded, passing, np.zeros(len(batch.lengths), bool), probe)
        rows.append(rows_of(*place, passing, np.array([each.features for each in found]).reshape(-1, len(FEATURES))))
    features, table = joined(rows)
    is_sure = features[:, FEATURES.index("significance")] >= np.log1p(SURELY_RELATED / 10)
    kept = table["is_true"].to_numpy() | ~is_real(table) | ~is_sure
    return Rows(features[kept].astype(np.float32), table[kept].reset_index(drop=True))


def fit_score(rows, false_pairs):
    """Fit a network without each fold. The false pairs of each kind that has too many high scores then weigh more.

    The tail is that of the held-out scores. The shipped network averages those networks and as many of all the folds.
    """
    (features, table), emphasis = rows, pd.Series(EMPHASIS, false_pairs.index, float).fillna(1)
    is_true = table["is_true"].to_numpy()

    def fitted_without(fold, seed):
        kept = ((table["query_fold"] != fold) & (table["target_fold"] != fold)).to_numpy()
        weights = table["weight"].to_numpy() * np.where(is_true, SCORE_TRUE_WEIGHT, emphasis[table["kind"]])
        seen = with_sides_swapped(features[kept, : -len(PENALIZED)], len(OF_EACH))
        both = seen, np.tile(is_true[kept], 2), np.tile(weights[kept], 2)
        network = perceptrons.fit(*both, units=16, decay=1.5, hopeless=0.03, seed=seed)
        return perceptrons.with_penalties(network, [PENALTIES[name] for name in PENALIZED])

    for _ in range(REWEIGHTINGS):
        networks, held_out = [fitted_without(fold, fold) for fold in range(FOLDS)], np.zeros(len(table))
        for fold, network in enumerate(networks):
            held_out[table["query_fold"] == fold] = network(features[table["query_fold"] == fold])
        tail = tail_of(held_out[~is_true & is_real(table)], false_pairs[is_real(false_pairs.reset_index())].sum())
        ratios = false_hit_ratios(table[~is_true], tail(held_out[~is_true]), false_pairs)
        emphasis *= ratios.iloc[:, :-1].mean(axis=1).clip(1, 4)
    print("False hits over their expected number, at each p-value:", ratios.round(1), sep="\n")
    return perceptrons.averaged(networks + [fitted_without(None, FOLDS + seed) for seed in range(FOLDS)]), tail


def tail_of(false_scores, pairs):
    falling = np.sort(false_scores)[::-1]
    ranks = np.geomspace(0.95 * len(falling), FEWEST_IN_TAIL, 16).round().astype(int)
    return Tail.extrapolating(falling[ranks], np.log(ranks / pairs))


def false_hit_ratios(table, log_p, false_pairs):
    counts = pd.DataFrame({share: log_p <= np.log(share) for share in CHECKED_SHARES}).groupby(table["kind"].to_numpy())
    return counts.sum().reindex(false_pairs.index, fill_value=0).div(false_pairs, axis=0) / np.array(CHECKED_SHARES)


def false_pairs_of_each_kind(sets):
    counts = [pd.Series((pairs.relations == FALSE).sum(1), pd.Index(pairs.kinds, name="kind")) for pairs in sets]
    return pd.concat(counts).groupby("kind").sum()


def save(networks, tails, probe):
    arrays = {f"{name}.{field}": array for name, n in networks.items() for field, array in n._asdict().items()}
    for name, tail in tails.items():
        arrays |= tail.arrays(f"{name}.")
    FITTED.write_bytes(safetensors.numpy.save(arrays | {"nonsense": probe}))


def main():
    folder = Path(sys.argv[1])
    data = TrainingData(files_in(folder), user_cache())
    sets = data.pairs()
    sweeps = list(swept(sets))
    prefilter, prefilter_tail = fit_prefilter(sweeps)
    probe = fit_probe(*sets[:2], sets[-1])
    rows = aligned(sweeps, prefilter, prefilter_tail.scores[-1], probe)
    score, score_tail = fit_score(rows, false_pairs_of_each_kind(sets))
    ends = fit_ends(data, next(folder.rglob(ASTRAL_WITH_REGIONS)), score, score_tail, probe)
    networks = {"prefilter": prefilter, "score": score, "ends": ends}
    save(networks, {"prefilter": prefilter_tail, "score": score_tail}, probe)
    print(f"{len(rows.table):,} aligned pairs, with {len(FEATURES)} features each.")


if __name__ == "__main__":
    main()
