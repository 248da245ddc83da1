"""The parts that a network's method is made of, by name. Nothing here imports torch.

A part is one regularizer. Its strength is the one number that tunes it: the paper's lambda, epsilon or tau.
"""

from collections.abc import Collection
from typing import Literal, NamedTuple

from proteinreg.errors import suggestion

# This marks a method that trains a head on ESM-2, as in esm2:sn_proj.
HEAD_PREFIX = "esm2:"


class Part(NamedTuple):
    """One regularizer.

    Attributes:
        kind: Where in a training step it acts.
        setting: The name of its strength in a config.
        grid: The strengths that tuning tries by default.
        images_only: Whether it needs deformations.
    """

    kind: Literal["inputs", "penalty", "projection", "optimizer"]
    setting: str
    grid: tuple[float, ...]
    images_only: bool = False


# Each name but the first is a function in `training.parts`.
PARTS = {
    "weight_decay": Part("optimizer", "weight_decay", (1e-4, 1e-3, 3e-3, 1e-2, 3e-2)),
    "sn_proj": Part("projection", "tau", (0.3, 0.5, 0.7, 1.0, 1.5, 2.5)),
    "sn_penalty_pi": Part("penalty", "sn_pi_lambda", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "sn_penalty_svd": Part("penalty", "sn_svd_lambda", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "pgd_l2": Part("inputs", "pgd_l2_epsilon", (0.03, 0.1, 0.3, 0.6, 1.0, 2.0)),
    "pgd_linf": Part("inputs", "pgd_linf_epsilon", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "grad_l2": Part("penalty", "grad_l2_lambda", (0.1, 1.0, 3.0, 10.0, 30.0, 100.0)),
    "grad_l1": Part("penalty", "grad_l1_lambda", (1e-3, 3e-3, 1e-2, 3e-2, 0.1)),
    "vat": Part("penalty", "vat_epsilon", (0.03, 0.1, 0.3, 1.0, 3.0)),
    "adv_penalty": Part("penalty", "adv_epsilon", (0.03, 0.1, 0.3, 0.6, 1.0, 2.0)),
    "grad_penalty": Part("penalty", "grad_lambda", (3e-3, 0.03, 0.1, 0.3, 1.0, 3.0)),
    "deform_penalty": Part("penalty", "deform_lambda", (3e-3, 0.01, 0.03, 0.1, 0.3), images_only=True),
    "tangent_penalty": Part("penalty", "tangent_lambda", (3e-4, 1e-3, 3e-3, 0.01, 0.03), images_only=True),
}
STRENGTHS = frozenset(part.setting for part in PARTS.values())


def network_parts(method: str, rivals: Collection[str] = ()) -> list[str]:
    """Split a name such as adv_penalty+sn_proj into its parts, or raise ValueError with a message for the user.

    `rivals` are the other methods that the user may have meant.
    """
    if (joined := method.removeprefix(HEAD_PREFIX)) == "none":
        return []
    parts = joined.split("+")
    for part in parts:
        if part == "none" or part in rivals:
            raise ValueError(f"{method!r}: {part} cannot be combined with anything")
        if part not in PARTS:
            raise ValueError(f"unknown method {part!r}. {suggestion(part, ['none', *PARTS, *rivals])}")
        if parts.count(part) > 1:
            raise ValueError(f"{method!r} names {part} twice")
    if sum(PARTS[part].kind == "inputs" for part in parts) > 1:
        raise ValueError(f"{method!r}: only one part may replace the inputs")
    return parts
