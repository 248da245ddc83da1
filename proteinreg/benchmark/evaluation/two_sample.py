"""A kernel two-sample distance between images: the maximum mean discrepancy (Gretton et al. 2012)."""

import torch
from torch import Tensor

# The kernels' squared bandwidths are these shares of the real images' median squared distance.
_SCALES = (1 / 16, 1 / 4, 1)


def discrepancy_terms(real: Tensor, generated: Tensor) -> Tensor:
    """Return a term for each real image. Their mean is the unbiased estimate of MMD² under a mixture of Gaussians."""
    x, y = real.flatten(1).double(), generated.flatten(1).double()
    within = torch.cdist(x, x).square_()
    median = within.median().clamp(min=1e-12)

    def similarity(squares: Tensor, itself: int) -> Tensor:
        total = torch.stack([(-squares / (scale * median)).exp_().sum(1) for scale in _SCALES]).mean(0)
        return (total - itself) / max(1, squares.shape[1] - itself)

    across, within_generated = torch.cdist(x, y).square_(), torch.cdist(y, y).square_()
    return similarity(within, 1) - 2 * similarity(across, 0) + similarity(within_generated, 1).mean()
