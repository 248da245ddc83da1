"""A user's model and batch, in the form that the regularizers work on: a stack of one run."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import torch
from torch import Tensor, nn

from proteinreg.regularizers.examples import DenseExamples, ForwardPass
from proteinreg.regularizers.losses import Loss, default_loss
from proteinreg.regularizers.probing import probing

Network = Callable[[Tensor], Tensor]
UserLoss = Callable[[Tensor, Tensor], Tensor]


@dataclass(frozen=True)
class _Perturbations(DenseExamples):
    """Examples whose values are added to a layer's output. The model itself is called on `inputs`."""

    inputs: Any = None

    def with_values(self, values: Tensor) -> Self:
        return replace(self, values=values)

    def take(self, indices: Tensor) -> Self:
        return replace(super().take(indices), inputs=self.inputs[indices[0]])


class OneRun:
    """Adapts a model and a batch. Its `forward_pass` perturbs `x` or, if there is a `layer`, that layer's output."""

    def __init__(self, model: Network, x: Tensor, mask: Tensor | None, layer: nn.Module | str | None) -> None:
        self._model, self._output_shape = model, torch.Size()
        self._layer = None if layer is None else find_layer(model, layer)
        self._layer_output: Tensor | None = None
        if x.ndim < 1 or not len(x) or (layer is None and (x.ndim < 2 or not x.is_floating_point())):
            raise ValueError(
                f"x must be floating-point, of shape (examples, ...), not {x.dtype} {tuple(x.shape)}. "
                "If it holds token ids, name the embedding as `layer`."
            )
        if layer is None:
            examples = DenseExamples(x[None], _expanded(mask, x))
        else:
            output = self._layer_output = self._call(x, 0)[1]
            if mask is not None and mask.shape == x.shape:
                mask = mask.reshape(*mask.shape, *[1] * (output.ndim - mask.ndim))
            examples = _Perturbations(torch.zeros_like(output)[None], _expanded(mask, output), x)
        self.forward_pass = ForwardPass(self._scores, examples)

    def stacked_loss(self, loss: UserLoss | None) -> Loss:
        """Adapt the user's loss, or the default, to give a loss for each example of a stack."""

        def per_example(scores: Tensor, labels: Tensor) -> Tensor:
            if loss is None:
                return default_loss(scores, labels.reshape(scores.shape[:2]))
            values = loss(scores.reshape(self._output_shape), labels[0])
            # Examples are independent, so a mean times their number has each example's own gradient.
            return values * scores.shape[1] if values.ndim == 0 else values

        return per_example

    def perturbed(self, moved: ForwardPass) -> Tensor:
        """Return the inputs of `moved`, detached. With a layer, return its perturbed output, which has a gradient."""
        values = moved.x.values[0].detach()
        return values if self._layer_output is None else self._layer_output + values

    def _scores(self, batch: Any) -> Tensor:
        if self._layer is None:
            with probing(self._model):
                outputs = self._model(batch.values[0])
        else:
            outputs = self._call(batch.inputs, batch.values[0])[0]
        self._output_shape = outputs.shape
        return outputs.reshape(1, len(outputs), -1)

    def _call(self, inputs: Tensor, perturbation: Tensor | int) -> tuple[Tensor, Tensor]:
        """Run the model with `perturbation` added to the layer's output. Return the model's output and the layer's."""
        seen = []

        def add(_module: nn.Module, _inputs: Any, output: Any) -> Tensor:
            if not isinstance(output, Tensor) or not output.is_floating_point() or len(output) != len(inputs):
                raise ValueError("layer must give one floating-point tensor, of shape (examples, ...)")
            seen.append(output)
            return output + perturbation

        assert self._layer is not None
        with self._layer.register_forward_hook(add), probing(self._model):
            outputs = self._model(inputs)
        if len(seen) != 1:
            raise ValueError(f"the model must call layer once, not {len(seen)} times")
        return outputs, seen[0]


def find_layer(model: object, layer: nn.Module | str) -> nn.Module:
    """Return a module that is given as itself, or by its name in `model.named_modules()`."""
    if isinstance(layer, nn.Module):
        return layer
    layers = dict(model.named_modules(remove_duplicate=False)) if isinstance(model, nn.Module) else {}
    if layer not in layers:
        raise ValueError(f"the model has no layer named {layer!r}. Its names are those of model.named_modules().")
    return layers[layer]


def _expanded(mask: Tensor | None, perturbed: Tensor) -> Tensor | None:
    if mask is None:
        return None
    try:
        return (mask != 0).expand_as(perturbed)[None]
    except RuntimeError:
        raise ValueError(
            f"a mask of shape {tuple(mask.shape)} does not broadcast to {tuple(perturbed.shape)}"
        ) from None
