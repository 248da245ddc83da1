"""A small protein benchmark for the workflow's tests."""

import numpy as np
import yaml
from support import mutated, proteinreg, toy_scop, write_astral, write_fasta

from proteinreg.io.files import read_table

DOMAINS = toy_scop()
TASKS = ["a.1.1.1", "a.2.1.1", "a.3.1.1", "a.4.1.1"]
CONFIG = {
    "benchmark": "toy",
    "device": "cpu",
    "data": {"source": "astral.fa", "tasks": "tasks.txt", "names": "names.txt", "per_class": 15},
    "extension": {"engine": "jackhmmer", "database": "db.fa"},
    "methods": ["weight_decay", "sn_proj", "svm_spectrum"],
    "seeds_by_method": {"sn_proj": 2},
    "training": {"epochs": 8, "channels": 8},
    "grids": {"weight_decay": {"weight_decay": [0.001, 3e38]}, "sn_proj": {"tau": [0.5, 1], "weight_decay": [0]}},
    "settings": {"svm_spectrum": {"plain": {"k": 2}}},
}


def prepare(folder, **changes):
    rng = np.random.default_rng(0)
    write_astral(folder / "astral.fa", DOMAINS)
    write_fasta(folder / "db.fa", [(f"hit{i}", mutated(rng, d.sequence, 0.25)) for i, d in enumerate(DOMAINS)])
    (folder / "tasks.txt").write_text("\n".join(TASKS))
    (folder / "names.txt").write_text("1\tfa\ta.3.1.1\t-\t<b>Toy</b> family\n")
    configure(folder, **changes)
    return folder


def changed(**changes):
    """Give the config with these changes, and without its own entries for any methods that they leave out."""
    methods = changes.get("methods", CONFIG["methods"])
    by_method = ("seeds_by_method", "grids", "settings")
    return CONFIG | {key: {m: entry for m, entry in CONFIG[key].items() if m in methods} for key in by_method} | changes


def configure(folder, **changes):
    (folder / "config.yaml").write_text(yaml.safe_dump(changed(**changes)))


def run(folder, *arguments):
    result = proteinreg("run", "--cores", 2, *arguments, cwd=folder)
    assert result.returncode == 0, result.stderr
    return result


def scores(folder):
    return read_table(folder / "results/toy/scores.tsv").drop(columns="seconds")
