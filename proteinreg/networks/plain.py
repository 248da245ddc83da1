"""Ordinary PyTorch modules in the training loop: the protein network as one, and any of them as a stack of one run."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.networks.stacked import StackedNetwork
from proteinreg.regularizers.examples import Examples
from proteinreg.regularizers.functional import is_weight
from proteinreg.regularizers.probing import probing


class PlainProteinCNN(nn.Module):
    """The paper's network in torch's own layers, with the starting weights that `ProteinCNN` has for that seed.

    It maps (examples, 20, length) to (examples,). A sequence ends at its last column that is not all zero.
    """

    def __init__(self, channels: int, seed: int) -> None:
        super().__init__()
        start = ProteinCNN(channels, [seed])
        self.convolutions = nn.ModuleList(
            nn.Conv1d(weight.shape[2], channels, weight.shape[3], padding="same") for weight in start.weights[:-1]
        )
        self.output = nn.Linear(channels, 1)
        for layer, weight, bias in zip([*self.convolutions, self.output], start.weights, start.biases, strict=True):
            layer.load_state_dict({"weight": weight[0], "bias": bias[0]})

    def forward(self, x: Tensor) -> Tensor:
        """The logits. Padding changes none of them."""
        inside = (x != 0).any(1, keepdim=True).flip(2).cumsum(2).flip(2) > 0
        first, second, third = self.convolutions
        hidden = first(x).relu() * inside
        hidden = F.max_pool1d(second(hidden).relu() * inside, 2, ceil_mode=True)
        hidden = third(hidden).relu() * inside[..., ::2]
        return self.output(hidden.amax(2))[:, 0]


class StackOfOne(StackedNetwork):
    """A module that knows nothing of stacks. Its parameters get a run axis here, on the same memory."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__([], [])
        self._caller = _Caller(module)
        trained = {name: parameter for name, parameter in self._caller.named_parameters() if parameter.requires_grad}
        self._stacked = {name: parameter.detach()[None].requires_grad_() for name, parameter in trained.items()}
        self._weight_names = [name for name, parameter in trained.items() if is_weight(name, parameter)]

    def parameters(self, recurse: bool = True) -> Iterator[Any]:
        """Those that are trained, each with its run axis."""
        return iter(self._stacked.values())

    @property
    def weights(self) -> list[Tensor]:
        """Its matrices and filters, each with its run axis."""
        return [self._stacked[name] for name in self._weight_names]

    def call(self, function: Callable[[nn.Module], Any]) -> Any:
        """`function` of the module, such that gradients reach the parameters with their run axis."""
        own = {name: parameter[0] for name, parameter in self._stacked.items()}
        return torch.func.functional_call(self._caller, own, (function,))

    def forward(self, x: Examples) -> Tensor:
        """Scores of shape (1, examples, 1), in the mode that the module is in."""
        logits = self.call(lambda module: module(x.values[0]))
        count = x.values.shape[1]
        if logits.shape not in ((count,), (count, 1)):
            raise ValueError(f"the network must give one logit for each of {count} examples, not {tuple(logits.shape)}")
        # The loop wants a gradient for every parameter, even one that this pass did not use.
        unused = sum(parameter.flatten()[:0].sum() for parameter in self._stacked.values())
        return logits.reshape(1, count, 1) + unused

    def probe(self, x: Examples) -> Tensor:
        """The same in evaluation mode, with kernels that have a second derivative."""
        with probing(self._caller):
            return self(x)


class _Caller(nn.Module):
    """`functional_call` swaps parameters only for the length of a forward pass, so any function is made one."""

    def __init__(self, module: nn.Module) -> None:
        super().__init__()
        self.module = module

    def forward(self, function: Callable[[nn.Module], Any]) -> Any:
        return function(self.module)
