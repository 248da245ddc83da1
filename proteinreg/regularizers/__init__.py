"""The paper's regularizers, for any `torch.nn.Module`. Penalties return an unweighted scalar to back-propagate.

The equations are in `lower_bounds`, `robust` and `spectral`, which work on a stack of independent runs. `functional`
offers them for one model and batch.
"""

from proteinreg.regularizers.functional import (
    adversarial_penalty,
    gradient_penalty,
    loss_gradient_penalty,
    pgd_examples,
    project_spectral_norms,
)

__all__ = [
    "adversarial_penalty",
    "gradient_penalty",
    "loss_gradient_penalty",
    "pgd_examples",
    "project_spectral_norms",
]
