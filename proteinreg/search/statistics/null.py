"""How unrelated proteins score, which turns an alignment's strength into a p-value.

A strength is measured from a baseline, which depends on the two lengths and on how sticky each protein is: how well it
scores against a fixed panel. Above the baseline, one tail serves every pair. It is fitted to SCOP40c's pairs of
different folds, since real folds resemble one another far more than shuffled sequences do.
"""

import json
import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from proteinreg.bundled import DATA
from proteinreg.embedding.code_format import code_identity
from proteinreg.embedding.index import Index, Protein
from proteinreg.search.align.matching import FLOOR
from proteinreg.search.align.sweep import CodeTargets
from proteinreg.search.statistics.tail import Tail

BACKGROUND, TABLES = DATA / "search" / "background", DATA / "search" / "null.json"
STICKINESS_WEIGHT, _QUERY_NARROWING, _TARGET_NARROWING = 0.45, 0.45, 0.2
_LEAST_STICKY, _USUALLY_STICKY, _MOST_STICKY = 5.0, 5.7, 6.5
# The background begins with the panel: whole proteins of a domain's size, and peptides, which all look alike to ESM-2.
PANEL_SIZE = 384
# The best few of the panel may be a protein's relatives.
_STICKY_RANKS = slice(-26, -2)
# Past this length, the chance of a false alignment grows in proportion.
_LONGEST_TABULATED = 1000


class Baseline(NamedTuple):
    """What the strengths of some pairs are measured against: a level, and a scale for what lies above it."""

    level: np.ndarray
    scale: np.ndarray

    def excess(self, strength: np.ndarray | float) -> np.ndarray:
        """On the one scale that the tails share."""
        return np.asarray((strength - self.level) * self.scale)

    def of(self, pair: int) -> "Baseline":
        """One pair's."""
        return Baseline(self.level[pair], self.scale[pair])


class Null(NamedTuple):
    """The tables that ship with the package.

    Attributes:
        lengths: Rising.
        offsets: For a query and then a target of each length, what at most one unrelated pair in fifty passes.
        swept, aligned: The tails of the search's first and second stages.
    """

    lengths: Sequence[float]
    offsets: np.ndarray
    swept: Tail
    aligned: Tail

    def baselines(self, query: Protein, lengths: np.ndarray, stickiness: np.ndarray) -> Baseline:
        """The query's baseline with each of some targets."""
        knots, theirs = np.log(self.lengths), stickiness.astype(np.float64)
        place = np.interp(math.log(len(query.sequence)), knots, np.arange(len(knots)))
        offsets = np.maximum(1 - np.abs(np.arange(len(knots)) - place), 0) @ self.offsets
        level = np.interp(np.log(lengths), knots, offsets) + STICKINESS_WEIGHT * (query.stickiness + theirs)
        # A sticky protein scores well against many, but seldom far better, so its excess counts for more.
        narrowness = _QUERY_NARROWING * _above_usual(query.stickiness) + _TARGET_NARROWING * _above_usual(theirs)
        return Baseline(level, np.exp(narrowness))


def _above_usual(stickiness: np.ndarray | float) -> np.ndarray:
    return np.asarray(np.minimum(np.maximum(stickiness, _LEAST_STICKY), _MOST_STICKY) - _USUALLY_STICKY)


@cache
def shipped_null() -> Null:
    """Read from the package's data."""
    tables = json.loads(TABLES.read_text())
    swept, aligned = (Tail.extrapolating(*tables[stage]) for stage in ("swept", "aligned"))
    return Null(tables["lengths"], np.array(tables["offsets"]), swept, aligned)


@cache
def background() -> list[Protein]:
    """Proteins, fragments and peptides, with their codes."""
    return list(Index(BACKGROUND, code_identity()))


def sweep_strengths(scores: np.ndarray) -> np.ndarray:
    """The first stage's scores, on the scale of baselines."""
    return np.asarray(np.log(scores + float(FLOOR)))


def stickiness(codes: np.ndarray, panel: CodeTargets | None = None) -> float:
    """A protein's strength with the part of the panel that it matches best, rounded as an index stores it."""
    return float(np.float32(np.sort(sweep_strengths((panel or _panel()).scores(codes)))[_STICKY_RANKS].mean()))


def log_length_factor(lengths: np.ndarray | int) -> np.ndarray:
    """What a very long protein adds to a log p-value."""
    return np.asarray(np.log(np.maximum(lengths / _LONGEST_TABULATED, 1)))


@cache
def _panel() -> CodeTargets:
    return CodeTargets([protein.codes for protein in background()[:PANEL_SIZE]])
