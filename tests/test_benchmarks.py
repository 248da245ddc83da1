"""The scripts in benchmarks/."""

import importlib
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import torch
from support import CHECKOUT

from proteinreg.metrics import ranking_metrics


def test_the_unpadded_baseline_is_our_network(monkeypatch):
    monkeypatch.syspath_prepend(CHECKOUT / "benchmarks")
    speed = importlib.import_module("speed")
    sequences, cpu = ["M", "MK", *speed.drawn_batch(speed.PROTEINS)[:6]], torch.device("cpu")
    (plain, rows), (ours, packed) = (build(sequences, 32, cpu) for build in (speed.unpadded, speed.ours))
    for layer, weight, bias in zip(plain.layers, ours.weights, ours.biases, strict=True):
        layer.weight.data, layer.bias.data = weight[0], bias[0]
    torch.testing.assert_close(plain(rows), ours(packed))


def test_the_gpu_check_runs_reduced_on_a_cpu_and_covers_every_network(tmp_path, tiny_esm2):
    options = ["--device", "cpu", "--esm2", tiny_esm2, "-o", tmp_path / "table.md"]
    result = subprocess.run([sys.executable, CHECKOUT / "benchmarks/gpu_check.py", *options], capture_output=True)
    assert result.returncode == 0, result.stdout.decode() + result.stderr.decode()
    table = (tmp_path / "table.md").read_text()
    for tests in ("protein_cnn", "loop", "functional", "spectral", "image_training", "language_model"):
        assert f"test_{tests}.py` | 1 passed" in table
    assert table.count("ms a step") == 4
    assert "residues a second" in table


def test_all_negatives_give_a_tasks_auroc50_and_fifty_give_its_whole_area(monkeypatch, tmp_path):
    monkeypatch.syspath_prepend(CHECKOUT / "benchmarks")
    negatives, generator = importlib.import_module("negatives"), np.random.default_rng(0)
    labels = np.arange(520) < 20
    scores = generator.normal(size=520) + labels
    (tmp_path / "predictions").mkdir()
    for task, sign in {"a": 1, "b": -1}.items():
        table = pd.DataFrame({"label": labels.astype(int), "sn_proj/augmented/seed0": sign * scores})
        table.to_csv(tmp_path / "predictions" / f"{task}.tsv", sep="\t", index=False)
    (tmp_path / "scores.tsv").write_text("task\trole\na\ttest\nb\ttune\n")
    found, whole = negatives.against_negatives(tmp_path), ranking_metrics(labels, scores)
    assert found.augment.all()
    assert found.negatives.tolist() == [50, 75, 100, 150, 200, 300, 400, 500]
    assert found.auroc50.iloc[-1] == pytest.approx(whole["auroc50"])
    assert found.auroc50.iloc[0] == pytest.approx(whole["auroc"], abs=0.02)
