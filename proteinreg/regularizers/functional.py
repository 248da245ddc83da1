"""The regularizers as plain functions of any `torch.nn.Module` and a batch.

`x` has shape (examples, ...), and the model returns (examples,) or (examples, outputs). It is called in evaluation
mode, so that each example's output depends on that example alone, and is left in the mode that it had.
"""

import math
from collections.abc import Iterable

import torch
from torch import Tensor, nn

from proteinreg.regularizers import lower_bounds, robust, spectral
from proteinreg.regularizers.one_run import Network, OneRun, UserLoss, find_layer


@torch.enable_grad()
def adversarial_penalty(
    model: Network,
    x: Tensor,
    *,
    epsilon: float,
    norm: float = 2,
    steps: int = 5,
    mask: Tensor | None = None,
    layer: nn.Module | str | None = None,
) -> Tensor:
    """Find each output's largest rise within `epsilon` of an example, and sum their squares (equation 5).

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        epsilon: The radius of the perturbations.
        norm: Their geometry, 2 or `math.inf`.
        steps: The steps of gradient ascent.
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.
        layer: A module, or its name, whose output is perturbed in place of `x`: for token ids, the embedding.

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
    at = OneRun(model, x, mask, layer).forward_pass
    return lower_bounds.adversarial_penalty(at, at.x.values.new_full((1,), epsilon), norm=norm, steps=steps)[0]


@torch.enable_grad()
def gradient_penalty(
    model: Network, x: Tensor, *, norm: float = 2, mask: Tensor | None = None, layer: nn.Module | str | None = None
) -> Tensor:
    """Find each output's largest gradient in the input, and sum their squared norms (equation 7).

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        norm: With 1 or `math.inf`, the gradient is measured in l1, the dual of l-infinity (equation 16).
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.
        layer: A module, or its name, whose output is perturbed in place of `x`: for token ids, the embedding.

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
    return lower_bounds.gradient_penalty(OneRun(model, x, mask, layer).forward_pass, norm=norm)[0]


@torch.enable_grad()
def loss_gradient_penalty(
    model: Network,
    x: Tensor,
    y: Tensor,
    *,
    norm: float = 2,
    loss: UserLoss | None = None,
    mask: Tensor | None = None,
    layer: nn.Module | str | None = None,
) -> Tensor:
    """Average the size of each example's loss gradient in the input, which approximates equation 6.

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        y: The labels.
        norm: 2 for the squared l2 norm; 1 or `math.inf` for the l1 norm.
        loss: Maps outputs and `y` to each example's loss, or to their mean. The default is cross-entropy or, for one
            output, the logistic loss.
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.
        layer: A module, or its name, whose output is perturbed in place of `x`: for token ids, the embedding.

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
    run = OneRun(model, x, mask, layer)
    return robust.loss_gradient_penalty(run.forward_pass, y[None], norm=norm, loss=run.stacked_loss(loss))[0]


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
    layer: nn.Module | str | None = None,
) -> Tensor:
    """Move each example by up to `epsilon` to raise its loss, by projected gradient ascent (equation 6).

    Args:
        model: Maps a batch to one output, or a row of outputs, for each example.
        x: The batch, of shape (examples, ...).
        y: The labels.
        epsilon: The radius of the perturbations.
        norm: 2 or `math.inf`. The latter starts at random, from torch's global generator.
        steps: The steps of gradient ascent.
        loss: Maps outputs and `y` to each example's loss, or to their mean. The default is cross-entropy or, for one
            output, the logistic loss.
        mask: Non-zero where `x` may be perturbed. It broadcasts to `x`.
        layer: A module, or its name, whose output is perturbed in place of `x`: for token ids, the embedding.

    Returns:
        A tensor like `x` to train on. It is detached, and not clipped to any range. With `layer`, it is that
        layer's perturbed output, to give to the rest of the model, and its gradient reaches the layer.

    Raises:
        ValueError: An argument is out of range, or has the wrong type or shape.

    Example:
        >>> model = torch.nn.Linear(2, 1, bias=False)
        >>> model.weight.data = torch.tensor([[3.0, 4.0]])
        >>> pgd_examples(model, torch.zeros(1, 2), torch.ones(1), epsilon=1)
        tensor([[-0.6000, -0.8000]])
    """
    _check_ascent(epsilon, norm, steps)
    run = OneRun(model, x, mask, layer)
    keys = torch.randint(1 << 62, (1, len(x)), device=x.device) if norm == math.inf else None
    radius = run.forward_pass.x.values.new_full((1,), epsilon)
    moved = robust.pgd(
        run.forward_pass, y[None], radius, norm=norm, steps=steps, loss=run.stacked_loss(loss), keys=keys
    )
    return run.perturbed(moved)


def project_spectral_norms(model: nn.Module, tau: float, *, exclude: Iterable[nn.Module | str] = ()) -> None:
    """Clip singular values in place (algorithm 1). Call it after each step of the optimizer.

    Args:
        model: Each of its weights with two or more axes is reshaped to (outputs, rest) and projected.
        tau: The largest singular value to leave.
        exclude: Layers to leave as they are, with all that they hold, as modules or by name.

    Raises:
        ValueError: `tau` is not positive, or no layer has a name in `exclude`.

    Example:
        >>> model = torch.nn.Linear(2, 1, bias=False)
        >>> model.weight.data = torch.tensor([[3.0, 4.0]])
        >>> project_spectral_norms(model, tau=1)
        >>> model.weight.data
        tensor([[0.6000, 0.8000]])
    """
    if not tau > 0:
        raise ValueError(f"tau must be positive, not {tau}")
    layers = [exclude] if isinstance(exclude, str | nn.Module) else exclude
    excluded = {id(weight) for layer in layers for weight in find_layer(model, layer).parameters()}
    for name, weight in model.named_parameters():
        if is_weight(name, weight) and id(weight) not in excluded:
            spectral.project([weight.detach()[None]], weight.new_full((1,), tau, dtype=torch.float64))


def is_weight(name: str, parameter: Tensor) -> bool:
    """Tell whether a module's parameter is a matrix or a filter, and so has a spectral norm."""
    return parameter.ndim > 1 and "bias" not in name.rpartition(".")[2]


def _check_norm(norm: float, allowed: tuple[float, ...]) -> None:
    if norm not in allowed:
        raise ValueError(f"norm must be one of {allowed}, not {norm!r}")


def _check_ascent(epsilon: float, norm: float, steps: int) -> None:
    _check_norm(norm, (2, math.inf))
    if not 0 <= epsilon < math.inf:
        raise ValueError(f"epsilon must be zero or more, not {epsilon}")
    if steps < 1:
        raise ValueError(f"steps must be at least 1, not {steps}")
