"""What the two window networks have in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from typing import ClassVar

import numpy as np

from proteinreg.detector.windows.spans import windows
from proteinreg.embedding.store import Layer, RowSource
from proteinreg.errors import InputError
from proteinreg.training.protein_networks import Trained


class Scorer(ABC):
    """A trained network that scores windows of `window` residues. `arrays` are what a model's file keeps of it."""

    features: ClassVar[str]  # as `train --features` names them
    stride: ClassVar[int]  # residues in each entry of an encoded protein
    # A network's scores scatter widely on proteins that are shorter than any in the background, so they do not count.
    fewest_residues: ClassVar[int]
    description: str
    layer: Layer | None = None

    def __init__(self, arrays: Mapping[str, np.ndarray], window: int) -> None:
        self.arrays, self.window = dict(arrays), window

    @abstractmethod
    def encode(self, protein: str, source: RowSource) -> np.ndarray:
        """Return the protein as `scores` takes it. `source` gives ESM-2's rows, if they are needed."""

    @abstractmethod
    def scores(self, encoded: np.ndarray, spans: np.ndarray) -> np.ndarray:
        """Score each span of residues. Spans are sorted, and of shape (spans, 2)."""

    def along(self, protein: str, source: RowSource) -> tuple[np.ndarray, np.ndarray]:
        """Return a protein's windows and their scores."""
        spans = windows(len(protein), self.window)
        return spans, self.scores(self.encode(protein, source), spans)

    def best(self, proteins: Sequence[str], source: RowSource) -> np.ndarray:
        """Return the score of each protein's best window."""
        return np.array([self.along(protein, source)[1].max() for protein in proteins])


def parameters_of(trained: Trained) -> dict[str, np.ndarray]:
    """Return the parameters of a stack of one network. Raises InputError if its training diverged."""
    _, diverged = trained.fitted
    if diverged:
        raise InputError("training diverged. Try another --method or --seed.")
    return trained.network.arrays()
