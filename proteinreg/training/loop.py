"""The one training loop. It trains a stack of independent runs, and never reads a value back from the device."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor

from proteinreg.networks.stacked import StackedNetwork
from proteinreg.regularizers.examples import Examples, ForwardPass, Model
from proteinreg.regularizers.losses import Loss, default_loss
from proteinreg.runtime.randomness import derive
from proteinreg.training import parts as part_functions
from proteinreg.training.optimizers import Optimizer
from proteinreg.training.parts import Step
from proteinreg.training.registry import PARTS
from proteinreg.training.settings import Schedule

_ORDER, _AUGMENTATION, _PERTURBATION = range(3)


@dataclass(frozen=True)
class TrainingSet:
    """What a stack of runs learns from.

    Attributes:
        examples: The examples in their stored form, such as letters or bytes.
        labels: Their labels, of shape (runs, examples).
        prepare: Encodes and augments stored examples into the network's input, given a random key for each.
    """

    examples: Examples
    labels: Tensor
    prepare: Callable[[Any, Tensor], Examples]


class Trainer:
    """Trains a stack of runs of one method.

    Args:
        network: The runs' networks, which are trained in place.
        parts: The method's parts, by their names in `PARTS`.
        settings: Each run's strengths and weight decay.
        schedule: What all runs share: epochs, batch size, optimizer and so on.
        loss: Each example's loss.
        momentum: SGD's momentum, or Adam's first beta.
        own_parts: Further parts by their kind, "penalty" or "projection". Each is called with the `Step`.
        probe: The network as the parts should see it, if dropout or batch normalization makes that differ.
    """

    def __init__(
        self,
        network: StackedNetwork,
        parts: Sequence[str],
        settings: Sequence[Mapping[str, Any]],
        schedule: Schedule,
        *,
        loss: Loss = default_loss,
        momentum: float = 0.9,
        own_parts: Sequence[tuple[str, Callable[[Step], Any]]] = (),
        probe: Model | None = None,
    ) -> None:
        self._probe = probe
        self._network, self._schedule, self._loss = network, schedule, loss
        self._parameters = list(network.parameters())
        self._singular_vectors: list[Tensor] = []

        def by_run(name: str) -> Tensor:
            return self._parameters[0].new_tensor([run[name] for run in settings])

        self._parts: dict[str, list[Callable[[Step], Any]]] = {"inputs": [], "penalty": [], "projection": []}
        for name in parts:
            part = PARTS[name]
            if part.kind != "optimizer":
                self._parts[part.kind].append(_at_strength(getattr(part_functions, name), by_run(part.setting)))
        for kind, action in own_parts:
            self._parts[kind].append(action)
        decay = by_run("weight_decay") if any(run.get("weight_decay") for run in settings) else None
        self._optimizer = Optimizer(schedule.optimizer, self._parameters, decay, momentum)

    def state_dict(self) -> dict[str, Tensor]:
        """Return all that a checkpoint needs: the weights, the optimizer's moments and power iteration's vectors."""
        vectors = {f"vector{i}": vector for i, vector in enumerate(self._singular_vectors)}
        return self._network.state_dict() | self._optimizer.state_dict() | vectors

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        self._network.load_state_dict({name: state[name] for name in self._network.state_dict()})
        self._optimizer.load_state_dict(state)
        device = self._parameters[0].device
        self._singular_vectors[:] = [vector.to(device) for name, vector in state.items() if name.startswith("vector")]

    def step(self, x: Examples, labels: Tensor, keys: Tensor, epoch: int) -> Tensor:
        """Update the weights once. Return each run's loss and penalty before the update, as (2, runs)."""
        fitted = ForwardPass(self._network, x)
        clean = ForwardPass(self._probe, x) if self._probe else fitted
        step = Step(
            clean, labels, keys, epoch, self._loss, self._network.weights, self._singular_vectors, self._schedule
        )
        for perturb in self._parts["inputs"]:
            fitted = ForwardPass(self._network, perturb(step).x) if self._probe else perturb(step)
        loss = self._loss(fitted.scores, labels).mean(1)
        penalty = torch.zeros_like(loss)
        for term in self._parts["penalty"]:
            penalty = penalty + term(step)
        gradients = torch.autograd.grad((loss + penalty).sum(), self._parameters)
        self._optimizer.update(gradients, self._schedule.rate_at(epoch))
        for project in self._parts["projection"]:
            project(step)
        return torch.stack([loss.detach(), penalty.detach()])

    def epochs(self, data: TrainingSet, run_keys: Tensor, first: int = 0) -> Iterator[Tensor]:
        """Train, yielding each epoch's mean loss and penalty. `run_keys` seeds each run's own random stream."""
        count, size, device = data.labels.shape[1], self._schedule.batch_size, run_keys.device
        streams = derive(run_keys[:, None], torch.arange(3, device=device)[:, None, None])
        examples = torch.arange(count, device=device)
        for epoch in range(first, self._schedule.epochs):
            keys = derive(streams, examples + epoch * count)
            if size >= count:
                batches = [(data.examples, data.labels, keys)]
            else:
                batches = [
                    (data.examples.take(chosen), data.labels.gather(1, chosen), keys.take_along_dim(chosen[None], 2))
                    for chosen in keys[_ORDER].argsort(1).split(size, 1)
                ]
            totals = [
                self.step(data.prepare(x, key[_AUGMENTATION]), y, key[_PERTURBATION], epoch) * (y.shape[1] / count)
                for x, y, key in batches
            ]
            yield torch.stack(totals).sum(0)

    def fit(self, data: TrainingSet, run_keys: Tensor) -> tuple[Tensor, Tensor]:
        """Train for all epochs. Return each run's loss and penalty as (runs, 2, epochs), and whether it diverged."""
        return self.curves_and_divergence(torch.stack(list(self.epochs(data, run_keys))))

    def curves_and_divergence(self, epochs: Tensor) -> tuple[Tensor, Tensor]:
        """Turn what `epochs` yielded, stacked into one tensor, into what `fit` returns."""
        curves = epochs.permute(2, 1, 0)
        finite = [tensor.isfinite().reshape(len(tensor), -1).all(1) for tensor in (curves, *self._parameters)]
        return curves, ~torch.stack(finite).all(0)


def _at_strength(action: Callable[[Step, Tensor], Any], strength: Tensor) -> Callable[[Step], Any]:
    return lambda step: action(step, strength)
