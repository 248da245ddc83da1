"""Reading MNIST, CIFAR-10 and scikit-learn's digits, and keeping them as arrays."""

import io
import math
import tarfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple, Self

import numpy as np
from xopen import xopen

from proteinreg.errors import InputError
from proteinreg.images.settings import CIFAR_BATCHES, Dataset
from proteinreg.io.files import replacing

CLASSES = 10
_CIFAR_SHAPE = (3, 32, 32)
_TEST_DIGITS = 500
# MNIST's largest file has 47 MB, and a batch of CIFAR-10 has 31.
MOST_UNPACKED_BYTES = 500_000_000


class LabelledImages(NamedTuple):
    """Images as bytes of shape (images, channels, height, width), with their labels from 0 to 9."""

    pixels: np.ndarray
    labels: np.ndarray

    def take(self, indices: Sequence[int] | np.ndarray) -> Self:
        return type(self)(self.pixels[indices], self.labels[indices])

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("wb") as stream:
            np.savez(stream, pixels=self.pixels, labels=self.labels)

    @classmethod
    def load(cls, path: Path) -> Self:
        """Read what `save` wrote. Raises InputError if the file is damaged."""
        with _reading(path, "Delete it and run again."), path.open("rb") as stream, np.load(stream) as arrays:
            return cls(arrays["pixels"], arrays["labels"])


def read_dataset(dataset: Dataset, files: Sequence[Path]) -> tuple[LabelledImages, LabelledImages]:
    """Read the training images and the test images. `files` are in the order that `image_sources` gives."""
    if dataset == "mnist":
        return _read_mnist(*files[:2]), _read_mnist(*files[2:])
    if dataset == "cifar10":
        return _read_cifar(files)
    return _load_digits()


def _read_mnist(images: Path, labels: Path) -> LabelledImages:
    return _checked(_read_idx(images, 3)[:, None], _read_idx(labels, 1), labels)


def _read_idx(path: Path, axes: int) -> np.ndarray:
    with _reading(path):
        with xopen(io.BytesIO(path.read_bytes()), "rb", threads=0) as stream:  # A stream's name cannot mislead xopen.
            content = _read_within_limit(stream, path)
        if not content.startswith(bytes([0, 0, 8, axes])):
            raise InputError(f"{path}: this is not an IDX file of MNIST's {'images' if axes > 1 else 'labels'}.")
        shape = np.frombuffer(content, ">u4", count=axes, offset=4)
        return np.frombuffer(content, np.uint8, offset=4 + 4 * axes).reshape(shape)


def _read_cifar(files: Sequence[Path]) -> tuple[LabelledImages, LabelledImages]:
    contents = _unpacked(files[0]) if len(files) == 1 else [(path, path.read_bytes()) for path in files]
    batches = []
    for path, content in contents:
        with _reading(path):
            rows = np.frombuffer(content, np.uint8).reshape(-1, 1 + math.prod(_CIFAR_SHAPE))
            batches.append(_checked(rows[:, 1:].reshape(-1, *_CIFAR_SHAPE), rows[:, 0], path))
    *train, test = batches
    pixels = np.concatenate([batch.pixels for batch in train])
    return LabelledImages(pixels, np.concatenate([batch.labels for batch in train])), test


def _unpacked(path: Path) -> list[tuple[Path, bytes]]:
    with _reading(path), tarfile.open(path) as archive:
        files = ((Path(member.name).name, archive.extractfile(member)) for member in archive if member.isfile())
        found = {name: _read_within_limit(stream, path) for name, stream in files if stream and name in CIFAR_BATCHES}
    if missing := [name for name in CIFAR_BATCHES if name not in found]:
        raise InputError(f"{path} lacks {missing[0]}. Use the binary version of CIFAR-10, not Python's or Matlab's.")
    return [(path, found[name]) for name in CIFAR_BATCHES]


def _read_within_limit(stream: IO[bytes], path: Path) -> bytes:
    content = stream.read(MOST_UNPACKED_BYTES + 1)
    if len(content) > MOST_UNPACKED_BYTES:
        raise InputError(f"{path} unpacks to more than the limit of {MOST_UNPACKED_BYTES:,} bytes.")
    return content


def _load_digits() -> tuple[LabelledImages, LabelledImages]:
    """Load scikit-learn's digits, enlarged to 16 by 16 so that the MNIST network can pool four times."""
    from scipy.ndimage import zoom
    from sklearn.datasets import load_digits

    digits = load_digits()
    pixels = zoom(digits.images, (1, 2, 2), order=1) * 255 / digits.images.max()
    whole = LabelledImages(pixels[:, None].round().astype(np.uint8), digits.target)
    train, test = np.split(np.arange(len(whole.labels)), [-_TEST_DIGITS])
    return whole.take(train), whole.take(test)


def _checked(pixels: np.ndarray, labels: np.ndarray, path: Path) -> LabelledImages:
    if len(pixels) != len(labels) or not len(labels):
        raise InputError(f"{path}: there are {len(labels):,} labels for {len(pixels):,} images.")
    if labels.max() >= CLASSES:
        raise InputError(f"{path}: a label is {labels.max()}, but there should be only {CLASSES} classes.")
    return LabelledImages(pixels, labels.astype(np.int64))


@contextmanager
def _reading(path: Path, advice: str = "Download or copy it again.") -> Iterator[None]:
    try:
        yield
    except (InputError, MemoryError, FileNotFoundError, PermissionError):
        raise
    except Exception:  # Each library that may unpack the file has classes of its own.
        raise InputError(f"{path} is damaged, cut short or of another kind. {advice}") from None
