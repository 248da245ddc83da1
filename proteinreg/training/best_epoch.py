"""Early stopping: keeping the network of the epoch that did best on validation examples."""

import math
from collections.abc import Mapping

import torch
from torch import Tensor, nn


class BestEpoch:
    """Keeps a copy of `network` as it was at its best score so far. Of equal scores, the first is kept."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network
        self._weights: dict[str, Tensor] = {}
        self._score = -math.inf
        self.epoch = 0

    def offer(self, score: float, epoch: int) -> None:
        """Keep the network as it is now, after `epoch` epochs, if `score` beats the best."""
        if score > self._score:
            self._score, self.epoch = score, epoch
            self._weights = {name: tensor.clone() for name, tensor in self._network.state_dict().items()}

    def restore(self) -> None:
        """Put the kept weights back in the network. If none were offered, it stays as it is."""
        if self._weights:
            self._network.load_state_dict(self._weights)

    def state_dict(self) -> dict[str, Tensor]:
        return self._weights | {
            "score": torch.tensor(self._score, dtype=torch.float64),
            "epoch": torch.tensor(self.epoch),
        }

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self._weights = dict(state)
        self._score, self.epoch = float(self._weights.pop("score")), int(self._weights.pop("epoch"))
