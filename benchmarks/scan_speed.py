"""The time and memory of `train` and `scan`, beside hmmsearch and stock transformers.

    python benchmarks/scan_speed.py FAMILY.fa SWISSPROT.fa

The family's first 50 sequences are trained on. The ESM-2 background must be in the cache: train once beforehand.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import torch
from transformers import AutoTokenizer, EsmModel

from proteinreg import detector
from proteinreg.embedding.language_model import embed
from proteinreg.embedding.model_files import model_folder
from proteinreg.proteins import hmmer
from proteinreg.proteins.fasta import read_fasta
from proteinreg.runtime.process import prepare_process
from proteinreg.training.settings import LanguageModelSettings


def written(path, records):
    with path.open("w") as stream:
        stream.writelines(f">{record.id}\n{record.sequence}\n" for record in records)
    return path


def command(*arguments):
    """Its seconds, and its peak memory in megabytes."""
    start = time.perf_counter()
    _, status, usage = os.wait4(subprocess.Popen([sys.executable, "-m", "proteinreg", *arguments]).pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss / 2**10


def rates(residues, **contenders):
    """They take turns, three times, and each keeps its best."""
    seconds = {name: [] for name in contenders}
    for _ in range(3):
        for name, contender in contenders.items():
            start = time.perf_counter()
            contender()
            seconds[name].append(time.perf_counter() - start)
    for name, times in seconds.items():
        print(f"{name}: {residues / min(times):,.0f} residues a second", flush=True)


def scanning(model, family, targets):
    proteins, profile = [record.sequence for record in read_fasta(targets)], hmmer.build_profile(family)
    block = hmmer.digitized(proteins)
    rates(
        sum(map(len, proteins)),
        onehot_network_alone=lambda: list(detector.scan(model, targets, network_only=True, threads=1)),
        onehot_with_profiles=lambda: list(detector.scan(model, targets, threads=1)),
        hmmsearch_one_profile=lambda: hmmer.pipeline("default").search_hmm(profile, block),
    )


@torch.no_grad()
def embedding(model, proteins, targets, cache):
    settings = LanguageModelSettings()
    stock, tokenizer = (kind.from_pretrained(model_folder(settings.model)) for kind in (EsmModel, AutoTokenizer))
    rates(
        sum(map(len, proteins)),
        transformers_all_layers=lambda: [stock(**tokenizer(p, return_tensors="pt")) for p in proteins],
        our_features=lambda: [embed(p, settings.model, [settings.layer], torch.device("cpu")) for p in proteins],
        scan_from_cache=lambda: list(detector.scan(model, targets, cache=cache, device="cpu", threads=1)),
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    for name in ("family", "swissprot"):
        parser.add_argument(name, type=Path)
    arguments = parser.parse_args()
    members = list(islice(read_fasta(arguments.family), 50))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        family = written(folder / "family.fa", members)
        tenth = written(folder / "tenth.fa", islice(read_fasta(arguments.swissprot), 0, None, 10))
        for features in ("esm2", "onehot"):
            seconds, _ = command("train", family, "-o", folder / features, "--features", features, "--threads", "2")
            print(f"train, {features}, {len(members)} sequences, 2 threads: {seconds:.0f} s", flush=True)
        for targets in (tenth, arguments.swissprot):
            options = "--network-only", "--threads", "1", "-o", folder / "hits"
            seconds, megabytes = command("scan", folder / "onehot", "--targets", targets, *options)
            print(f"scan of {targets.name}: {seconds:.0f} s, {megabytes:.0f} MB", flush=True)
        prepare_process()
        sample = written(folder / "sample.fa", islice(read_fasta(tenth), 0, None, 5))
        scanning(folder / "onehot", [record.sequence for record in members], sample)
        few = [record for record in islice(read_fasta(tenth), 0, None, 2500) if len(record.sequence) <= 1022]
        embedding(folder / "esm2", [r.sequence for r in few], written(folder / "few.fa", few), folder / "cache")


if __name__ == "__main__":
    main()
