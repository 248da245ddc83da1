"""The score of the method `esm2_codes`, which aligns two proteins' codes and subtracts a baseline.

The baseline is the score that unrelated proteins reach. It depends on the two lengths, and on each protein's
stickiness, which is how well it scores against unrelated proteins in general. What is left is called the excess.
"""

import json
import math
from collections.abc import Sequence

import numpy as np

from proteinreg.bundled import DATA
from proteinreg.embedding.index import Protein
from proteinreg.search.align.sweep import CodeTargets
from proteinreg.search.statistics.stickiness import WHOLE_CODES, log_scores

# For each length of query and each length of target, this holds the score that one unrelated pair in fifty exceeds.
BASELINES = DATA / "search" / "baselines.json"
STICKINESS_WEIGHT, _QUERY_NARROWING, _TARGET_NARROWING = 0.45, 0.45, 0.2
_LEAST_STICKY, _USUALLY_STICKY, _MOST_STICKY = 5.0, 5.7, 6.5


def excesses(queries: Sequence[Protein], targets: Sequence[Protein]) -> np.ndarray:
    """Score each query against each target, above their baseline. The shape is (queries, targets)."""
    table = json.loads(BASELINES.read_text())
    knots, swept = np.log(table["lengths"]), CodeTargets([target.codes for target in targets], WHOLE_CODES)
    log_lengths, theirs = np.log([len(t.sequence) for t in targets]), np.array([t.stickiness for t in targets])
    rows = []
    for query in queries:
        place = np.interp(math.log(len(query.sequence)), knots, np.arange(len(knots)))
        offsets = np.maximum(1 - np.abs(np.arange(len(knots)) - place), 0) @ np.array(table["offsets"])
        level = np.interp(log_lengths, knots, offsets) + STICKINESS_WEIGHT * (query.stickiness + theirs)
        # A sticky protein scores well against many, but seldom far better, so its excess counts for more.
        narrowness = _QUERY_NARROWING * _above_usual(query.stickiness) + _TARGET_NARROWING * _above_usual(theirs)
        rows.append((log_scores(swept.scores(query.codes)) - level) * np.exp(narrowness))
    return np.stack(rows)


def _above_usual(stickiness: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.clip(stickiness, _LEAST_STICKY, _MOST_STICKY) - _USUALLY_STICKY)
