"""Time full training steps beside plain PyTorch: the same loop and regularizers on `nn.Conv1d`, padded to 400.

    python benchmarks/speed.py [--fasta DOMAINS.fa] [--device cuda]

The last line printed is JSON: each method's speed-up at 32 channels.
"""

import argparse
import json
import platform
import resource
import statistics
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import torch
import torch.nn.functional as F
from torch import nn

from proteinreg.bundled import DATA
from proteinreg.config.methods import parts_of
from proteinreg.errors import exit_on_error
from proteinreg.networks.encoding import as_letters, one_hot
from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.proteins.alphabet import encode
from proteinreg.proteins.fasta import read_fasta
from proteinreg.regularizers.examples import DenseExamples
from proteinreg.runtime.devices import resolve_device
from proteinreg.runtime.process import prepare_process
from proteinreg.training.loop import Trainer
from proteinreg.training.registry import PARTS
from proteinreg.training.settings import Schedule

BATCH, PADDED, GPU_STACK = 100, 400, 102
STRENGTHS = {part.setting: 1.0 for part in PARTS.values()} | {"weight_decay": 0.0}
# Multiply-adds for a residue in a direct convolution: layers 1 and 2, and layer 3 at half the length.
PRODUCTS = {channels: (5 * 20 * channels, 5 * channels**2 * 1.5) for channels in (32, 64)}
# How often a step needs the first layer's products and the later layers', over the whole batch.
PASSES = {
    "none": (2, 3),
    "sn_proj": (2, 3),
    "grad_penalty": (3, 4),
    "grad_l2": (5, 6),
    "pgd_l2": (12, 13),
    "adv_penalty": (12, 13),
}


class PlainCNN(nn.Module):
    """One run, as a PyTorch user would write it."""

    def __init__(self, channels):
        super().__init__()
        convolutions = [nn.Conv1d(inputs, channels, 5, padding=2) for inputs in (20, channels, channels)]
        self.layers = nn.ModuleList([*convolutions, nn.Linear(channels, 1)])

    @property
    def weights(self):
        return [layer.weight[None] for layer in self.layers]

    def forward(self, x):
        first, second, third, last = self.layers
        h = F.max_pool1d(second(first(x.values[0]).relu()).relu(), 2)
        return last(third(h).relu().max(2).values)[None]


def stepper(method, sequences, channels, device, *, plain, runs=1):
    """A function that takes one training step and returns its seconds for each run."""
    if plain:
        torch.manual_seed(0)
        letters = torch.tensor(np.stack([encode(sequence.ljust(PADDED, "X")) for sequence in sequences])).to(device)
        values = (letters[None, :, None] == torch.arange(20, device=device)[:, None]).float()
        network, x = PlainCNN(channels), DenseExamples(values, values.any(2, keepdim=True))
    else:
        network = ProteinCNN(channels, range(runs))
        x = one_hot(as_letters([sequences] * runs, device, packed=device.type == "cpu"))
    trainer = Trainer(network.to(device), parts_of(method), [STRENGTHS] * runs, Schedule(searched_examples=10 * BATCH))
    keys = torch.arange(len(sequences), device=device).expand(runs, -1)

    def step():
        start = time.perf_counter()
        trainer.step(x, keys % 2, keys, epoch=100).cpu()
        return (time.perf_counter() - start) / runs

    return step


def interleaved(first, second, seconds):
    """The median time of each. They take turns, so that both see the same machine."""
    for _ in range(2):
        first(), second()
    times, end = ([], []), time.perf_counter() + seconds
    while time.perf_counter() < end or len(times[0]) < 5:
        times[0].append(first())
        times[1].extend(second() for _ in range(3))
    return statistics.median(times[0]), statistics.median(times[1])


def matrix_product_peak():
    """The better of torch's and numpy's libraries, since each is slow on some processors."""
    square, times = torch.rand(1024, 1024), []
    for a in [square, square.numpy()] * 10:
        start = time.perf_counter()
        a @ a
        times.append(time.perf_counter() - start)
    return 2 * 1024**3 / min(times)


def peak_memory(sequences):
    """Megabytes, in a process that has run nothing but our costliest steps."""
    prepare_process()
    for method in ("grad_l2+sn_proj", "adv_penalty+sn_proj"):
        step = stepper(method, sequences, 64, torch.device("cpu"), plain=False)
        for _ in range(10):
            step()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if platform.system() == "Darwin" else 2**10)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fasta", type=Path, default=DATA / "example" / "proteins.fa")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seconds", type=float, default=5, help="for each row")
    arguments = parser.parse_args()
    device = resolve_device(arguments.device)
    on_cpu = device.type == "cpu"
    prepare_process()
    pool = [record.sequence[:PADDED] for record in read_fasta(arguments.fasta)]
    sequences = [pool[i] for i in np.random.default_rng(0).choice(len(pool), BATCH, replace=False)]
    residues, peak = sum(map(len, sequences)), matrix_product_peak()
    print(f"{BATCH} sequences of {arguments.fasta.name}, mean length {residues / BATCH:.0f}; torch {torch.__version__}")
    if on_cpu:
        with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
            print(f"peak memory of a job at 64 channels: {fresh.submit(peak_memory, sequences).result():.0f} MB")
        print(f"one thread; matrix-product peak {peak / 1e9:.0f} GFLOP/s. Share: direct convolution's work over it.")
    else:
        print(f"{torch.cuda.get_device_name(device)}; ours in stacks of {GPU_STACK}, plain one run at a time")
    print(f"{'method':<14}{'channels':>9}{'plain ms':>10}{'ours ms':>9}{'speed-up':>10}" + f"{'share':>8}" * on_cpu)
    speedups = {}
    for channels, products in PRODUCTS.items():
        for method, passes in PASSES.items():
            ours = stepper(method, sequences, channels, device, plain=False, runs=1 if on_cpu else GPU_STACK)
            slow, fast = interleaved(stepper(method, sequences, channels, device, plain=True), ours, arguments.seconds)
            share = 2 * residues * np.dot(products, passes) / fast / peak
            row = f"{method:<14}{channels:>9}{slow * 1e3:>10.1f}{fast * 1e3:>9.2f}{slow / fast:>10.1f}"
            print(row + f"{share:>8.0%}" * on_cpu, flush=True)
            speedups.setdefault(method, round(slow / fast, 2))
    for method in ("sn_proj", "adv_penalty") if on_cpu else ():
        many, few = (stepper(method, sequences * times, 32, device, plain=False) for times in (10, 1))
        slow, fast = interleaved(many, few, arguments.seconds)
        print(f"{method}: ten times the sequences in one batch take {slow / fast:.1f} times as long")
    if not on_cpu:
        print(f"peak GPU memory: {torch.cuda.max_memory_allocated() / GPU_STACK / 2**20:.0f} MB a run")
    print(json.dumps({"speedup": speedups}))


if __name__ == "__main__":
    with exit_on_error():
        main()
