"""Runs of a GAN. The critic takes the training step of any other network, with any of its regularizers."""

import math
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import Tensor

from proteinreg.benchmark.config.methods import parts_of
from proteinreg.benchmark.evaluation.two_sample import discrepancy_terms
from proteinreg.benchmark.methods.images import as_pixels
from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.images.pictures import as_picture
from proteinreg.images.tasks import FARTHEST, ImageTask
from proteinreg.networks.gan import NOISE, Critic, generator
from proteinreg.regularizers.examples import DenseExamples
from proteinreg.regularizers.losses import Loss, default_loss, linear_loss
from proteinreg.runtime.randomness import derive, hashed_uniform
from proteinreg.training.checkpoints import Checkpoint
from proteinreg.training.loop import Trainer
from proteinreg.training.optimizers import Optimizer
from proteinreg.training.settings import GanSettings

# These are the critic's loss, where real images are positives, and the generator's loss in the critic's scores.
OBJECTIVES: dict[str, tuple[Loss, Callable[[Tensor], Tensor]]] = {
    "minimax": (default_loss, lambda scores: F.logsigmoid(-scores)),
    "non_saturating": (default_loss, lambda scores: -F.logsigmoid(scores)),
    "mmd": (linear_loss, torch.neg),
}
_MOMENTUM = 0.5
_GRID, _SNAPSHOTS, _TRACKED = 8, 4, 1000
_ORDER, _FAKES, _SHOWN = range(3)


def execute(runs: Sequence[Run[ImageTask]], cache: Path, device: str) -> list[Outcome]:
    """Train each run's GAN on `device`, with checkpoints in `cache`, and compare its samples with held-out images."""
    return [_Gan(run, torch.device(device)).outcome(Checkpoint(cache, run.cache_key)) for run in runs]


class _Gan:
    def __init__(self, run: Run[ImageTask], device: torch.device) -> None:
        self._settings = settings = GanSettings.from_settings(run.settings)
        self._real = torch.from_numpy(run.task.train.load().pixels).to(device)
        self._held_out = as_pixels(torch.from_numpy(run.task.evaluation.load().pixels)).to(device)
        # The curve is measured on evenly spaced images, since MNIST's first ones are not typical of it.
        self._tracked = self._held_out[:: math.ceil(len(self._held_out) / _TRACKED)]
        self._streams = derive(torch.tensor(run.random_key, device=device), torch.arange(3, device=device))
        self._critic = Critic(settings.channels, as_pixels(self._real[:_TRACKED].cpu()), run.random_key).to(device)
        self._generator = generator(settings.channels, self._real.shape[1:], run.random_key).to(device)
        loss, self._generator_loss = OBJECTIVES[settings.objective]
        parts = parts_of(run.method)
        self._trainer = Trainer(self._critic, parts, [run.settings], settings, loss=loss, momentum=_MOMENTUM)
        self._optimizer = Optimizer(settings.optimizer, list(self._generator.parameters()), None, _MOMENTUM)

    def outcome(self, checkpoint: Checkpoint) -> Outcome:
        history = checkpoint.finish(self._epochs, critic=self._trainer, generator=self._generator, adam=self._optimizer)
        terms = discrepancy_terms(self._held_out, self._samples(len(self._held_out)))
        curves = dict(zip(("loss", "penalty", "generator_loss"), history["losses"].T.numpy(), strict=True))
        shown = np.unique(np.geomspace(1, self._settings.epochs, _SNAPSHOTS).round().astype(int)).tolist()
        pictures = [(epoch, as_picture(history["samples"][epoch - 1].numpy())) for epoch in shown]
        diverged = not history["losses"].isfinite().all()
        checkpoint.discard()
        curves["mmd"] = history["mmd"].numpy()
        return Outcome((FARTHEST - terms).cpu().numpy(), diverged, curves, {"samples": pictures})

    def _epochs(self, first: int) -> Iterator[dict[str, Tensor]]:
        numbers = torch.arange(len(self._real), device=self._real.device)
        for epoch in range(first, self._settings.epochs):
            keys = derive(self._streams[:2, None], numbers + epoch * len(numbers))
            batches = keys[_ORDER].argsort().split(self._settings.batch_size)
            losses = [self._step(as_pixels(self._real[chosen]), keys[:, chosen], epoch) for chosen in batches]
            samples = self._samples(_TRACKED)
            yield {
                "losses": torch.stack(losses).mean(0),
                "mmd": discrepancy_terms(self._tracked, samples).mean().clamp(min=0).sqrt().float(),
                "samples": samples[: _GRID**2].unflatten(0, (_GRID, _GRID)),
            }

    def _step(self, real: Tensor, keys: Tensor, epoch: int) -> Tensor:
        """Update the critic, and then the generator against the new critic."""
        fake = self._generator(_noise(keys[_FAKES]))
        labels = (torch.arange(2 * len(real), device=real.device) < len(real)).long()
        both = DenseExamples(torch.cat([real, fake.detach()])[None])
        critic_losses = self._trainer.step(both, labels[None], keys.view(1, -1), epoch)
        loss = self._generator_loss(self._critic(DenseExamples(fake[None]))).mean()
        gradients = torch.autograd.grad(loss, list(self._generator.parameters()))
        self._optimizer.update(gradients, self._settings.rate_at(epoch))
        return torch.cat([critic_losses[:, 0], loss.detach()[None]])

    @torch.no_grad()
    def _samples(self, count: int) -> Tensor:
        """Generate images, always from the same noise, so that the pictures of two epochs can be compared."""
        keys = derive(self._streams[_SHOWN], torch.arange(count, device=self._real.device))
        samples = torch.cat([self._generator.eval()(noise) for noise in _noise(keys).split(_TRACKED)])
        self._generator.train()
        return samples


def _noise(keys: Tensor) -> Tensor:
    return 2 * hashed_uniform(keys[:, None], torch.arange(NOISE, device=keys.device)) - 1
