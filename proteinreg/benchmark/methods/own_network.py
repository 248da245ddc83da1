"""Runs of a researcher's network, or of the paper's network with a researcher's regularizer."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from proteinreg.benchmark.config.methods import parts_of
from proteinreg.benchmark.config.own_methods import OWN, built_in_part
from proteinreg.benchmark.methods.outcomes import outcomes_of, scores_in_batches
from proteinreg.benchmark.methods.own_code import load, naming_failures, own_settings, seed_everything
from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.errors import InputError
from proteinreg.networks.encoding import substituted
from proteinreg.networks.protein_cnn import PlainProteinCNN
from proteinreg.networks.stack_of_one import StackOfOne
from proteinreg.regularizers.examples import DenseExamples
from proteinreg.regularizers.probing import probing
from proteinreg.sequences.alphabet import UNKNOWN, encode
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.parts import Step
from proteinreg.training.settings import CnnSettings


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    outcomes = []
    for run in runs:
        with naming_failures(run):
            outcomes.append(_train_and_score(run, torch.device(device)))
    return outcomes


def _train_and_score(run: Run, device: torch.device) -> Outcome:
    settings, own = CnnSettings.from_settings(run.settings), run.settings[OWN]
    code = {name: load(run, name) for name in own}
    seed_everything(run)
    module: nn.Module = PlainProteinCNN(settings.channels, run.random_key)
    for name in own:
        if own[name]["kind"] == "network":
            module = code[name](**own_settings(run, name))
    network = StackOfOne(module.to(device))
    own_parts: list[tuple[str, Callable[[Step], Any]]] = []
    for name in own:
        if own[name]["kind"] == "regularizer":
            own_parts.append(("penalty", _penalty(network, code[name], own_settings(run, name))))
        elif own[name]["kind"] == "projection":
            own_parts.append(("projection", _projection(module, code[name], own_settings(run, name))))

    def prepare(letters: Any, keys: Tensor) -> DenseExamples:
        return _one_hot(substituted(letters, keys, settings.substitution_rate) if run.augment else letters)

    letters, labels = (
        _padded(run.task.train_sequences, device),
        torch.from_numpy(run.task.train_labels)[None].to(device),
    )
    parts = parts_of(built_in_part(run.method, own))
    trainer = Trainer(network, parts, [run.settings], settings, own_parts=own_parts, probe=network.probe)
    fitted = trainer.fit(TrainingSet(letters, labels, prepare), torch.tensor([run.random_key], device=device))
    module.eval()
    # In the task's own order, positives would share their batches, and so their padding.
    order = np.random.default_rng(run.random_key).permutation(len(run.task.test_sequences))
    sequences = run.task.test_sequences
    (scores,) = scores_in_batches(
        lambda batch: network(_one_hot(_padded(batch[0], device))), [[sequences[i] for i in order]]
    )
    with probing(module):
        return outcomes_of(network, fitted, [scores[np.argsort(order)]], [(_one_hot(letters), labels)])[0]


def _penalty(network: StackOfOne, function: Callable[..., Any], settings: dict[str, Any]) -> Callable[[Step], Tensor]:
    def penalty(step: Step) -> Tensor:
        batch = step.clean.x
        assert isinstance(batch, DenseExamples) and batch.mask is not None
        x, y, mask = batch.values[0].detach().clone(), step.labels[0].float(), batch.mask[0]
        value = network.call(lambda model: function(model, x, y, mask, **settings))
        if not isinstance(value, Tensor) or value.numel() != 1 or not value.requires_grad:
            raise InputError("a regularizer must return one number, as a tensor that gradients flow back through.")
        return value.reshape(1)

    return penalty


def _projection(module: nn.Module, function: Callable[..., Any], settings: dict[str, Any]) -> Callable[[Step], None]:
    @torch.no_grad()
    def project(_: Step) -> None:
        memory = [parameter.detach() for parameter in module.parameters()]
        function(module, **settings)
        # The loop trains that memory, so the result of `weight.data = ...` must be moved back into it.
        for parameter, trained in zip(module.parameters(), memory, strict=True):
            parameter.data = trained.copy_(parameter)

    return project


def _padded(sequences: Sequence[str], device: torch.device) -> DenseExamples:
    """Encode sequences as residues' indices, padded to the shape (1, examples, 1, length)."""
    lengths = np.array([len(sequence) for sequence in sequences])
    inside = np.arange(lengths.max()) < lengths[:, None]
    letters = np.full(inside.shape, UNKNOWN)
    letters[inside] = encode("".join(sequences))
    return DenseExamples(*(torch.from_numpy(array)[None, :, None].to(device) for array in (letters, inside)))


def _one_hot(letters: Any) -> DenseExamples:
    amino_acids = torch.arange(UNKNOWN, device=letters.values.device)[:, None]
    return DenseExamples((letters.values == amino_acids).float(), letters.mask)
