"""A researcher's own parts on image classifiers, and the networks that `keep_models` writes."""

import json
from pathlib import Path

import numpy as np
import pytest
import safetensors.numpy
import safetensors.torch
import torch
from support import CHECKOUT, FIXTURES

from proteinreg.benchmark.config.loading import load_config
from proteinreg.benchmark.records import as_results
from proteinreg.benchmark.runner import Runner
from proteinreg.benchmark.stages.fitting import final_runs
from proteinreg.benchmark.stages.keeping import keep
from proteinreg.errors import InputError
from proteinreg.networks.image_networks import image_network
from proteinreg.networks.kept import load_classifier
from proteinreg.networks.plain_images import plain_classifier
from proteinreg.regularizers.examples import DenseExamples
from proteinreg.regularizers.norm_bounds import margins
from proteinreg.training import checkpoints
from proteinreg.training.loop import Trainer

CODE = """
from torch import nn

def library_penalty(model, x, y, mask):
    from proteinreg.regularizers import loss_gradient_penalty
    return 3 * loss_gradient_penalty(model, x, y, mask=mask)

def library_projection(model):
    from proteinreg.regularizers import project_spectral_norms
    project_spectral_norms(model, 1.0)

def broken(model, x, y, mask):
    return 1 / 0

def small(outputs=10):
    features = [nn.Conv2d(1, 4, 3, 2), nn.BatchNorm2d(4), nn.ReLU(), nn.Flatten()]
    return nn.Sequential(*features, nn.Dropout(0.2), nn.Linear(196, outputs))
"""
TRAINING = {"width": 0.0625, "epochs": 2, "batch_size": 20, "bounded_images": 5, "continuation_factor": 0}
NOISE = {"regularizer": f"{CHECKOUT}/examples/regularizer.py:noise_penalty", "grid": {"strength": [1]}}


@pytest.fixture(scope="module")
def task(digits_task):
    return digits_task(train_size=60, validation_size=40, test_size=40)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("mine.py").write_text(CODE)


def finished(task, method, own=None, settings=None, cache="cache", device="cpu", **keys):
    """Run a method as the workflow does. Without `settings`, its grid is swept."""
    config = {"images": {"dataset": "digits"}, "methods": method, "augment": False, "training": TRAINING}
    plan = load_config(config | {"own_methods": {"mine": own} if own else {}}, keys).plan(method)
    chosen = {} if settings is None else {"plain": settings}
    runs = final_runs([task], chosen, plan, [0])
    results = as_results(runs, Runner(Path(cache), str(device), 1).outcomes(runs), chosen, plan.grid)
    if plan.keeps_networks:
        keep(runs, results, Path(cache), "cpu", 1, Path("models"))
    return results[0].outcome


def margins_of(module, task):
    pixels, labels = map(torch.from_numpy, task.evaluation.load())
    return margins(module(pixels / 255)[None], labels[None])[0].detach().numpy()


@pytest.mark.parametrize("name", ["mnist_cnn", "vgg11", "resnet18"])
@pytest.mark.parametrize(("dataset", "shape"), [("mnist", (1, 28, 28)), ("cifar10", (3, 32, 32))])
@pytest.mark.parametrize("count", [3, 32])
def test_the_plain_classifier_has_the_fast_ones_scores_and_gradients(name, dataset, shape, count):
    fast = image_network(name, 0.0625, dataset, 0).double()
    x = torch.rand(count, *shape, dtype=torch.float64, generator=torch.Generator().manual_seed(0)).requires_grad_()
    scores = plain_classifier(fast).double()(x), fast(DenseExamples(x[None]))[0]
    torch.testing.assert_close(*scores)
    torch.testing.assert_close(*(torch.autograd.grad(each.square().sum(), x) for each in scores))


@pytest.mark.parametrize(
    ("own", "built_in", "settings"),
    [
        ({"regularizer": "mine.py:library_penalty"}, "grad_l2", {"grad_l2_lambda": 3}),
        ({"projection": "mine.py:library_projection"}, "sn_proj", {"tau": 1.0}),
    ],
)
def test_an_own_part_trains_as_the_built_in_one(task, own, built_in, settings):
    mine, theirs = finished(task, "mine", own, {}).scores, finished(task, built_in, None, settings).scores
    np.testing.assert_allclose(mine, theirs, atol=1e-5)
    assert np.abs(mine - finished(task, "none", None, {}).scores).max() > 1e-3


def test_a_kept_classifier_is_a_plain_module_that_gives_the_runs_scores(task, device):
    unkept = finished(task, "mine+sn_proj", NOISE, {"mine.strength": 1, "tau": 2}, device=device)
    assert not unkept.parameters
    outcome = finished(task, "mine+sn_proj", NOISE, {"mine.strength": 1, "tau": 2}, device=device, keep_models=True)
    module = load_classifier("models/subset1.plain.seed0.safetensors")
    assert isinstance(module, torch.nn.Sequential) and not module.training
    np.testing.assert_allclose(margins_of(module, task), outcome.scores, atol=1e-5 if device.type == "cpu" else 1e-2)


def test_each_point_of_a_sweep_is_kept_but_not_a_run_that_diverged(task):
    grids = {"none": {"learning_rate": [0.05, 1e30]}}
    outcome = finished(task, "none", tuning={"strategy": "sweep"}, grids=grids, keep_models=True)
    (path,) = Path("models").iterdir()
    assert path.name == "subset1.plain.seed0@0.05.safetensors"
    np.testing.assert_allclose(margins_of(load_classifier(path), task), outcome.scores, atol=1e-5)


def test_an_own_network_is_validated_attacked_and_kept_in_evaluation_mode(task):
    training = {"epochs": 8, "validate_every": 2, "l2_attacks": [1e-5], "attack_steps": 2}
    own, path = {"network": "mine.py:small"}, "models/subset1.plain.seed0.safetensors"
    outcome = finished(task, "mine+grad_l2", own, {"grad_l2_lambda": 0.01}, training=training, keep_models=True)
    assert outcome.details["metrics"]["l2_1e-05"] == task.metrics(outcome.scores)["accuracy"] > 0.4
    with pytest.raises(InputError, match=r"your own network, mine\.py:small"):
        load_classifier(path)
    exec(CODE, names := {})
    (module := names["small"]().eval()).load_state_dict(safetensors.torch.load_file(path))
    np.testing.assert_allclose(margins_of(module, task), outcome.scores, atol=1e-4)
    assert module[1].num_batches_tracked == 3 * outcome.details["best_epoch"]


def test_a_stopped_run_with_its_own_random_numbers_resumes_to_the_same_result(task, monkeypatch):
    whole, step, epochs = finished(task, "mine", NOISE, {"mine.strength": 1}, "whole"), Trainer.step, []

    def stopping_once(*arguments):
        epochs.append(arguments[-1])
        if epochs == [0, 0, 0, 1]:
            raise KeyboardInterrupt
        return step(*arguments)

    monkeypatch.setattr(checkpoints, "SECONDS_BETWEEN", 0)
    monkeypatch.setattr(Trainer, "step", stopping_once)
    with pytest.raises(KeyboardInterrupt):
        finished(task, "mine", NOISE, {"mine.strength": 1})
    assert np.array_equal(finished(task, "mine", NOISE, {"mine.strength": 1}).scores, whole.scores)
    assert epochs.count(0) == 3


@pytest.mark.parametrize(
    ("own", "settings", "words"),
    [
        ({"regularizer": "mine.py:broken"}, {}, r"division by zero\n.*mine\.py, line \d+"),
        ({"network": "mine.py:small", "grid": {"outputs": [1]}}, {"mine.outputs": 1}, "10 logits for each of 20"),
    ],
)
def test_a_failure_names_the_task_and_the_cause(task, own, settings, words):
    with pytest.raises(InputError, match=rf"mine failed on task subset1: .*{words}"):
        finished(task, "mine", own, settings)


@pytest.mark.parametrize(
    ("keys", "words"),
    [
        ({"own_methods": {"mine": {"command": "true"}}}, "`command` is for proteins"),
        ({"training": {"precision": "bfloat16"}}, "runs in float32"),
        ({"gan": {}, "keep_models": True}, "(?s)own_methods: is for classifiers.*keep_models: is for classifiers"),
    ],
)
def test_what_images_cannot_obey_is_refused(keys, words):
    with pytest.raises(InputError, match=words):
        load_config({"images": {}, "own_methods": {"mine": NOISE}, "methods": "mine"} | keys)


def test_any_other_file_is_refused_with_the_cause(task):
    finished(task, "none", None, {}, keep_models=True)
    kept = Path("models/subset1.plain.seed0.safetensors")
    Path("cut").write_bytes(kept.read_bytes()[:-10])
    safetensors.numpy.save_file(arrays := safetensors.numpy.load_file(kept), "bare")
    safetensors.numpy.save_file(
        arrays, "newer", {"proteinreg": json.dumps({"format": "proteinreg network", "version": 2})}
    )
    causes = dict.fromkeys(["cut", "bare", "mine.py"], "is damaged, or is not") | {"newer": "newer version"}
    causes |= {"models": "is no file", FIXTURES / "format3/globins.model": "is a proteinreg model, not"}
    for path, words in causes.items():
        with pytest.raises(InputError, match=words):
            load_classifier(path)
