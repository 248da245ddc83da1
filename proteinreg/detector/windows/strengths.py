"""The strength of each regularizer in `train`."""

from proteinreg.training.registry import HEAD_PREFIX, PARTS, network_parts

# These were chosen on the benchmark's tuning tasks: see docs/results.md.
_TUNED = {
    "esm2:sn_proj": {"tau": 1.0, "weight_decay": 0.01},
    "weight_decay": {"weight_decay": 0.0001},
    "sn_proj": {"tau": 1.0, "weight_decay": 0.001},
    "pgd_l2": {"pgd_l2_epsilon": 0.03, "weight_decay": 0.001},
    "grad_l2": {"grad_l2_lambda": 0.1, "weight_decay": 0.001},
    "adv_penalty": {"adv_epsilon": 0.6, "weight_decay": 0.0001},
    "grad_penalty": {"grad_lambda": 0.1, "weight_decay": 0.001},
    "pgd_l2+sn_proj": {"pgd_l2_epsilon": 0.1, "tau": 1.0, "weight_decay": 0.001},
    "grad_l2+sn_proj": {"grad_l2_lambda": 1.0, "tau": 1.0, "weight_decay": 0.001},
    "adv_penalty+sn_proj": {"adv_epsilon": 0.1, "tau": 1.0, "weight_decay": 0.001},
    "grad_penalty+sn_proj": {"grad_lambda": 0.003, "tau": 1.0, "weight_decay": 0.001},
}
# A head's inputs are about seven times as long as one-hot ones, so perturbations and penalties are larger.
_UNTUNED_ON_HEADS = {
    "tau": 1.0,
    "adv_epsilon": 3.0,
    "pgd_l2_epsilon": 3.0,
    "vat_epsilon": 3.0,
    "grad_lambda": 10.0,
    "grad_l2_lambda": 100.0,
    "weight_decay": 0.01,
}
_UNTUNED_WEIGHT_DECAY = 0.001


def default_strengths(method: str) -> dict[str, float]:
    """Return the tuned strengths if the method has been tuned, and otherwise the middle of each part's grid.

    As in the paper, weight decay goes with every other regularizer.
    """
    if method in _TUNED:
        return dict(_TUNED[method])
    parts = [PARTS[name] for name in network_parts(method)]
    strengths = {part.setting: part.grid[len(part.grid) // 2] for part in parts}
    if parts:
        strengths.setdefault("weight_decay", _UNTUNED_WEIGHT_DECAY)
    if method.startswith(HEAD_PREFIX):
        return {name: _UNTUNED_ON_HEADS.get(name, value) for name, value in strengths.items()}
    return strengths
