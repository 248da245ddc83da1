"""The methods by name, with their default grids."""

from typing import Any, Literal, NamedTuple

from proteinreg.benchmark.config import settings
from proteinreg.io.schema import Section
from proteinreg.training.registry import HEAD_PREFIX, PARTS, network_parts

Grid = dict[str, list[Any]]
Family = Literal["cnn", "head", "probe", "codes", "svm", "search", "image", "gan", "own_network", "own_scorer"]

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
    """A method that is no network: its kind, the class of its settings, and its default grid."""

    family: Family
    settings: type[Section]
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
    "esm2_codes": Rival("codes", settings.CodeSettings, {}),
}


def family_of(method: str) -> Family:
    """The kind of a built-in method on proteins."""
    if method in RIVALS:
        return RIVALS[method].family
    return "head" if method.startswith(HEAD_PREFIX) else "cnn"


def parts_of(method: str) -> list[str]:
    """A network's parts. Raises ValueError, with a message for the user, if the name is no method."""
    return [] if method in RIVALS else network_parts(method, RIVALS)


def strength_grid(method: str) -> Grid:
    """The strength of each of a method's parts, with its default values."""
    return {PARTS[part].setting: list(PARTS[part].grid) for part in parts_of(method)}


def single_parts(method: str) -> list[str]:
    """The methods that a combination is made of."""
    prefix = HEAD_PREFIX if method.startswith(HEAD_PREFIX) else ""
    names = method.removeprefix(prefix).split("+")
    return [prefix + name for name in names] if len(names) > 1 else []
