import numpy as np
import pytest
import torch
from support import random_protein

from proteinreg.networks.encoding import as_letters, one_hot, substituted
from proteinreg.runtime.randomness import derive
from proteinreg.sequences.alphabet import AMINO_ACIDS, UNKNOWN

CPU = torch.device("cpu")


def test_rare_letters_are_zero_columns():
    values = one_hot(as_letters([[AMINO_ACIDS + "XBZUOJ"]], CPU, packed=True)).values
    assert torch.equal(values, torch.eye(26, 20))


def test_a_tenth_of_the_residues_become_one_of_the_others_evenly():
    letters = as_letters([["A" * 400] * 500], CPU, packed=True)
    counts = substituted(letters, derive(torch.arange(500)[None], 0), 0.1).values.flatten().bincount() / 200_000
    assert counts.tolist() == pytest.approx([0.9] + [0.1 / 19] * 19, abs=2e-3)
    assert counts[1:].min() > 0.0045


def test_gaps_and_rare_letters_are_never_mutated_and_each_key_draws_afresh():
    letters = as_letters([["XX", random_protein(np.random.default_rng(0), 50)]], CPU, packed=False)
    first, second = (substituted(letters, torch.tensor([[key, key]]), 1.0).values for key in (1 << 40, 1 << 50))
    assert torch.equal(first == letters.values, letters.values == UNKNOWN)
    assert not torch.equal(first, second)
