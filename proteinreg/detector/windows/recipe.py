"""How `train` trains a window network: its method, its settings and its training set."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Self

import numpy as np

from proteinreg.detector.family import Family
from proteinreg.detector.windows.background import negative_segments
from proteinreg.detector.windows.head import HeadScorer
from proteinreg.detector.windows.onehot import OneHotScorer
from proteinreg.detector.windows.scorer import Scorer
from proteinreg.detector.windows.spans import GRID, Segment, equal_parts
from proteinreg.detector.windows.strengths import default_strengths
from proteinreg.embedding.store import RowSource
from proteinreg.errors import InputError
from proteinreg.io.files import seed_from
from proteinreg.training.protein_networks import Stack
from proteinreg.training.registry import HEAD_PREFIX, PARTS, network_parts
from proteinreg.training.settings import CnnSettings, HeadSettings, Settings

PER_CLASS = 100
_DEFAULT_METHOD = "sn_proj"
_LONGEST_WINDOW = 600
# Users may take these methods of the benchmark for options of `train`.
_NO_NETWORK = re.compile(r"svm_\w+|phmmer|hmmsearch|jackhmmer|psiblast|esm2_probe|esm2_codes")


@dataclass(frozen=True)
class Recipe:
    """All that decides a scorer, apart from its training sequences."""

    features: str
    method: str
    settings: Settings
    seed: int

    @classmethod
    def of(cls, features: str, method: str | None, seed: int, esm2: str | None = None) -> Self:
        """Make the recipe for those options of `train`, with the default settings.

        Raises:
            InputError: The features or the method are unknown, or do not go together.
        """
        if features not in ("esm2", "onehot"):
            raise InputError(f"features must be esm2 or onehot, not {features!r}.")
        name = method or _DEFAULT_METHOD
        if _NO_NETWORK.fullmatch(name) or (features == "onehot" and name.startswith(HEAD_PREFIX)):
            raise InputError(f"{name} is not a way to train on {features} features. Choose one such as sn_proj.")
        try:
            parts = network_parts(name)
        except ValueError as error:
            raise InputError(str(error)) from None
        if any(PARTS[part].images_only for part in parts):
            raise InputError(f"{method} is for images. Choose a method such as sn_proj.")
        if features == "esm2":
            name = HEAD_PREFIX + name.removeprefix(HEAD_PREFIX)
            settings = (HeadSettings() if esm2 is None else HeadSettings(model=esm2)).model_dump()
        else:
            settings = CnnSettings().model_dump()
        settings |= default_strengths(name)
        settings["batch_size"] = settings["searched_examples"] = 2 * PER_CLASS
        return cls(features, name, settings, seed)

    def fit(self, family: Family, negatives: Sequence[str], source: RowSource) -> Scorer:
        """Train on the family, against windows of the negatives. The members are repeated to balance the classes."""
        seed = seed_from("detector", self.seed)
        positives = list(islice(cycle(_segments_of(family)), PER_CLASS))
        lengths = [segment.end - segment.start for segment in positives]
        segments = positives + negative_segments(negatives, lengths, np.random.default_rng(seed))
        # One run of this size is quicker on the CPU than on a GPU.
        run = Stack(self.method, [np.repeat([1, 0], PER_CLASS)], [self.settings], [seed])
        if self.features == "onehot":
            return OneHotScorer.fit(segments, run, window_for(lengths))
        return HeadScorer.fit(segments, run, window_for(lengths), source)


def _segments_of(family: Family) -> list[Segment]:
    """Take each member whole, or in equal parts if it is longer than a window can be."""
    return [Segment(member, *part) for member in family.members for part in equal_parts(len(member), _LONGEST_WINDOW)]


def window_for(lengths: Sequence[int]) -> int:
    """Return the window's length for members of these lengths, which is their median, rounded to the grid."""
    return max(2, round(float(np.median(lengths)) / GRID)) * GRID
