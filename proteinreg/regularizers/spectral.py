"""Upper bounds through spectral norms (section 2.3). A weight (runs, outputs, ...) holds a matrix for each run."""

import math
from collections.abc import Sequence

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

# CUDA decomposes larger matrices one at a time, which is slower than the rest of the step.
_LARGEST_BATCHED_EIGH = 32
# A layer with more rows than this is worth clipping in float32.
_MANY_ROWS = 128
# Up to this norm, in units of tau squared, rounding a Gram matrix to float32 moves the result by under 1e-4 of tau.
_ACCURATE_IN_FLOAT32 = 100
# This many steps are enough for singular values up to 100 times tau.
_ROOT_STEPS = 20
# Each step of the matrix sign is x -> slope * x + bend * x^3. A steep step lifts small eigenvalues 2.5 times, and its
# bend keeps the largest at 1. Newton-Schulz's plain step then settles them all at 1 or -1.
_STEEP_STEP, _STEEP_STEPS = (2.5, -125 / 54), 17
_PLAIN_STEP, _PLAIN_STEPS = (1.5, -0.5), 9


def continuation(tau: Tensor, epoch: float, *, factor: float, kappa: float) -> Tensor:
    """Return algorithm 1's radius for an epoch. It starts wide and decays to tau."""
    return tau * (1 + factor * math.exp(-epoch / kappa))


@torch.no_grad()
def project(weights: Sequence[Tensor], tau: Tensor) -> None:
    """Algorithm 1's projection: clip each weight's singular values at its run's tau, in place."""
    for weight in weights:
        wide = _wide(weight.flatten(2))
        if wide.shape[1] == 1:
            weight *= (tau / wide.norm(dim=(1, 2))).clamp_(max=1).view(-1, *[1] * (weight.ndim - 1))
            continue
        # A correction is subtracted, so that a weight inside the ball stays exactly as it was.
        correction = _correction_in_float32(wide, tau)
        if correction is None:
            iterate = wide.is_cuda and wide.shape[1] > _LARGEST_BATCHED_EIGH
            shrinkage = (shrinkage_by_iteration if iterate else shrinkage_by_eigenpairs)(_gram(wide), tau)
            correction = torch.bmm(shrinkage.to(weight.dtype), wide)
        if wide.shape[1] != weight.shape[1]:
            correction = correction.mT
        weight -= correction.reshape(weight.shape)


def shrinkage_by_eigenpairs(gram: Tensor, tau: Tensor) -> Tensor:
    """Return the matrix S for which W - SW has its singular values clipped at tau, where `gram` is WW'."""
    squares, vectors = torch.linalg.eigh(gram)
    shares = (1 - tau[:, None] * squares.abs_().rsqrt_()).clamp_(min=0)
    return torch.bmm(vectors * shares[:, None], vectors.mT)


def shrinkage_by_iteration(gram: Tensor, tau: Tensor) -> Tensor:
    """Compute the same S from matrix products alone: I - max(G / tau^2, I)^(-1/2), by Newton-Schulz iterations."""
    identity = torch.eye(gram.shape[1], dtype=gram.dtype, device=gram.device)
    above = gram / tau.double().square()[:, None, None] - identity
    sign = above / torch.linalg.matrix_norm(above, keepdim=True).clamp_(min=1)
    for slope, bend in [_STEEP_STEP] * _STEEP_STEPS + [_PLAIN_STEP] * _PLAIN_STEPS:
        sign = torch.baddbmm(sign, sign, sign @ sign, beta=slope, alpha=bend)
    clipped = identity + (above + sign @ above) / 2
    size = torch.linalg.matrix_norm(clipped, keepdim=True)
    root, inverse_root = clipped / size, identity.expand_as(clipped)
    for _ in range(_ROOT_STEPS):
        step = torch.baddbmm(identity, inverse_root, root, beta=1.5, alpha=-0.5)
        root, inverse_root = root @ step, step @ inverse_root
    return identity - inverse_root / size.sqrt()


def exact_penalty(weights: Sequence[Tensor]) -> Tensor:
    """Equation 9: the sum of squared spectral norms."""
    matrices = [_wide(weight.flatten(2)) for weight in weights]
    leading = [torch.linalg.eigh(_gram(matrix.detach()))[1][..., -1:].to(matrix.dtype) for matrix in matrices]
    return _sum_of_squares(matrices, leading)


def power_iteration_penalty(weights: Sequence[Tensor], vectors: list[Tensor], iterations: int = 2) -> Tensor:
    """Equation 9 by power iteration. `vectors` starts empty, and carries the singular vectors from call to call."""
    matrices = [weight.flatten(2) for weight in weights]
    with torch.no_grad():
        if not vectors:
            vectors.extend(matrix[..., :1] + matrix.mean(-1, keepdim=True) for matrix in matrices)
        for _ in range(iterations):
            vectors[:] = [F.normalize(m @ (m.mT @ u), dim=1, eps=1e-30) for m, u in zip(matrices, vectors, strict=True)]
    return _sum_of_squares(matrices, vectors)


def _correction_in_float32(wide: Tensor, tau: Tensor) -> Tensor | None:
    """Compute what `project` subtracts from one large layer on a CPU in half the time, or None if that is inaccurate.

    It is accurate near the ball, where a step of training leaves a layer. numpy computes only half of a Gram matrix.
    """
    if not (wide.is_cpu and wide.dtype == torch.float32 and len(wide) == 1 and wide.shape[1] > _MANY_ROWS):
        return None
    rows = wide[0].detach().numpy()
    with np.errstate(all="ignore"):  # A diverged run fails the test below.
        gram = torch.from_numpy(rows @ rows.T)
    if not torch.linalg.matrix_norm(gram) <= _ACCURATE_IN_FLOAT32 * tau.square():
        return None
    try:
        shrinkage = shrinkage_by_eigenpairs(gram[None], tau.float()).float()
    except torch.linalg.LinAlgError:
        return None
    return torch.from_numpy(shrinkage.numpy() @ rows)


def _sum_of_squares(matrices: Sequence[Tensor], left_vectors: Sequence[Tensor]) -> Tensor:
    """With the singular vector held fixed, |W'u|^2 has the value and the gradient of the squared spectral norm."""
    return torch.stack([(m.mT @ u).square().sum((1, 2)) for m, u in zip(matrices, left_vectors, strict=True)]).sum(0)


def _wide(matrix: Tensor) -> Tensor:
    return matrix if matrix.shape[1] <= matrix.shape[2] else matrix.mT


def _gram(wide: Tensor) -> Tensor:
    """Return WW', whose eigenpairs are the squared singular values of W and its left singular vectors.

    It is in double precision, because squaring loses half the digits, and the solvers can fail on a float32 matrix
    with dead rows. A diverged run is zeroed, or it would raise an error for the whole stack.
    """
    rows = wide.double().nan_to_num(0, 0, 0)
    return torch.bmm(rows, rows.mT)
