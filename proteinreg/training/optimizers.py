"""Adam and SGD over a stack of runs, each with its own L2 weight decay.

These call torch's functional forms. Its optimizer classes import the compiler, which adds seconds to every job.
"""

from collections.abc import Mapping, Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam
from torch.optim.sgd import sgd


class Optimizer:
    """Updates parameters in place.

    Args:
        name: adam or sgd.
        parameters: Tensors whose first axis is the run, if there is weight decay.
        weight_decay: A value for each run, or None.
        momentum: SGD's momentum, or Adam's first beta.
    """

    def __init__(self, name: str, parameters: Sequence[Tensor], weight_decay: Tensor | None, momentum: float) -> None:
        self._name, self._parameters, self._momentum = name, list(parameters), momentum
        self._decays = [] if weight_decay is None else [weight_decay.view(-1, *[1] * (p.ndim - 1)) for p in parameters]
        self._means = [torch.zeros_like(p) for p in parameters]
        self._squares = [torch.zeros_like(p) for p in parameters]
        self._counts = [torch.zeros((), device=p.device) for p in parameters]

    def state_dict(self) -> dict[str, Tensor]:
        return {f"moment{i}": tensor for i, tensor in enumerate(self._means + self._squares + self._counts)}

    def load_state_dict(self, state: Mapping[str, Tensor]) -> None:
        for name, tensor in self.state_dict().items():
            tensor.copy_(state[name])

    @torch.no_grad()
    def update(self, gradients: Sequence[Tensor], learning_rate: float) -> None:
        """Take one step, given a gradient for each parameter."""
        if self._decays:
            gradients = [g.addcmul(p, d) for g, p, d in zip(gradients, self._parameters, self._decays, strict=True)]
        # The fused kernel walks memory in order, and a convolution may return its gradient channels-last.
        gradients = [gradient.contiguous() for gradient in gradients]
        if self._name == "sgd":
            sgd(
                self._parameters,
                gradients,
                list(self._means),
                lr=learning_rate,
                momentum=self._momentum,
                weight_decay=0,
                dampening=0,
                nesterov=False,
                maximize=False,
            )
        else:
            adam(
                self._parameters,
                gradients,
                self._means,
                self._squares,
                [],
                self._counts,
                fused=True,
                lr=learning_rate,
                beta1=self._momentum,
                beta2=0.999,
                eps=1e-8,
                weight_decay=0,
                amsgrad=False,
                maximize=False,
            )
