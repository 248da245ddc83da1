"""Finished scores: read the exported splits, score them in any way, and print a table of task, id and score.

proteinreg run --preset demo -- splits
python examples/finished_scores.py results/demo/splits > lengths.tsv
"""

import sys
from pathlib import Path
from statistics import median

from Bio import SeqIO

print("task\tid\tscore")
for test_file in sorted(Path(sys.argv[1]).glob("test.*.fasta")):
    task = test_file.stem.removeprefix("test.")
    usual_length = median(
        len(record) for record in SeqIO.parse(test_file.with_name(f"pos-train.{task}.fasta"), "fasta")
    )
    for record in SeqIO.parse(test_file, "fasta"):
        print(f"{task}\t{record.id}\t{-abs(len(record) - usual_length)}")
