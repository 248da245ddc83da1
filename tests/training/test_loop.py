from dataclasses import replace

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from support import motif_task

from proteinreg.benchmark.config.methods import TABLE_3, parts_of
from proteinreg.benchmark.methods.cnn import train_stack
from proteinreg.benchmark.runs import Run
from proteinreg.networks.encoding import as_letters, one_hot, substituted
from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.training.loop import Trainer, TrainingSet
from proteinreg.training.registry import PARTS
from proteinreg.training.settings import CnnSettings, Schedule

CPU = torch.device("cpu")
METHODS = [*TABLE_3, "sn_penalty_pi", "sn_penalty_svd", "vat", "pgd_linf", "grad_l1"]
TASKS = [motif_task(f"a.1.1.{seed}", seed=seed, per_class=4) for seed in range(3)]


def strengths(scale):
    return {part.setting: part.grid[1] * scale for part in PARTS.values()}


def trained(method, indices, device, *, packed, schedule=Schedule(epochs=3, batch_size=5), dtype=torch.float64):  # noqa: B008
    """The given runs of a stack of three, which differ in task, seed and strengths."""
    network = ProteinCNN(4, indices).to(device, dtype)
    letters = as_letters([TASKS[i].train_sequences for i in indices], device, packed=packed)
    labels = torch.tensor(np.stack([TASKS[i].train_labels for i in indices])).to(device)
    data = TrainingSet(letters, labels, lambda x, keys: one_hot(substituted(x, keys, 0.1), dtype))
    trainer = Trainer(network, parts_of(method), [strengths(1 + i) for i in indices], schedule)
    curves, _ = trainer.fit(data, torch.tensor(indices).to(device))
    return [curves, *(parameter.detach() for parameter in network.parameters())]


def run_of(method, task=TASKS[0], seed=0, **settings):
    defaults = CnnSettings(epochs=30, channels=16).model_dump() | strengths(1)
    return Run(task, method, "cnn", True, seed, defaults | settings)


@pytest.mark.parametrize("method", METHODS)
def test_a_run_in_a_dense_stack_equals_that_run_alone_and_packed(method, device):
    stack = trained(method, [0, 1, 2], device, packed=False)
    for index in range(3):
        alone = trained(method, [index], CPU, packed=True)
        torch.testing.assert_close([t[index].cpu() for t in stack], [t[0] for t in alone], rtol=1e-5, atol=1e-7)


def test_a_packed_stack_equals_its_runs_alone():
    stack = trained("adv_penalty+sn_proj", [0, 1, 2], CPU, packed=True)
    alone = trained("adv_penalty+sn_proj", [1], CPU, packed=True)
    torch.testing.assert_close([t[1] for t in stack], [t[0] for t in alone])


@pytest.mark.parametrize("method", [method for method in METHODS if "+" not in method])
def test_training_neither_reads_from_the_device_nor_mixes_in_cpu_tensors(method):
    """Meta tensors have no values to read, and refuse to be combined with CPU ones."""
    found = trained(method, [0, 1], torch.device("meta"), packed=False, schedule=Schedule(epochs=1, batch_size=5))
    assert {tensor.device.type for tensor in found} == {"meta"}


@pytest.mark.parametrize("optimizer", ["adam", "sgd"])
def test_updates_are_those_of_torchs_optimizers(optimizer):
    x = one_hot(as_letters([TASKS[0].train_sequences], CPU, packed=False), torch.float64)
    labels = torch.tensor(TASKS[0].train_labels)[None]
    ours, theirs = ProteinCNN(4, [0]).double(), ProteinCNN(4, [0]).double()
    schedule = Schedule(epochs=5, optimizer=optimizer, halve_every=2)
    Trainer(ours, [], [{"weight_decay": 0.01}], schedule).fit(TrainingSet(x, labels, lambda x, _: x), torch.tensor([0]))
    kind, extra = (torch.optim.Adam, {}) if optimizer == "adam" else (torch.optim.SGD, {"momentum": 0.9})
    reference = kind(theirs.parameters(), lr=0.01, weight_decay=0.01, **extra)
    halving = torch.optim.lr_scheduler.StepLR(reference, 2, 0.5)
    for _ in range(5):
        reference.zero_grad()
        F.binary_cross_entropy_with_logits(theirs(x)[..., 0], labels.double()).backward()
        reference.step()
        halving.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict())


@pytest.mark.parametrize("method", [method for method in METHODS if method not in ("none", "weight_decay")])
def test_each_part_changes_the_result(method):
    schedule = Schedule(epochs=2, continuation_factor=0)
    regularized, plain = (trained(m, [0], CPU, packed=True, schedule=schedule)[1] for m in (method, "none"))
    assert not torch.equal(regularized, plain)


def test_projection_ends_within_tau():
    weights = trained("sn_proj", [0], CPU, packed=True, schedule=Schedule(epochs=40))[1:5]
    norms = [torch.linalg.matrix_norm(weight[0].flatten(1), 2) for weight in weights]
    assert max(norms) == pytest.approx(strengths(1)["tau"], rel=1e-6)


def test_the_network_learns_a_motif(device):
    task = motif_task(per_class=20)
    (outcome,) = train_stack([run_of("sn_proj", task, tau=1.0, epochs=60)], device, packed=device == CPU)
    assert task.metrics(outcome.scores)["auroc"] > 0.95


def test_one_seed_gives_one_result():
    first, again, other = (train_stack([run_of("vat", seed=s, epochs=3)], CPU, packed=True)[0] for s in (0, 0, 1))
    assert np.array_equal(first.scores, again.scores)
    assert not np.array_equal(first.scores, other.scores)


@pytest.mark.parametrize("packed", [True, False])
@pytest.mark.parametrize("part", ["sn_proj", "sn_penalty_svd", "adv_penalty"])
def test_a_diverged_run_ties_its_scores_and_spares_its_neighbour(part, packed, device):
    if packed:
        device = CPU
    sound = run_of(f"grad_penalty+{part}", epochs=4, optimizer="sgd")
    wild = replace(sound, settings=sound.settings | {"grad_lambda": 3e38, "weight_decay": 3e38, "tau": 3e38})
    diverged, beside = train_stack([wild, sound], device, packed=packed)
    assert diverged.diverged
    assert sound.task.metrics(diverged.scores)["auroc"] == 0.5
    assert not beside.diverged
    np.testing.assert_allclose(beside.scores, train_stack([sound], device, packed=packed)[0].scores, atol=1e-3)
