"""A regularizer: the output should change little when the input is noisy."""

import torch


def noise_penalty(model, x, y, mask, strength):
    """`x` is one-hot, of shape (examples, 20, length). `mask` is false on its padding, and `y` holds 1 or 0."""
    noise = 0.1 * torch.randn_like(x) * mask
    return strength * (model(x + noise) - model(x)).square().mean()
