"""Data that several test modules share."""

from pathlib import Path

import numpy as np

from proteinreg.proteins.alphabet import AMINO_ACIDS
from proteinreg.proteins.tasks import Domain, Task

FIXTURES = Path(__file__).parent / "fixtures"
INPUTS = FIXTURES / "inputs"
CHECKOUT = Path(__file__).parents[1]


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
            Domain(f"{label}{i}", "", random_protein(rng, rng.integers(9)) + core + random_protein(rng, rng.integers(9)))
            for i, core in enumerate(cores)
        ]

    return Task(name, role, domains("p", True), domains("n", False), domains("tp", True), domains("tn", False))
