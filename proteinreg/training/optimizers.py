"""Adam and SGD over a stack of runs, each with its own L2 weight decay.

These call torch's functional forms. Its optimizer classes import the compiler, which adds seconds to every job.
"""

from collections.abc import Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd


class Optimizer:
    def __init__(self, name: str, parameters: Sequence[Tensor], weight_decay: Tensor | None) -> None:
        self._name, self._parameters = name, list(parameters)
        self._decays = [] if weight_decay is None else [weight_decay.view(-1, *[1] * (p.ndim - 1)) for p in parameters]
        self._means = [torch.zeros_like(p) for p in parameters]
        self._squares = [torch.zeros_like(p) for p in parameters]
        self._counts = [torch.zeros((), device=p.device) for p in parameters]

    @torch.no_grad()
    def update(self, gradients: Sequence[Tensor], learning_rate: float) -> None:
        if self._decays:
            gradients = [g.addcmul(p, d) for g, p, d in zip(gradients, self._parameters, self._decays, strict=True)]
        # The fused kernel walks memory in order, and a convolution may return its gradient channels-last.
        state = self._parameters, [gradient.contiguous() for gradient in gradients], self._means
        if self._name == "sgd":
            sgd(*state, lr=learning_rate, momentum=0.9, weight_decay=0, dampening=0, nesterov=False, maximize=False)  # type: ignore[arg-type]
        else:
            adam(
                *state,
                self._squares,
                [],
                self._counts,
                fused=True,
                lr=learning_rate,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                weight_decay=0,
                amsgrad=False,
                maximize=False,
            )
