"""Data that several test modules share."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import warm_python
from typer.testing import CliRunner

from proteinreg.cli import app
from proteinreg.scop.tasks import Domain, Task
from proteinreg.sequences.alphabet import AMINO_ACIDS

FIXTURES = Path(__file__).parent / "fixtures"
INPUTS = FIXTURES / "inputs"
CHECKOUT = Path(__file__).parents[1]
EXAMPLE = CHECKOUT / "data" / "example"


def random_protein(rng, length):
    return "".join(rng.choice(list(AMINO_ACIDS), length))


def mutated(rng, sequence, rate):
    return "".join(rng.choice(list(AMINO_ACIDS)) if rng.random() < rate else letter for letter in sequence)


def motif_task(name="a.1.1.1", role="tune", seed=0, per_class=8):
    """Positives carry a mutated copy of one motif between random flanks."""
    rng = np.random.default_rng(seed)
    motif = random_protein(rng, 30)

    def domains(label, positive):
        cores = (mutated(rng, motif, 0.15) if positive else random_protein(rng, 30) for _ in range(per_class))
        return [
            Domain(
                f"{label}{i}", "", random_protein(rng, rng.integers(9)) + core + random_protein(rng, rng.integers(9))
            )
            for i, core in enumerate(cores)
        ]

    return Task(name, role, domains("p", True), domains("n", False), domains("tp", True), domains("tn", False))


def write_fasta(path, records):
    path.write_text("".join(f">{header}\n{sequence}\n" for header, sequence in records))
    return path


def toy_scop(superfamilies=4, families=3, members=6, seed=0):
    """Domains in SCOP's hierarchy: members are close to their family's ancestor, and families far from each other."""
    rng, domains = np.random.default_rng(seed), []
    for fold in range(1, superfamilies + 1):
        root = random_protein(rng, 50 + 5 * fold)
        for family in range(1, families + 1):
            ancestor = mutated(rng, root, 0.55)
            domains += [
                Domain(f"d{fold}_{family}_{i}", f"a.{fold}.1.{family}", mutated(rng, ancestor, 0.15))
                for i in range(members)
            ]
    return domains


def write_astral(path, domains):
    return write_fasta(path, [(f"{domain.id} {domain.family} (A:) toy", domain.sequence.lower()) for domain in domains])


def proteinreg(*arguments, **options):
    """Run the command in a process of its own. With options other than `cwd`, that is a new interpreter."""
    command = ["-m", "proteinreg", *map(str, arguments)]
    if options.keys() <= {"cwd"}:
        return warm_python.run(*command, **options)
    return subprocess.run([sys.executable, *command], capture_output=True, text=True, timeout=600, **options)


def snakemake(*arguments, cwd):
    """Run Snakemake itself, which must succeed."""
    result = warm_python.run("-m", "snakemake", *arguments, cwd=cwd)
    assert result.returncode == 0, result.stderr
    return result


def invoked(*arguments):
    """Run the command in this process, which spares each case the import of torch. Gives its standard output."""
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False).stdout


def assert_clear_error(result, status, *words):
    assert result.returncode == status, result.stderr
    assert "Traceback" not in result.stderr
    for word in words:
        assert word in result.stderr


def needs(program):
    """Skips without a system program, except in CI, which installs them all."""
    return pytest.mark.skipif(not shutil.which(program) and "CI" not in os.environ, reason=f"needs {program}")
