"""Each method in one line, beside the symbol or name that the paper's tables give it."""

from collections.abc import Mapping, Sequence
from typing import Any

from markupsafe import Markup

from proteinreg.training.registry import HEAD_PREFIX

# A symbol is HTML. It is empty for a method that the paper does not have.
DEFINITIONS = {
    "none": ("No weight decay", "The network with no regularizer."),
    "weight_decay": ("Weight decay", "The usual baseline: penalizes the sum of the squared weights."),
    "sn_proj": ("SN proj", "Upper bound: after each step, limits each layer's spectral norm (largest singular value)."),
    "sn_penalty_pi": ("SN penalty (PI)", "Upper bound: penalizes the layers' spectral norms, by power iteration."),
    "sn_penalty_svd": ("SN penalty (SVD)", "Upper bound: penalizes the layers' spectral norms, computed exactly."),
    "adv_penalty": (
        "‖<i>f</i>‖<sub>δ</sub>²",
        "Lower bound: penalizes the largest rise in the output that a small change to any input can cause.",
    ),
    "grad_penalty": ("‖∇<i>f</i>‖²", "Lower bound: penalizes the output's steepest gradient in the input."),
    "deform_penalty": (
        "‖<i>f</i>‖<sub>τ</sub>²",
        "Lower bound: penalizes the largest change in the output that a small deformation of an image causes.",
    ),
    "tangent_penalty": (
        "‖<i>D</i><sub>τ</sub><i>f</i>‖²",
        "Lower bound: penalizes the output's derivatives along small deformations.",
    ),
    "pgd_l2": ("PGD-ℓ<sub>2</sub>", "Trains on the worst version of each example within a small ℓ2 distance."),
    "pgd_linf": ("PGD-ℓ<sub>∞</sub>", "Trains on the worst version of each example within a small ℓ∞ distance."),
    "grad_l2": ("grad-ℓ<sub>2</sub>", "Penalizes the squared ℓ2 norm of the loss's gradient in the input."),
    "grad_l1": ("grad-ℓ<sub>1</sub>", "Penalizes the ℓ1 norm of the loss's gradient in the input."),
    "vat": ("VAT", "Virtual adversarial training: keeps the predicted probabilities steady near each example."),
    "svm_linear": ("", "A linear support vector machine (SVM) on the counts of short words."),
    "svm_poly": ("", "A support vector machine with a polynomial kernel on the counts of short words."),
    "svm_rbf": ("", "A support vector machine with a Gaussian kernel on the counts of short words."),
    "svm_spectrum": ("", "A support vector machine on the words of one length that two sequences share."),
    "svm_mismatch": ("", "A support vector machine on shared words, which may differ in one letter."),
    "svm_sw": ("", "A support vector machine on Smith-Waterman alignment scores against the training set."),
    "phmmer": ("", "HMMER's search with each training positive."),
    "hmmsearch": ("", "HMMER's search with profiles of the training positives."),
    "jackhmmer": ("", "HMMER's iterated search from the training positives."),
    "psiblast": ("", "BLAST's iterated search from the training positives."),
    "esm2_probe": ("", "Logistic regression on the mean features of ESM-2, a protein language model."),
    "esm2_codes": ("", "Aligns binary codes of ESM-2's features with those of the positives, and trains nothing."),
    HEAD_PREFIX: ("", "A small network on ESM-2's features, with their alignment, under the regularizers named next."),
}


def glossary(methods: Sequence[str], own_methods: Mapping[str, Any]) -> list[tuple[str, Markup, str]]:
    """Return the name, symbol and definition of each part that the methods are made of."""
    known = DEFINITIONS | dict.fromkeys(
        own_methods, ("", "Your own method. The config at the foot of this page names its files.")
    )
    parts = []
    for method in methods:
        parts += [HEAD_PREFIX] if method.startswith(HEAD_PREFIX) else []
        # A swept method's name ends in its strength, as in pgd_l2@0.5.
        parts += method.removeprefix(HEAD_PREFIX).partition("@")[0].split("+")
    return [(part, Markup(known[part][0]), known[part][1]) for part in dict.fromkeys(parts) if part in known]
