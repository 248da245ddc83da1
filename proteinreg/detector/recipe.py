"""How a detector's scorers are fitted: their methods, settings and training sets."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from typing import Self

import numpy as np

from proteinreg.config.loading import load_config
from proteinreg.config.methods import HEAD_PREFIX, RIVALS, parts_of
from proteinreg.config.proteins import ProteinBenchmark
from proteinreg.detector.background import negative_segments
from proteinreg.detector.embeddings import RowSource
from proteinreg.detector.family import Family
from proteinreg.detector.language import LanguageScorer
from proteinreg.detector.onehot import OneHotScorer
from proteinreg.detector.scorer import Scorer
from proteinreg.detector.windows import GRID
from proteinreg.errors import InputError
from proteinreg.io.files import seed_from
from proteinreg.training.registry import PARTS
from proteinreg.training.settings import Settings

PER_CLASS = 100
_DEFAULT_METHODS = {"esm2": "sn_proj", "onehot": "sn_proj"}


@dataclass(frozen=True)
class Recipe:
    features: str
    method: str
    settings: Settings
    seed: int

    @classmethod
    def of(cls, features: str, method: str | None, seed: int, esm2: str | None = None) -> Self:
        """With the settings that the benchmark's tuning tasks chose, or else the middle of each grid."""
        if features not in _DEFAULT_METHODS:
            raise InputError(f"features must be esm2 or onehot, not {features!r}.")
        name = method or _DEFAULT_METHODS[features]
        if name in RIVALS or (features == "onehot" and name.startswith(HEAD_PREFIX)):
            raise InputError(f"{name} is not a way to train on {features} features. Choose one such as sn_proj.")
        name = (HEAD_PREFIX if features == "esm2" else "") + name.removeprefix(HEAD_PREFIX)
        try:
            if any(PARTS[part].images_only for part in parts_of(name)):
                raise InputError(f"{method} is for images. Choose a method such as sn_proj.")
        except ValueError as error:
            raise InputError(str(error)) from None
        benchmark = load_config({"preset": "scop167-tuned", "esm2": {"model": esm2}})
        assert isinstance(benchmark, ProteinBenchmark)
        plan = benchmark.plan(name)
        chosen = plan.fixed.get("plain", {key: values[len(values) // 2] for key, values in plan.grid.items()})
        return cls(
            features,
            name,
            plan.defaults | chosen | dict.fromkeys(["batch_size", "searched_examples"], 2 * PER_CLASS),
            seed,
        )

    def fit(self, family: Family, negatives: Sequence[str], source: RowSource) -> Scorer:
        """The classes are balanced by repeating the members."""
        seed = seed_from("detector", self.seed)
        positives = list(islice(cycle(family.pieces()), PER_CLASS))
        lengths = [segment.end - segment.start for segment in positives]
        segments = positives + negative_segments(negatives, lengths, np.random.default_rng(seed))
        data = segments, np.repeat([1, 0], PER_CLASS), window_for(lengths)
        if self.features == "onehot":
            return OneHotScorer.fit(*data, self.method, self.settings, seed)
        return LanguageScorer.fit(*data, self.method, self.settings, seed, source)


def window_for(lengths: Sequence[int]) -> int:
    return max(2, round(float(np.median(lengths)) / GRID)) * GRID
