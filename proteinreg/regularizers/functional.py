"""The regularizers as plain functions of any `torch.nn.Module` and a batch.

`x` has shape (examples, ...), and the model returns (examples,) or (examples, outputs). Each example's output must
depend on that example alone, so put batch normalization and dropout in evaluation mode. `mask` broadcasts to `x`
and marks the entries that may be perturbed.
"""

import math
from collections.abc import Callable

import torch
from torch import Tensor, nn

from proteinreg.regularizers import lower_bounds, robust, spectral
from proteinreg.regularizers.examples import DenseExamples, ForwardPass
from proteinreg.regularizers.losses import Loss, default_loss

Network = Callable[[Tensor], Tensor]
UserLoss = Callable[[Tensor, Tensor], Tensor]


@torch.enable_grad()
def adversarial_penalty(
    model: Network, x: Tensor, *, epsilon: float, norm: float = 2, steps: int = 5, mask: Tensor | None = None
) -> Tensor:
    """The squared largest rise of each output within `epsilon` of an example, summed over outputs (equation 5).

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        epsilon: The radius of the perturbations.
        norm: Their geometry, 2 or `math.inf`.
        steps: The steps of gradient ascent.
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.

    Returns:
        A scalar to weight and add to the loss.

    Raises:
        ValueError: An argument is out of range, or has the wrong type or shape.

    Example:
        >>> model = torch.nn.Linear(2, 1, bias=False)
        >>> model.weight.data = torch.tensor([[3.0, 4.0]])
        >>> round(adversarial_penalty(model, torch.zeros(1, 2), epsilon=2).item())
        100
    """
    _check_ascent(epsilon, norm, steps)
    at = _OneRun(model, x, mask).forward_pass
    return lower_bounds.adversarial_penalty(at, x.new_full((1,), epsilon), norm=norm, steps=steps)[0]


@torch.enable_grad()
def gradient_penalty(model: Network, x: Tensor, *, norm: float = 2, mask: Tensor | None = None) -> Tensor:
    """The largest squared input-gradient norm of each output, summed over outputs (equation 7).

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        norm: With 1 or `math.inf`, the gradient is measured in l1, the dual of l-infinity (equation 16).
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.

    Returns:
        A scalar to weight and add to the loss.

    Raises:
        ValueError: An argument is out of range, or has the wrong type or shape.

    Example:
        >>> model = torch.nn.Linear(2, 1, bias=False)
        >>> model.weight.data = torch.tensor([[3.0, 4.0]])
        >>> gradient_penalty(model, torch.zeros(1, 2)).item()
        25.0
    """
    _check_norm(norm, (1, 2, math.inf))
    return lower_bounds.gradient_penalty(_OneRun(model, x, mask).forward_pass, norm=norm)[0]


@torch.enable_grad()
def loss_gradient_penalty(
    model: Network, x: Tensor, y: Tensor, *, norm: float = 2, loss: UserLoss | None = None, mask: Tensor | None = None
) -> Tensor:
    """The mean size of each example's loss gradient in the input.

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        y: The labels.
        norm: 2 for the squared l2 norm; 1 or `math.inf` for the l1 norm.
        loss: From outputs and `y` to each example's loss, or their mean. By default cross-entropy or, for one output,
            the logistic loss.
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.

    Returns:
        A scalar to weight and add to the loss.

    Raises:
        ValueError: An argument is out of range, or has the wrong type or shape.

    Example:
        >>> model = torch.nn.Linear(2, 1, bias=False)
        >>> model.weight.data = torch.tensor([[3.0, 4.0]])
        >>> loss_gradient_penalty(model, torch.zeros(1, 2), torch.ones(1)).item()
        6.25
    """
    _check_norm(norm, (1, 2, math.inf))
    run = _OneRun(model, x, mask)
    return robust.loss_gradient_penalty(run.forward_pass, y[None], norm=norm, loss=run.stacked(loss))[0]


@torch.enable_grad()
def pgd_examples(
    model: Network,
    x: Tensor,
    y: Tensor,
    *,
    epsilon: float,
    norm: float = 2,
    steps: int = 5,
    loss: UserLoss | None = None,
    mask: Tensor | None = None,
) -> Tensor:
    """The examples reached by ascending the loss within `epsilon` (equation 6).

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        y: The labels.
        epsilon: The radius of the perturbations.
        norm: 2 or `math.inf`. The latter starts at random, from torch's global generator.
        steps: The steps of gradient ascent.
        loss: From outputs and `y` to each example's loss, or their mean. By default cross-entropy or, for one output,
            the logistic loss.
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.

    Returns:
        A tensor like `x` to train on. It is detached, and not clipped to any range.

    Raises:
        ValueError: An argument is out of range, or has the wrong type or shape.

    Example:
        >>> model = torch.nn.Linear(2, 1, bias=False)
        >>> model.weight.data = torch.tensor([[3.0, 4.0]])
        >>> pgd_examples(model, torch.zeros(1, 2), torch.ones(1), epsilon=1)
        tensor([[-0.6000, -0.8000]])
    """
    _check_ascent(epsilon, norm, steps)
    run = _OneRun(model, x, mask)
    keys = torch.randint(1 << 62, (1, len(x)), device=x.device) if norm == math.inf else None
    radius = x.new_full((1,), epsilon)
    moved = robust.pgd(run.forward_pass, y[None], radius, norm=norm, steps=steps, loss=run.stacked(loss), keys=keys)
    return moved.x.values[0].detach()


def project_spectral_norms(model: nn.Module, tau: float) -> None:
    """Clip singular values in place (algorithm 1). Call it after each step of the optimizer.

    Args:
        model: Each of its weights with two or more axes is reshaped to (outputs, rest) and projected.
        tau: The largest singular value to leave.

    Raises:
        ValueError: `tau` is not positive.

    Example:
        >>> model = torch.nn.Linear(2, 1, bias=False)
        >>> model.weight.data = torch.tensor([[3.0, 4.0]])
        >>> project_spectral_norms(model, tau=1)
        >>> model.weight.data
        tensor([[0.6000, 0.8000]])
    """
    if not tau > 0:
        raise ValueError(f"tau must be positive, not {tau}")
    for name, weight in model.named_parameters():
        if weight.ndim > 1 and "bias" not in name.rpartition(".")[2]:
            spectral.project([weight.detach()[None]], weight.new_full((1,), tau, dtype=torch.float64))


class _OneRun:
    """A user's model and batch as a stack of one run."""

    def __init__(self, model: Network, x: Tensor, mask: Tensor | None) -> None:
        if not x.is_floating_point() or x.ndim < 2 or not len(x):
            raise ValueError(f"x must be floating-point, of shape (examples, ...), not {x.dtype} {tuple(x.shape)}")
        try:
            examples = DenseExamples(x[None], None if mask is None else (mask != 0).expand_as(x)[None])
        except RuntimeError:
            assert mask is not None
            raise ValueError(f"a mask of shape {tuple(mask.shape)} does not broadcast to {tuple(x.shape)}") from None
        self._output_shape = torch.Size()

        def scores(values: Tensor) -> Tensor:
            outputs = model(values[0])
            self._output_shape = outputs.shape
            return outputs.reshape(1, len(outputs), -1)

        self.forward_pass = ForwardPass(lambda batch: scores(batch.values), examples)

    def stacked(self, loss: UserLoss | None) -> Loss:
        def per_example(scores: Tensor, labels: Tensor) -> Tensor:
            if loss is None:
                return default_loss(scores, labels.reshape(scores.shape[:2]))
            values = loss(scores.reshape(self._output_shape), labels[0])
            # Examples are independent, so a mean times their number has each example's own gradient.
            return values * scores.shape[1] if values.ndim == 0 else values

        return per_example


def _check_norm(norm: float, allowed: tuple[float, ...]) -> None:
    if norm not in allowed:
        raise ValueError(f"norm must be one of {allowed}, not {norm!r}")


def _check_ascent(epsilon: float, norm: float, steps: int) -> None:
    _check_norm(norm, (2, math.inf))
    if not 0 <= epsilon < math.inf:
        raise ValueError(f"epsilon must be zero or more, not {epsilon}")
    if steps < 1:
        raise ValueError(f"steps must be at least 1, not {steps}")
