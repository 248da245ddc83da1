"""The methods by name, with their default grids. Nothing here imports torch: every job parses the config."""

from difflib import get_close_matches
from typing import Any, Literal, NamedTuple


class Part(NamedTuple):
    kind: Literal["inputs", "penalty", "projection", "optimizer"]
    setting: str
    grid: tuple[float, ...]


# Each name but the first is a function in `training.parts`.
PARTS = {
    "weight_decay": Part("optimizer", "weight_decay", (1e-4, 1e-3, 3e-3, 1e-2, 3e-2)),
    "sn_proj": Part("projection", "tau", (0.3, 0.5, 0.7, 1.0, 1.5, 2.5)),
    "sn_penalty_pi": Part("penalty", "sn_pi_lambda", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "sn_penalty_svd": Part("penalty", "sn_svd_lambda", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "pgd_l2": Part("inputs", "pgd_l2_epsilon", (0.03, 0.1, 0.3, 1.0, 3.0)),
    "pgd_linf": Part("inputs", "pgd_linf_epsilon", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "grad_l2": Part("penalty", "grad_l2_lambda", (0.03, 0.3, 3.0, 30.0, 300.0)),
    "grad_l1": Part("penalty", "grad_l1_lambda", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "vat": Part("penalty", "vat_epsilon", (0.03, 0.1, 0.3, 1.0, 3.0)),
    "adv_penalty": Part("penalty", "adv_epsilon", (0.03, 0.1, 0.3, 1.0, 3.0)),
    "grad_penalty": Part("penalty", "grad_lambda", (3e-3, 0.03, 0.3, 3.0, 30.0)),
}
