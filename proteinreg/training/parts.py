"""What each part of a method does in a training step. `registry.PARTS` lists them by name.

A part takes the step and its strength, which has a value for each run. A part that replaces the inputs returns the
forward pass to take the loss on, a penalty returns a value for each run, and a projection changes the weights after the
update.
"""

import math
from dataclasses import dataclass

from torch import Tensor

from proteinreg.images import transforms
from proteinreg.images.settings import Deformations
from proteinreg.regularizers import lower_bounds, robust, spectral
from proteinreg.regularizers.examples import ForwardPass
from proteinreg.regularizers.losses import Loss
from proteinreg.training.settings import Schedule


@dataclass(frozen=True)
class Step:
    """What a part may use of one training step.

    Attributes:
        clean: The network applied to the batch as it is.
        keys: A random key for each example.
        singular_vectors: Power iteration carries these from step to step.
    """

    clean: ForwardPass
    labels: Tensor
    keys: Tensor
    epoch: int
    loss: Loss
    weights: list[Tensor]
    singular_vectors: list[Tensor]
    schedule: Schedule

    def candidates(self, most: int | None = None) -> tuple[ForwardPass, Tensor]:
        """Pick at random the examples among which a penalty seeks its maximizer, and return them with their keys."""
        count = min(self.schedule.searched_examples, most or self.schedule.searched_examples)
        if count >= self.keys.shape[1]:
            return self.clean, self.keys
        chosen = self.keys.argsort(1)[:, :count]
        return self.clean.take(chosen), self.keys.gather(1, chosen)


def pgd_l2(step: Step, epsilon: Tensor) -> ForwardPass:
    """Equation 6: train on the worst examples within an l2 distance of `epsilon`."""
    return robust.pgd(step.clean, step.labels, epsilon, loss=step.loss)


def pgd_linf(step: Step, epsilon: Tensor) -> ForwardPass:
    """Equation 17: train on the worst examples within an l-infinity distance of `epsilon`, from a random start."""
    return robust.pgd(step.clean, step.labels, epsilon, norm=math.inf, loss=step.loss, keys=step.keys)


def adv_penalty(step: Step, epsilon: Tensor) -> Tensor:
    """Equation 5: penalize the largest change of the output within `epsilon` of an example."""
    return lower_bounds.adversarial_penalty(step.candidates()[0], epsilon)


def grad_penalty(step: Step, weight: Tensor) -> Tensor:
    """Equation 7: penalize the largest gradient of the output in the input."""
    return weight * lower_bounds.gradient_penalty(step.candidates()[0])


def deform_penalty(step: Step, weight: Tensor) -> Tensor:
    """Equation 14: penalize the largest change of the output under a small deformation of an image."""
    settings = step.schedule
    assert isinstance(settings, Deformations)
    at, keys = step.candidates(settings.deformed_examples)
    copies = transforms.copies(at.x.values.detach(), keys, settings.deformations)
    return weight * lower_bounds.transformation_penalty(at, transforms.deformed(*copies, settings))


def tangent_penalty(step: Step, weight: Tensor) -> Tensor:
    """Equation 15: penalize the largest derivative of the output along an image's deformations."""
    settings = step.schedule
    assert isinstance(settings, Deformations)
    at, keys = step.candidates()
    copies = transforms.copies(at.x.values.detach(), keys, settings.tangents)
    return weight * lower_bounds.tangent_penalty(at, transforms.tangents(*copies, settings))


def grad_l2(step: Step, weight: Tensor) -> Tensor:
    """Penalize the squared l2 norm of the loss's gradient in the input."""
    return weight * robust.loss_gradient_penalty(step.clean, step.labels, loss=step.loss)


def grad_l1(step: Step, weight: Tensor) -> Tensor:
    """Penalize the l1 norm of the loss's gradient in the input."""
    return weight * robust.loss_gradient_penalty(step.clean, step.labels, norm=1, loss=step.loss)


def vat(step: Step, epsilon: Tensor) -> Tensor:
    """Virtual adversarial training: penalize the change of the prediction at distance `epsilon`."""
    return robust.virtual_adversarial_penalty(step.clean, epsilon, step.keys)


def sn_penalty_pi(step: Step, weight: Tensor) -> Tensor:
    """Equation 9: penalize the layers' squared spectral norms, estimated by power iteration."""
    return weight * spectral.power_iteration_penalty(step.weights, step.singular_vectors)


def sn_penalty_svd(step: Step, weight: Tensor) -> Tensor:
    """Equation 9: penalize the layers' squared spectral norms, computed exactly."""
    return weight * spectral.exact_penalty(step.weights)


def sn_proj(step: Step, tau: Tensor) -> None:
    """Algorithm 1: clip each layer's spectral norm at a radius that decays to `tau`."""
    factor, kappa = step.schedule.continuation_factor, step.schedule.continuation_epochs
    spectral.project(step.weights, spectral.continuation(tau, step.epoch, factor=factor, kappa=kappa))
