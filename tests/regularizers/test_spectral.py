import torch
from hypothesis import given
from hypothesis import strategies as st

from proteinreg.regularizers import spectral


@given(seed=st.integers(0, 999), size=st.integers(2, 70), spread=st.sampled_from([1e-7, 1e-3, 0.1, 1, 4.5]))
def test_projection_by_matrix_products_equals_that_by_eigenpairs(seed, size, spread):
    """Singular values crowd around tau in training, and start up to 90 times above it."""
    torch.manual_seed(seed)
    tau, vectors = torch.tensor([0.3, 2.0]).double(), torch.linalg.qr(torch.randn(2, size, size).double()).Q
    values = tau[:, None] * (spread * (2 * torch.rand(2, size).double() - 1)).exp()
    values[:, 0] = 0
    gram = vectors * values[:, None] ** 2 @ vectors.mT
    found, expected = spectral.excess_by_iteration(gram, tau), spectral.excess_by_eigenpairs(gram, tau)
    torch.testing.assert_close(found, expected, rtol=0, atol=1e-6 if spread <= 1 else 1e-3)


def test_a_wide_stack_is_clipped_at_each_runs_tau(device):
    torch.manual_seed(0)
    weight, tau = (
        torch.randn(2, 64, 20, 5, device=device).double() / 10,
        torch.tensor([0.5, 1.0], device=device).double(),
    )
    left, values, right = torch.linalg.svd(weight.flatten(2), full_matrices=False)
    spectral.project([weight], tau)
    torch.testing.assert_close(
        weight.flatten(2), left * values.minimum(tau[:, None])[:, None] @ right, rtol=0, atol=1e-6
    )
