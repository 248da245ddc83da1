"""The runner on a pretended GPU, which has a fixed amount of memory and computes on the CPU."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from support import motif_task

from proteinreg.benchmark import runner
from proteinreg.benchmark.methods import cnn
from proteinreg.benchmark.runs import Run
from proteinreg.training.settings import CnnSettings

SETTINGS = CnnSettings(epochs=2, channels=4).model_dump()
RUNS = [Run(motif_task(per_class=4), "sn_proj", "cnn", False, seed, SETTINGS | {"tau": 1 + seed}) for seed in range(8)]


@pytest.fixture
def gpu(monkeypatch):
    """It says that there is room for `reported` runs, and fails on a stack of more than `fits`."""
    state = SimpleNamespace(reported=100, fits=100, stacks=[])

    def execute(runs, cache, device):
        state.stacks.append(len(runs))
        if len(runs) > state.fits:
            raise torch.OutOfMemoryError
        return cnn.train_stack(runs, torch.device("cpu"), packed=False)

    monkeypatch.setattr(runner, "resolve_device", lambda _: torch.device("cuda"))
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (state.reported * cnn.bytes_per_run(RUNS[0]), 0))
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "a pretended GPU")
    monkeypatch.setattr(cnn, "execute", execute)
    return state


def scores(folder, runs=RUNS):
    return np.stack([outcome.scores for outcome in runner.Runner(folder, "cuda", 1).outcomes(runs)])


def test_runs_share_a_stack_if_they_differ_only_in_seed_and_strength(gpu, tmp_path):
    wider = Run(RUNS[0].task, "sn_proj", "cnn", False, 0, RUNS[0].settings | {"channels": 8})
    scores(tmp_path, [*RUNS, wider])
    assert gpu.stacks == [8, 1]


def test_stacks_are_even_and_fit_the_free_memory(gpu, tmp_path):
    gpu.reported = 10
    scores(tmp_path)
    assert gpu.stacks == [4, 4]


def test_a_stack_that_runs_out_of_memory_is_halved_and_gives_the_same_scores(gpu, tmp_path):
    whole = scores(tmp_path / "whole")
    gpu.fits, gpu.stacks = 2, []
    np.testing.assert_allclose(scores(tmp_path / "halved"), whole, atol=1e-5)
    assert gpu.stacks == [8, 4, 2, 2, 2, 2]


def test_a_single_run_that_does_not_fit_ends_the_job(gpu, tmp_path):
    gpu.fits = 0
    with pytest.raises(torch.OutOfMemoryError):
        scores(tmp_path)
    assert gpu.stacks[-1] == 1
