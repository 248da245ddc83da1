"""`train` and `scan` beside hmmsearch: their speeds, the hits that are kept, and the ends that the network finds.

    python benchmarks/scan_speed.py PROTEOME.index FAMILY...

Each family is an alignment or a profile.
"""

import argparse
import math
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
from pyhmmer import plan7

from proteinreg import detector
from proteinreg.detector.given import given_families
from proteinreg.runtime.process import prepare_process
from proteinreg.search.indexing import finished_index
from proteinreg.sequences import hmmer

KEPT_FROM, SURE = 0.01, 1e-5


def timed(work, times=1):
    """Its result, and its least CPU time."""
    least = math.inf
    for _ in range(times):
        start = time.process_time()
        result = work()
        least = min(least, time.process_time() - start)
    return result, least


def trained(family, path):
    """The model, and the seconds that the whole command took."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "proteinreg", "train", family, "-o", path, "--threads", "2"]
    subprocess.run(command, check=True, capture_output=True)
    return detector.Model.load(path), time.perf_counter() - start


def end_errors(by_hmmsearch, proteins, hits):
    """For each of hmmsearch's sure domains that the network finds, how far off its two ends are."""
    for found in by_hmmsearch:
        ours = [hit for hit in hits if hit.target == proteins[int(found.name)].id]
        for domain in (domain for domain in found.domains if domain.i_evalue <= SURE):
            shared = [min(hit.end, domain.env_to) - max(hit.start, domain.env_from) for hit in ours]
            if max(shared, default=0) > 0:
                hit = ours[int(np.argmax(shared))]
                yield from (abs(hit.start - domain.env_from), abs(hit.end - domain.env_to))


def measures(family, index, scratch):
    model, train_seconds = trained(family, scratch / "model")
    proteins, residues = list(finished_index(index)), finished_index(index).residues
    (given,) = given_families(family, skip_invalid=False, assume_protein=False)
    block, search = hmmer.digitized(protein.sequence for protein in proteins), plan7.Pipeline(hmmer.AMINO)
    theirs, their_seconds = timed(lambda: search.search_hmm(given.profile, block))
    ours, our_seconds = timed(lambda: list(detector.scan(model, index, threads=1)), times=2)
    wanted, reported = {proteins[int(h.name)].id for h in theirs if h.evalue <= KEPT_FROM}, {h.target for h in ours}
    errors = list(end_errors(theirs, proteins, list(detector.scan(model, index, network_only=True, threads=1))))
    return {
        "family": family.name,
        "train_seconds": train_seconds,
        "million_residues_a_second": residues / our_seconds / 1e6,
        "hmmsearch_millions": residues / their_seconds / 1e6,
        "hmmsearch_hits": len(wanted),
        "kept": len(wanted & reported),
        "further": len(reported - wanted),
        "ends_compared": len(errors),
        "median_end_error": np.median(errors) if errors else math.nan,
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("index", type=Path)
    parser.add_argument("families", type=Path, nargs="+")
    arguments = parser.parse_args()
    prepare_process()
    with tempfile.TemporaryDirectory() as scratch:
        rows = [measures(family, arguments.index, Path(scratch)) for family in arguments.families]
    print(pd.DataFrame(rows).round(1).to_csv(sep="\t", index=False), end="")


if __name__ == "__main__":
    main()
