"""Finding an ESM-2 model's files."""

from functools import cache
from pathlib import Path

from proteinreg.errors import InputError, ProteinregError
from proteinreg.io.files import sha256_of

_FILES = WEIGHTS, CONFIG, VOCABULARY = "model.safetensors", "config.json", "vocab.txt"
DEFAULT_MODEL = "facebook/esm2_t12_35M_UR50D"
# A name's newest revision could change under us, and with it every score.
_PINNED_COMMITS = {DEFAULT_MODEL: "6fbf070e65b0b7291e7bbcd451118c216cff79d8"}


@cache
def model_folder(model: str) -> Path:
    """Find the folder of a model, given as a folder or by its Hugging Face name. It is downloaded if need be.

    Raises:
        InputError: The folder lacks one of the model's files.
        ProteinregError: The download failed.
    """
    if Path(model).is_dir():
        if lacking := _lacking(Path(model)):
            raise InputError(f"{model} has no {lacking}, so it is not a whole ESM-2 model folder.")
        return Path(model)
    from huggingface_hub import snapshot_download

    # A copy on disk comes first: compute nodes often have no network, and a run must not change revision midway.
    for local_only in (True, False):
        try:
            folder = Path(
                snapshot_download(
                    model,
                    revision=_PINNED_COMMITS.get(model),
                    allow_patterns=["*.json", "*.txt", WEIGHTS],
                    local_files_only=local_only,
                )
            )
        except Exception as error:  # The hub's failures share no base class.
            cause = type(error).__name__
        else:
            # Other programs fetch only some of the files into the same cache.
            if not (lacking := _lacking(folder)):
                return folder
            cause = f"it has no {lacking}"
    raise ProteinregError(
        f"Could not get the ESM-2 model {model!r} ({cause}). Check the name and the network, or download it from "
        f"https://huggingface.co/{model} and give its folder instead. `train --features onehot` needs no download."
    )


@cache
def model_revision(model: str) -> str:
    """Hash the weights, so that a name and a folder with the same model share their caches."""
    return sha256_of(model_folder(model) / WEIGHTS)[:16]


def _lacking(folder: Path) -> str:
    return " or ".join(name for name in _FILES if not (folder / name).exists())
