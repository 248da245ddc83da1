"""The methods by name, with their default grids."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Any, Literal, NamedTuple

from proteinreg.config import settings

Grid = dict[str, list[Any]]
Family = Literal["cnn", "head", "probe", "svm", "search", "image", "gan"]
NETWORKS = ("cnn", "head")
ON_IMAGES = ("image", "gan")

HEAD_PREFIX = "esm2:"


class Part(NamedTuple):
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

TABLE_3 = [
    "none",
    "weight_decay",
    "sn_proj",
    "pgd_l2",
    "grad_l2",
    "adv_penalty",
    "grad_penalty",
    "pgd_l2+sn_proj",
    "grad_l2+sn_proj",
    "adv_penalty+sn_proj",
    "grad_penalty+sn_proj",
]


class Rival(NamedTuple):
    family: Family
    settings: type[settings.Section]
    grid: Grid


_C = [0.01, 0.1, 1.0, 10.0, 100.0]
_GAMMA = [0.01, 0.03, 0.1, 0.3, 1.0, 3.0]
_HMMER: Grid = {"filters": ["default", "loose", "off"], "rank_by": ["evalue", "bits"]}
# Without its filters, phmmer takes seven times as long and ranks no better.
_PHMMER: Grid = _HMMER | {"filters": ["default", "loose"], "matrix": ["BLOSUM45", "BLOSUM62"]}
_ITERATION: Grid = {"rounds": [1, 2, 3, 5], "inclusion": [1e-3, 1e-2, 0.1]}
RIVALS = {
    "svm_linear": Rival("svm", settings.KmerSettings, {"k": [1, 2, 3, 4], "C": _C}),
    "svm_poly": Rival("svm", settings.PolynomialSettings, {"k": [1, 2, 3, 4], "degree": [2, 3, 5], "C": _C}),
    "svm_rbf": Rival("svm", settings.RbfSettings, {"k": [1, 2, 3, 4], "gamma": _GAMMA, "C": _C}),
    "svm_spectrum": Rival("svm", settings.KmerSettings, {"k": [1, 2, 3, 4, 5], "C": _C}),
    "svm_mismatch": Rival("svm", settings.KmerSettings, {"k": [3, 4, 5, 6], "C": _C}),
    "svm_sw": Rival("svm", settings.AlignmentKernelSettings, {"gamma": _GAMMA, "C": _C}),
    "phmmer": Rival("search", settings.PhmmerSettings, _PHMMER),
    "hmmsearch": Rival("search", settings.ProfileSettings, _HMMER | {"cluster_evalue": [1e-20, 1e-10, 1e-6, 1e-3]}),
    "jackhmmer": Rival("search", settings.IterationSettings, _ITERATION),
    "psiblast": Rival("search", settings.IterationSettings, _ITERATION),
    "esm2_probe": Rival("probe", settings.ProbeSettings, {"layer": [4, 5, 6, 7, 8, 9, 10], "C": [1e-3, *_C[:-1]]}),
}


def family_of(method: str) -> Family:
    if method in RIVALS:
        return RIVALS[method].family
    return "head" if method.startswith(HEAD_PREFIX) else "cnn"


def parts_of(method: str) -> list[str]:
    """A network's parts. Raises ValueError, with a message for the user, if the name is no method."""
    if method in RIVALS or (joined := method.removeprefix(HEAD_PREFIX)) == "none":
        return []
    parts = joined.split("+")
    for part in parts:
        if part == "none" or part in RIVALS:
            raise ValueError(f"{method!r}: {part} cannot be combined with anything")
        if part not in PARTS:
            raise ValueError(f"unknown method {part!r}. {suggestion(part, ['none', *PARTS, *RIVALS])}")
        if parts.count(part) > 1:
            raise ValueError(f"{method!r} names {part} twice")
    if sum(PARTS[part].kind == "inputs" for part in parts) > 1:
        raise ValueError(f"{method!r}: only one part may replace the inputs")
    return parts


def strength_grid(method: str) -> Grid:
    """The strength of each of a method's parts, with its default values."""
    return {PARTS[part].setting: list(PARTS[part].grid) for part in parts_of(method)}


def single_parts(method: str) -> list[str]:
    """The methods that a combination is made of."""
    parts, prefix = parts_of(method), HEAD_PREFIX if method.startswith(HEAD_PREFIX) else ""
    return [prefix + part for part in parts] if len(parts) > 1 else []


def suggestion(word: str, choices: Iterable[str]) -> str:
    known = list(choices)
    close = get_close_matches(word, known, n=1)
    return f"Did you mean {close[0]!r}?" if close else f"Choose from: {', '.join(known)}."
