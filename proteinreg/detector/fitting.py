"""Fitting, calibrating and cross-validating each kind of network."""

import logging
import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import squareform

from proteinreg.detector.background import Background, background_proteins, likely_homologs
from proteinreg.detector.calibration import Calibration
from proteinreg.detector.codes import CodeCalibration, CodeNetwork, excesses, within_budget
from proteinreg.detector.family import Family
from proteinreg.detector.profiles import Profiles
from proteinreg.detector.recipe import PER_CLASS, Recipe
from proteinreg.detector.validation import cross_validate, warn_if_several
from proteinreg.detector.window_network import WindowNetwork
from proteinreg.embedding.encoder import BATCH_RESIDUES
from proteinreg.embedding.store import Embeddings, Layer, RowSource
from proteinreg.io.files import digest
from proteinreg.runtime.workers import Workers, progress_bar
from proteinreg.search.indexing import with_codes
from proteinreg.search.scoring import Batch
from proteinreg.search.statistics import null
from proteinreg.sequences.alignment import normalized_scores
from proteinreg.sequences.fasta import Record, batches

log = logging.getLogger(__name__)

_MOST_VALIDATED, _MOST_VALIDATED_RESIDUES, _DECOYS = 40, 15_000, 400
# Two groups of members are apart if their mean excess is one that an unrelated pair in twenty has.
_APART = -0.6
# By letters alone, many a true member aligns with no other. So only a sizeable group counts as apart.
_LINKED, _SIZEABLE = -math.log(0.01), 0.2


class Fitted(NamedTuple):
    """A network, any prefilter, and what a model's `about` says of them."""

    network: CodeNetwork | WindowNetwork
    prefilter: WindowNetwork | None
    about: dict[str, Any]


@dataclass(frozen=True)
class Fitter:
    """A family, with its most varied members first, and the means to fit a network to it."""

    family: Family
    names: Sequence[str]
    profiles: Profiles
    embeddings: Embeddings
    pool: Workers
    progress: bool

    def codes(self, esm2: str | None) -> Fitted:
        """The default network. Nothing is trained: the members are embedded, and the background is scored."""
        sequences, used = self.family.members, within_budget(self.family.members)
        affordable = int((np.cumsum([len(s) for s in sequences]) <= _MOST_VALIDATED_RESIDUES).sum())
        records = [Record("", "", sequence, 0) for sequence in sequences[: max(used, min(_MOST_VALIDATED, affordable))]]
        parts = batches(records, BATCH_RESIDUES[self.embeddings.device.type])
        members = [
            p for part in self.pool.map(lambda part: with_codes(part, self.embeddings, esm2), parts) for p in part
        ]
        batch = _background()
        homologs = likely_homologs([protein.sequence for protein in batch.proteins], self.profiles)
        unrelated = [i for i in range(len(batch.proteins)) if i not in homologs]
        background = [batch.proteins[i] for i in unrelated]
        against = np.stack(list(self.pool.map(batch.excesses, members)))[:, unrelated]
        among = excesses(members, own := Batch(members))

        def held_out(kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            scores = against[kept].mean(0)
            calibration = CodeCalibration.fit(scores, background)
            tested = calibration.log_p(among[kept].mean(0), own.lengths)[~kept]
            return tested, calibration.log_p(scores, batch.lengths[unrelated])

        about = {
            "method": "codes",
            "settings": {"members": used},
            "background": {"digest": digest([p.sequence for p in batch.proteins]), "calibrated_on": len(background)},
            "groups": warn_if_several(_groups(among), self.names[: len(members)], fewest=1),
            "cross_validation": cross_validate(Family(sequences[: len(members)]), held_out, map),
        }
        return Fitted(CodeNetwork(members[:used], CodeCalibration.fit(against[:used].mean(0), background)), None, about)

    def windows(self, recipe: Recipe, negatives: Sequence[str]) -> Fitted:
        """A network that is trained against the user's negatives, and then the background's."""
        background = Background.without_homologs(self.profiles)
        background = background._replace(negatives=[*negatives, *background.negatives][:PER_CLASS])
        source: RowSource = self.embeddings.rows
        recipes, members = [recipe], self.family.members
        if recipe.features == "esm2":
            source = self._rows(
                [*members, *background.negatives, *background.calibration, *background.fragments], recipe
            )
            recipes.append(Recipe.of("onehot", None, recipe.seed))  # The fast mode's prefilter.
        scorers = list(self.pool.map(lambda each: each.fit(self.family, background.negatives, source), recipes))
        network, *prefilter = (WindowNetwork.calibrated(scorer, background, source, self.pool) for scorer in scorers)
        # Against whole proteins alone, a member would stand out merely as a cut-out domain.
        decoys = background.calibration[: _DECOYS // 2] + background.fragments[: _DECOYS // 2]

        def held_out(kept: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
            scorer = recipe.fit(Family([members[i] for i in np.flatnonzero(kept)]), background.negatives, source)
            scored = decoys + [members[i] for i in np.flatnonzero(~kept)]
            best, lengths = scorer.best(scored, source), np.array([len(protein) for protein in scored])
            calibration = Calibration.fit(best[: len(decoys)], lengths[: len(decoys)], scorer.window)
            log_p = np.concatenate(
                [calibration.log_expected(*each, scorer.window) for each in zip(best, lengths, strict=True)]
            )
            return log_p[len(decoys) :], log_p[: len(decoys)]

        groups = connected_components(normalized_scores(members, members) >= _LINKED, directed=False)[1]
        about = {
            "method": recipe.method,
            "settings": recipe.settings,
            "background": {"digest": digest(background_proteins()), "calibrated_on": len(background.calibration)},
            "groups": warn_if_several(groups, self.names, fewest=max(2, math.ceil(_SIZEABLE * len(members)))),
            "cross_validation": cross_validate(self.family, held_out, self.pool.map),
        }
        return Fitted(network, next(iter(prefilter), None), about)

    def _rows(self, proteins: list[str], recipe: Recipe) -> RowSource:
        """Training reads each protein's rows several times, so they stay in memory."""
        layer, store, rows = Layer.of(recipe.settings["model"], recipe.settings["layer"]), self.embeddings, {}
        missing = {protein for protein in proteins if not store.holds(protein, layer)}
        if len(missing.intersection(background_proteins())) > PER_CLASS:
            log.info("Embedding the background for a head. That takes a few minutes on a CPU, and is done only once.")
        with progress_bar("embedding", sum(map(len, missing)), self.progress) as bar:
            for protein, found in zip(proteins, self.pool.map(lambda p: store.rows(p, layer), proteins), strict=True):
                rows[protein] = found
                if protein in missing:
                    bar.update(len(protein))
        return lambda protein, _: rows[protein]


@cache
def _background() -> Batch:
    return Batch(null.background())


def _groups(excess: np.ndarray) -> np.ndarray:
    """By average linkage, since a few of many unrelated pairs are always alike."""
    if len(excess) == 1:
        return np.zeros(1, int)
    top = max(excess.max(), _APART)
    tree = linkage(squareform(top - (excess + excess.T) / 2, checks=False), "average")
    return np.asarray(fcluster(tree, top - _APART, "distance") - 1)
