"""`search` beside phmmer, on one core: their CPU times, the share of phmmer's hits that is kept, and how time scales.

python benchmarks/search_speed.py QUERIES.index TARGETS.index
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from itertools import islice
from pathlib import Path

import pandas as pd

from proteinreg.embedding.code_format import code_identity
from proteinreg.embedding.index import appending
from proteinreg.search.indexing import finished_index

SURE_OF_PHMMER, FEW_QUERIES, TIMES_THE_TARGETS = 1e-5, 100, 10


def measured(*command):
    """A whole command's CPU seconds and peak megabytes."""
    process = subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def search(queries, targets, output):
    options = ["--threads", 1, "--format", "blast", "-o", output]
    return measured(sys.executable, "-m", "proteinreg", "search", queries, "--targets", targets, *options)


def as_fasta(index, path):
    path.write_text("".join(f">{protein.id}\n{protein.sequence}\n" for protein in finished_index(index)))
    return path


def as_index(proteins, path):
    with appending(path, code_identity()) as index:
        index.add(proteins)
    return path


def pairs(path, query, target, evalue, most):
    table = pd.read_csv(path, sep=r"\s+", comment="#", header=None, usecols=[query, target, evalue])
    return {(row[query], row[target]) for _, row in table[table[evalue] <= most].iterrows()}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("queries", type=Path)
    parser.add_argument("targets", type=Path)
    arguments = parser.parse_args()
    if not shutil.which("phmmer"):
        sys.exit("This needs HMMER's phmmer on the path.")
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        few = as_index(list(islice(finished_index(arguments.queries), FEW_QUERIES)), folder / "few")
        search(few, few, folder / "hits")  # Kernels are compiled on their first use.
        ours, _ = search(arguments.queries, arguments.targets, folder / "hits")
        files = as_fasta(arguments.queries, folder / "queries.fa"), as_fasta(arguments.targets, folder / "targets.fa")
        theirs, _ = measured("phmmer", "--cpu", 0, "--noali", "--tblout", folder / "phmmer", *files)
        print(f"CPU time: {ours:.1f} s against phmmer's {theirs:.1f} s, a ratio of {ours / theirs:.2f}")
        sure = pairs(folder / "phmmer", 2, 0, 4, SURE_OF_PHMMER)
        kept = sure & pairs(folder / "hits", 0, 1, 10, 1)
        print(f"Of phmmer's {len(sure):,} hits at E <= {SURE_OF_PHMMER:g}, {len(kept) / len(sure):.2%} have E <= 1")
        large = as_index(list(finished_index(arguments.targets)) * TIMES_THE_TARGETS, folder / "large")
        for name, targets in (("the targets", arguments.targets), (f"{TIMES_THE_TARGETS} times as many", large)):
            seconds, megabytes = search(few, targets, folder / "hits")
            print(f"{FEW_QUERIES} queries against {name}: {seconds:.1f} s, {megabytes:.0f} MB")


if __name__ == "__main__":
    main()
