import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from proteinreg.regularizers import spectral
from proteinreg.regularizers.functional import project_spectral_norms


@given(seed=st.integers(0, 999), size=st.integers(2, 70), spread=st.sampled_from([1e-7, 1e-3, 0.1, 1, 4.5]))
def test_projection_by_matrix_products_equals_that_by_eigenpairs(seed, size, spread):
    """Singular values crowd around tau in training, and start up to 90 times above it."""
    torch.manual_seed(seed)
    tau, vectors = torch.tensor([0.3, 2.0]).double(), torch.linalg.qr(torch.randn(2, size, size).double()).Q
    values = tau[:, None] * (spread * (2 * torch.rand(2, size).double() - 1)).exp()
    values[:, 0] = 0
    gram = vectors * values[:, None] ** 2 @ vectors.mT
    found, expected = spectral.shrinkage_by_iteration(gram, tau), spectral.shrinkage_by_eigenpairs(gram, tau)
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


@pytest.mark.parametrize("largest", [0.5, 1.01, 5, 9.9, 20, 1000])
def test_a_large_layer_is_clipped_as_by_its_exact_decomposition(largest):
    generator = torch.Generator().manual_seed(0)
    left, _, right = torch.linalg.svd(torch.randn(200, 900, generator=generator).double(), full_matrices=False)
    values = torch.cat([torch.tensor([largest]), min(1, largest) * torch.linspace(0.99, 1.01, 179), torch.zeros(20)])
    weight = ((left * values) @ right).float()[None]
    spectral.project([weight], torch.ones(1))
    error = weight[0] - (left * values.clamp(max=1)) @ right
    assert torch.linalg.matrix_norm(error, 2) < max(1e-4, 1e-6 * largest)


@pytest.mark.parametrize("scale", [0.0, 1e-30, 1e-20])
def test_a_large_layer_with_dead_rows_is_clipped(scale):
    weight = torch.randn(1, 200, 100, 3, 3, generator=torch.Generator().manual_seed(0)) / 30
    weight[:, ::2] *= scale
    left, values, right = torch.linalg.svd(weight[0].flatten(1).double(), full_matrices=False)
    spectral.project([weight], torch.ones(1))
    torch.testing.assert_close(weight[0].flatten(1).double(), left * values.clamp(max=1) @ right, rtol=0, atol=1e-5)


def test_a_large_layer_that_diverged_raises_nothing():
    weight = torch.full((1, 200, 900), torch.inf)
    spectral.project([weight], torch.ones(1))
    assert not weight.isfinite().any()


@pytest.mark.parametrize("shape", [(300, 200), (200, 300)])
def test_a_users_large_layer_is_clipped(shape):
    torch.manual_seed(0)
    layer = torch.nn.Linear(*shape)
    project_spectral_norms(layer, tau=0.7)
    assert torch.linalg.matrix_norm(layer.weight, 2).item() == pytest.approx(0.7, abs=1e-5)
