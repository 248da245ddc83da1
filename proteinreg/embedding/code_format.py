"""All that decides a protein's codes. Nothing here imports torch, which a search of indexes does not need."""

from functools import cache

import numpy as np
import safetensors.numpy

from proteinreg.bundled import DATA
from proteinreg.embedding.whitening import STRIDE
from proteinreg.io.files import digest, sha256_of

CODE_BYTES = 64
# The hash of ESM-2 35M's weights, and the blocks whose outputs are read.
REVISION = "e35647818e0e0643"
LAYERS = (5, 9)
PROJECTION = DATA / "search" / "projection.safetensors"
# Raise this with any change to how codes are computed, such as the cutting of long proteins into pieces, or to the
# panel that an index's stickiness is measured on.
_CODE_VERSION = 1


@cache
def projection() -> tuple[np.ndarray, np.ndarray]:
    """Load the centre of pooled rows, and the 512 directions whose signs are a row's code."""
    arrays = safetensors.numpy.load_file(PROJECTION)
    return arrays["centre"], arrays["directions"].astype(np.float32)


@cache
def code_identity() -> str:
    """Hash all that decides the codes. Two can be compared only if this was the same when they were made."""
    return digest(REVISION, LAYERS, STRIDE, sha256_of(PROJECTION), _CODE_VERSION)[:12]
