"""Time full training steps beside plain PyTorch: the same loop and regularizers on `nn.Conv1d`.

    python benchmarks/speed.py [--fasta DOMAINS.fa] [--device cuda] [-o speed.tsv]

Plain PyTorch runs twice: padded to 400, as is usual, and with the sequences end to end. The second tells the gain
from skipping padding apart from that of our kernels. The last line printed is JSON: each method's speed-up over the
padded form, at 32 channels.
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
import pandas as pd
import torch
import torch.nn.functional as F
from torch import nn

from proteinreg.bundled import DATA
from proteinreg.errors import exit_on_error
from proteinreg.io.files import write_table
from proteinreg.networks.encoding import as_letters, one_hot
from proteinreg.networks.protein_cnn import ProteinCNN
from proteinreg.regularizers.examples import DenseExamples
from proteinreg.runtime.devices import gpu_flags, resolve_device
from proteinreg.runtime.process import prepare_process
from proteinreg.sequences.alphabet import encode
from proteinreg.sequences.fasta import read_fasta
from proteinreg.training.loop import Trainer
from proteinreg.training.registry import PARTS, network_parts
from proteinreg.training.settings import Schedule

PROTEINS = DATA / "example" / "proteins.fa"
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


class PaddedCNN(nn.Module):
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


class UnpaddedCNN(PaddedCNN):
    """The same layers over one long row of sequences, with the short gaps between them masked."""

    def forward(self, x):
        first, second, third, last = self.layers
        inside = x.rows.inside.mT
        h = first(x.values.mT).relu() * inside
        h = F.max_pool1d(second(h).relu() * inside, 2, ceil_mode=True)
        h = third(h)[0].T
        places = x.rows.places[0, :, ::2] // 2
        with torch.no_grad():
            peaks = places.gather(1, h[places].argmax(1))
        return last(h.gather(0, peaks).relu())[None]


def padded(sequences, channels, device):
    """Build the padded plain network and its input."""
    letters = torch.tensor(np.stack([encode(sequence.ljust(PADDED, "X")) for sequence in sequences])).to(device)
    values = (letters[None, :, None] == torch.arange(20, device=device)[:, None]).float()
    return PaddedCNN(channels), DenseExamples(values, values.any(2, keepdim=True))


def unpadded(sequences, channels, device):
    """Build the unpadded plain network and its input."""
    return UnpaddedCNN(channels), one_hot(as_letters([sequences], device, packed=False))


def ours(sequences, channels, device):
    """Build our network and its input: one packed run on a CPU, or a stack of runs on a GPU."""
    on_cpu = device.type == "cpu"
    runs = 1 if on_cpu else GPU_STACK
    return ProteinCNN(channels, range(runs)), one_hot(as_letters([sequences] * runs, device, packed=on_cpu))


def stepper(build, method, sequences, channels, device):
    """Return a function that takes one step and gives its seconds a run: CPU time, or real time on a GPU."""
    torch.manual_seed(0)
    network, x = build(sequences, channels, device)
    runs = len(network.weights[0])
    schedule = Schedule(searched_examples=10 * BATCH)
    trainer = Trainer(network.to(device), network_parts(method), [STRENGTHS] * runs, schedule)
    keys = torch.arange(len(sequences), device=device).expand(runs, -1)
    clock = time.process_time if device.type == "cpu" else time.perf_counter

    def step():
        start = clock()
        with gpu_flags(device):
            trainer.step(x, keys % 2, keys, epoch=100).cpu()
        return (clock() - start) / runs

    return step


def interleaved(steps, seconds, least=5):
    """Return the median time of each step. They take turns, so that all meet the same load.

    The last is ours, whose step is so short that it takes three in a turn.
    """
    for step in steps:
        step()
    times, end = [[] for _ in steps], time.perf_counter() + seconds
    while time.perf_counter() < end or len(times[0]) < least:
        for step, own in zip(steps, times, strict=True):
            own.append(step())
        times[-1] += [steps[-1](), steps[-1]()]
    return [statistics.median(own) for own in times]


def drawn_batch(path):
    """Draw BATCH of the file's sequences, and cut them to the padded length."""
    pool = [record.sequence[:PADDED] for record in read_fasta(path)]
    return [pool[i] for i in np.random.default_rng(0).choice(len(pool), BATCH, replace=False)]


def product_peaks():
    """Measure float32 operations a second with three libraries, since each is slow on some processors."""
    square = torch.rand(1024, 1024)
    array = square.numpy()
    images = torch.rand(2, 256, 34, 34).contiguous(memory_format=torch.channels_last)
    filters = torch.rand(256, 256, 3, 3).contiguous(memory_format=torch.channels_last)
    products = {
        "torch": (lambda: square @ square, 2 * 1024**3),
        "numpy": (lambda: array @ array, 2 * 1024**3),
        "oneDNN": (lambda: F.conv2d(images, filters), 2 * 2 * 32**2 * filters.numel()),
    }
    peaks = {}
    for name, (product, operations) in products.items():
        times = []
        for _ in range(10):
            start = time.process_time()
            product()
            times.append(time.process_time() - start)
        peaks[name] = operations / min(times)
    return peaks


def peak_memory(sequences):
    """Measure megabytes, in a process that has run nothing but our costliest steps."""
    prepare_process()
    for method in ("grad_l2+sn_proj", "adv_penalty+sn_proj"):
        step = stepper(ours, method, sequences, 64, torch.device("cpu"))
        for _ in range(10):
            step()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if platform.system() == "Darwin" else 2**10)


def describe_cpu(sequences):
    """Print our memory and the core's peak, and return both."""
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        megabytes = fresh.submit(peak_memory, sequences).result()
    print(f"peak memory of a job at 64 channels: {megabytes:.0f} MB")
    peaks = product_peaks()
    print("one thread; GFLOP/s of a product:", ", ".join(f"{name} {peak / 1e9:.0f}" for name, peak in peaks.items()))
    print("share: the work of a direct convolution without padding, over the best of those")
    return megabytes, max(peaks.values())


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--fasta", type=Path, default=PROTEINS)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--seconds", type=float, default=4, help="for each row")
    parser.add_argument("-o", "--output", type=Path, help="also write the times to this table")
    arguments = parser.parse_args()
    device = resolve_device(arguments.device)
    on_cpu = device.type == "cpu"
    prepare_process()
    sequences = drawn_batch(arguments.fasta)
    residues = sum(map(len, sequences))
    print(f"{BATCH} sequences of {arguments.fasta.name}, mean length {residues / BATCH:.0f}; torch {torch.__version__}")
    about = {"mean_length": residues / BATCH, "torch": torch.__version__}
    if on_cpu:
        about["megabytes_at_64_channels"], peak = describe_cpu(sequences)
    else:
        print(f"{torch.cuda.get_device_name(device)}; ours in stacks of {GPU_STACK}, plain one run at a time")
    columns = ["channels", "padded ms", "unpadded ms", "ours ms", "speed-up", "no padding", "kernels"]
    if on_cpu:
        columns.append("share")
    print(f"{'method':<13}" + "".join(f"{name:>12}" for name in columns))
    speedups, rows = {}, []
    for channels, products in PRODUCTS.items():
        for method, passes in PASSES.items():
            steps = [stepper(build, method, sequences, channels, device) for build in (padded, unpadded, ours)]
            slow, middle, fast = interleaved(steps, arguments.seconds)
            figures = (slow * 1e3, middle * 1e3, fast * 1e3, slow / fast, slow / middle, middle / fast)
            row = f"{method:<13}{channels:>12}" + "".join(f"{figure:>12.1f}" for figure in figures)
            if on_cpu:
                row += f"{2 * residues * np.dot(products, passes) / fast / peak:>12.0%}"
            print(row, flush=True)
            speedups.setdefault(method, round(slow / fast, 2))
            times = dict(zip(("padded_ms", "unpadded_ms", "ours_ms"), figures, strict=False))
            rows.append({"method": method, "channels": channels} | times | about)
    if arguments.output:
        write_table(arguments.output, pd.DataFrame(rows).round(2))
    if on_cpu:
        for method in ("sn_proj", "adv_penalty"):
            steps = [stepper(ours, method, sequences * times, 32, device) for times in (10, 1)]
            many, few = interleaved(steps, arguments.seconds)
            print(f"{method}: ten times the sequences in one batch take {many / few:.1f} times as long")
    else:
        print(f"peak GPU memory: {torch.cuda.max_memory_allocated() / GPU_STACK / 2**20:.0f} MB a run")
    print(json.dumps({"speedup": speedups}))


if __name__ == "__main__":
    with exit_on_error():
        main()
