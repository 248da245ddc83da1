"""Fitting, calibrating and cross-validating the default network."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from proteinreg.detector.background import likely_homologs
from proteinreg.detector.codes import CodeCalibration, CodeNetwork, excesses, within_budget
from proteinreg.detector.family import Family
from proteinreg.detector.network import Fitted
from proteinreg.detector.profiles import Profiles
from proteinreg.detector.validation import cross_validate, warn_if_several
from proteinreg.embedding.encoder import BATCH_RESIDUES
from proteinreg.embedding.store import Embeddings
from proteinreg.io.files import digest
from proteinreg.runtime.workers import Workers
from proteinreg.search.indexing import with_codes
from proteinreg.search.scoring import Batch
from proteinreg.search.statistics import null
from proteinreg.sequences.fasta import Record, batches

_MOST_VALIDATED, _MOST_VALIDATED_RESIDUES = 40, 15_000
# Two groups of members are apart if their mean excess is one that an unrelated pair in twenty has.
_APART = -0.6


def fit_codes(
    family: Family, names: Sequence[str], profiles: Profiles, embeddings: Embeddings, esm2: str | None, pool: Workers
) -> Fitted:
    """Embed the members, of which the most varied come first, and score the background against them."""
    sequences, used = family.members, within_budget(family.members)
    affordable = int((np.cumsum([len(s) for s in sequences]) <= _MOST_VALIDATED_RESIDUES).sum())
    records = [Record("", "", sequence, 0) for sequence in sequences[: max(used, min(_MOST_VALIDATED, affordable))]]
    parts = batches(records, BATCH_RESIDUES[embeddings.device.type])
    members = [p for part in pool.map(lambda part: with_codes(part, embeddings, esm2), parts) for p in part]
    batch = _background()
    homologs = likely_homologs([protein.sequence for protein in batch.proteins], profiles)
    unrelated = [i for i in range(len(batch.proteins)) if i not in homologs]
    background = [batch.proteins[i] for i in unrelated]
    against = np.stack(list(pool.map(batch.excesses, members)))[:, unrelated]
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
        "groups": warn_if_several(_groups(among), names[: len(members)], fewest=1),
        "cross_validation": cross_validate(Family(sequences[: len(members)]), held_out, map),
    }
    return Fitted(CodeNetwork(members[:used], CodeCalibration.fit(against[:used].mean(0), background)), None, about)


@cache
def _background() -> Batch:
    return Batch(null.background())


def _groups(excess: np.ndarray) -> np.ndarray:
    """Group the members by average linkage, since a few of many unrelated pairs are always alike."""
    if len(excess) == 1:
        return np.zeros(1, int)
    top = max(excess.max(), _APART)
    tree = linkage(squareform(top - (excess + excess.T) / 2, checks=False), "average")
    return np.asarray(fcluster(tree, top - _APART, "distance") - 1)
