"""The search's encoder beside plain float32 ESM-2, as a head runs it, on one core: residues a second.
It also gives each operation's share of the encoder's time.

python benchmarks/encoder_speed.py PROTEINS.fa [-o speed.tsv]
"""

import argparse
import time
from collections import Counter
from itertools import islice
from pathlib import Path

import pandas as pd
import torch

from proteinreg.embedding import kernels
from proteinreg.embedding.code_format import LAYERS
from proteinreg.embedding.encoder import Encoder
from proteinreg.embedding.language_model import embed
from proteinreg.embedding.model_files import DEFAULT_MODEL
from proteinreg.io.files import write_table
from proteinreg.runtime.process import prepare_process
from proteinreg.sequences.fasta import read_fasta

PROTEINS, TURNS = 16, 3


def shares(work):
    """Run the work with a timer around each of the integer encoder's kernels."""
    seconds = Counter()

    def timed(name, function):
        def call(*arguments):
            start = time.process_time()
            result = function(*arguments)
            seconds[name] += time.process_time() - start
            return result

        return call

    for name in ("linear", "attention", "gelu", "layer_norm"):
        setattr(kernels, name, timed(name, getattr(kernels, name)))
    timed("all", work)()
    total = seconds.pop("all")
    seconds["the rest"] = total - seconds.total()
    return {name: spent / total for name, spent in seconds.most_common()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("proteins", type=Path)
    parser.add_argument("-o", "--output", type=Path, help="also write the figures to this table")
    arguments = parser.parse_args()
    prepare_process()
    proteins = [record.sequence for record in islice(read_fasta(arguments.proteins), PROTEINS)]
    cpu = torch.device("cpu")
    contenders = {
        "float32": lambda: [embed(protein, DEFAULT_MODEL, [max(LAYERS)], cpu) for protein in proteins],
        "encoder": lambda: Encoder(cpu).codes(proteins),
    }
    seconds = {name: [] for name in contenders}
    for _ in range(TURNS):
        for name, contender in contenders.items():
            start = time.process_time()
            contender()
            seconds[name].append(time.process_time() - start)
    plain, ours = (sum(map(len, proteins)) / min(times) for times in seconds.values())
    print(f"Through {max(LAYERS)} blocks: {ours:,.0f} residues a second against {plain:,.0f}, {ours / plain:.1f} times")
    spent = shares(contenders["encoder"])
    print("Shares:", ", ".join(f"{name} {share:.0%}" for name, share in spent.items()))
    if arguments.output:
        rates = {"residues": sum(map(len, proteins)), "encoder_rate": round(ours), "float32_rate": round(plain)}
        write_table(arguments.output, pd.DataFrame([rates | spent]).round(3))


if __name__ == "__main__":
    main()
