"""How a detector's scorers are fitted: their methods, settings and training sets."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Self

import numpy as np

from proteinreg.detector.background import negative_segments
from proteinreg.detector.family import Family
from proteinreg.detector.language import LanguageScorer
from proteinreg.detector.onehot import OneHotScorer
from proteinreg.detector.scorer import Scorer
from proteinreg.detector.strengths import default_strengths
from proteinreg.detector.windows import GRID
from proteinreg.embedding.store import RowSource
from proteinreg.errors import InputError
from proteinreg.io.files import seed_from
from proteinreg.training.registry import HEAD_PREFIX, PARTS, network_parts
from proteinreg.training.settings import CnnSettings, HeadSettings, Settings

PER_CLASS = 100
_DEFAULT_METHOD = "sn_proj"
# The benchmark's other methods, which users may take for options of `train`.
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
        """The recipe for those options of `train`, with the default settings.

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
        positives = list(islice(cycle(family.pieces()), PER_CLASS))
        lengths = [segment.end - segment.start for segment in positives]
        segments = positives + negative_segments(negatives, lengths, np.random.default_rng(seed))
        data = segments, np.repeat([1, 0], PER_CLASS), window_for(lengths)
        if self.features == "onehot":
            return OneHotScorer.fit(*data, self.method, self.settings, seed)
        return LanguageScorer.fit(*data, self.method, self.settings, seed, source)


def window_for(lengths: Sequence[int]) -> int:
    """The window for a family whose members have these lengths: their median, on the grid."""
    return max(2, round(float(np.median(lengths)) / GRID)) * GRID
