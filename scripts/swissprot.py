"""The Swiss-Prot of January 2014 that Debian ships: apt install metastudent-data ncbi-blast+."""

import argparse
import math
import subprocess

INSTALLED = "/usr/share/metastudent-data/dataset_201401/BPO/goasp.fasta"


def read_swissprot(description, longest=math.inf):
    """Each distinct sequence, under its first accession. The command line may name another copy of the database."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("database", nargs="?", default=INSTALLED)
    command = ["blastdbcmd", "-db", parser.parse_args().database, "-entry", "all", "-outfmt", "%s %t"]
    lines = subprocess.run(command, capture_output=True, text=True, check=True).stdout.splitlines()
    accessions = {}
    for sequence, title in sorted(line.split()[:2] for line in lines):
        accessions.setdefault(sequence, title.partition("|")[0])
    return {accession: sequence for sequence, accession in accessions.items() if len(sequence) <= longest}
