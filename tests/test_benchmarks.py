"""`make bench` and `make gpu-check`."""

import importlib
import subprocess
import sys

import torch
from support import CHECKOUT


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
