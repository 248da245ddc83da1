"""Training the two protein networks on labelled sequences. Both `train` and the benchmark do it here."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from proteinreg.networks.encoding import Sequences, as_letters, one_hot, substituted
from proteinreg.networks.head import Head, as_examples
from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.networks.stacked import StackedNetwork
from proteinreg.regularizers.examples import Examples
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.registry import network_parts
from proteinreg.training.settings import CnnSettings, HeadSettings, Schedule

_CPU = torch.device("cpu")


class Trained(NamedTuple):
    """A trained stack of networks, its unaugmented inputs with their labels, and what `Trainer.fit` gave."""

    network: StackedNetwork
    batch: tuple[Examples, Tensor]
    fitted: tuple[Tensor, Tensor]


class Stack(NamedTuple):
    """Runs of one method, which are trained together. Each has its own labels, strengths and random key."""

    method: str
    labels: Sequence[np.ndarray]
    settings: Sequence[Mapping[str, Any]]
    keys: Sequence[int]
    device: torch.device = _CPU

    def train_cnn(self, sequences: Sequence[Sequence[str]], *, packed: bool = True, augment: bool = False) -> Trained:
        """Train the paper's network on each run's sequences. With `augment`, residues are substituted at random."""
        settings = CnnSettings.from_settings(self.settings[0])

        def prepare(letters: Sequences, keys: Tensor) -> Sequences:
            return one_hot(substituted(letters, keys, settings.substitution_rate) if augment else letters)

        network = ProteinCNN(settings.channels, self.keys).to(self.device)
        letters, labels = as_letters(sequences, self.device, packed=packed), self._labels()
        fitted = self._fit(network, TrainingSet(letters, labels, prepare), settings)
        return Trained(network, (one_hot(letters), labels), fitted)

    def train_head(self, rows: Sequence[Sequence[np.ndarray]]) -> Trained:
        """Train a head on the whitened ESM-2 rows of each run's sequences."""
        settings = HeadSettings.from_settings(self.settings[0])
        network = Head(rows[0][0].shape[1], settings.units, self.keys).to(self.device)
        x, labels = as_examples(rows, self.device), self._labels()
        fitted = self._fit(network, TrainingSet(x, labels, lambda examples, _: examples), settings)
        return Trained(network, (x, labels), fitted)

    def _labels(self) -> Tensor:
        return torch.from_numpy(np.stack(self.labels)).to(self.device)

    def _fit(self, network: StackedNetwork, data: TrainingSet, schedule: Schedule) -> tuple[Tensor, Tensor]:
        trainer = Trainer(network, network_parts(self.method), self.settings, schedule)
        return trainer.fit(data, torch.tensor(self.keys, device=self.device))
