"""What a detector needs of its networks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

import numpy as np

from proteinreg.detector.windows import windows
from proteinreg.embedding.store import RowSource
from proteinreg.errors import InputError


class Scorer(ABC):
    """A trained network that scores windows of `window` residues. `arrays` are what a model's file keeps of it."""

    features: ClassVar[str]  # as `train --features` names them
    stride: ClassVar[int]  # residues in each entry of an encoded protein

    def __init__(self, arrays: Mapping[str, np.ndarray], window: int) -> None:
        self.arrays, self.window = dict(arrays), window

    @abstractmethod
    def encode(self, protein: str, source: RowSource) -> np.ndarray:
        """The protein as `scores` takes it. `source` gives ESM-2's rows, if they are needed."""

    @abstractmethod
    def scores(self, encoded: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """A score for each span of residues. Spans are sorted, and of shape (spans, 2)."""

    def along(self, protein: str, source: RowSource) -> tuple[np.ndarray, np.ndarray]:
        """A protein's windows and their scores."""
        spans = windows(len(protein), self.window)
        return spans, self.scores(self.encode(protein, source), spans)

    def best(self, proteins: Sequence[str], source: RowSource) -> np.ndarray:
        """Each protein's best window's score."""
        return np.array([self.along(protein, source)[1].max() for protein in proteins])


def require_convergence(diverged: Any) -> None:
    """Raise an InputError if the flag that `Trainer.fit` gave is set."""
    if diverged:
        raise InputError("training diverged. Try another --method or --seed.")
