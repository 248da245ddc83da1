"""Reading MNIST, CIFAR-10 and scikit-learn's digits, and keeping them as arrays."""

import gzip
import math
import tarfile
import zipfile
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from proteinreg.errors import InputError
from proteinreg.images.settings import CIFAR_BATCHES, Dataset
from proteinreg.io.files import replacing

CLASSES = 10
_CIFAR_SHAPE = (3, 32, 32)
_TEST_DIGITS = 500


class LabelledImages(NamedTuple):
    pixels: np.ndarray  # bytes, of shape (images, channels, height, width)
    labels: np.ndarray

    def take(self, indices: Sequence[int] | np.ndarray) -> Self:
        return type(self)(self.pixels[indices], self.labels[indices])

    def save(self, path: Path) -> None:
        with replacing(path) as scratch, scratch.open("wb") as stream:
            np.savez(stream, pixels=self.pixels, labels=self.labels)

    @classmethod
    def load(cls, path: Path) -> Self:
        with _reading(path, "Delete it and run again."), path.open("rb") as stream, np.load(stream) as arrays:
            return cls(arrays["pixels"], arrays["labels"])


def read_dataset(dataset: Dataset, files: Sequence[Path]) -> tuple[LabelledImages, LabelledImages]:
    """The training images and the test images. `files` are in the order of `image_sources`."""
    if dataset == "mnist":
        return _mnist(*files[:2]), _mnist(*files[2:])
    return _cifar(files) if dataset == "cifar10" else _digits()


def _mnist(images: Path, labels: Path) -> LabelledImages:
    return _checked(_idx(images, 3)[:, None], _idx(labels, 1), labels)


def _idx(path: Path, axes: int) -> np.ndarray:
    with _reading(path):
        content = path.read_bytes()
        content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
        if not content.startswith(bytes([0, 0, 8, axes])):
            raise InputError(f"{path}: this is not an IDX file of MNIST's {'images' if axes > 1 else 'labels'}.")
        return np.frombuffer(content, np.uint8, offset=4 + 4 * axes).reshape(np.frombuffer(content, ">u4", axes, 4))


def _cifar(files: Sequence[Path]) -> tuple[LabelledImages, LabelledImages]:
    contents = _unpacked(files[0]) if len(files) == 1 else [(path, path.read_bytes()) for path in files]
    batches = []
    for path, content in contents:
        with _reading(path):
            rows = np.frombuffer(content, np.uint8).reshape(-1, 1 + math.prod(_CIFAR_SHAPE))
            batches.append(_checked(rows[:, 1:].reshape(-1, *_CIFAR_SHAPE), rows[:, 0], path))
    return LabelledImages(*map(np.concatenate, zip(*batches[:-1], strict=True))), batches[-1]


def _unpacked(path: Path) -> list[tuple[Path, bytes]]:
    with _reading(path), tarfile.open(path) as archive:
        files = ((Path(member.name).name, archive.extractfile(member)) for member in archive if member.isfile())
        found = {name: stream.read() for name, stream in files if stream and name in CIFAR_BATCHES}
    if missing := [name for name in CIFAR_BATCHES if name not in found]:
        raise InputError(f"{path} lacks {missing[0]}. Use the binary version of CIFAR-10, not Python's or Matlab's.")
    return [(path, found[name]) for name in CIFAR_BATCHES]


def _digits() -> tuple[LabelledImages, LabelledImages]:
    """Enlarged to 16 by 16, so that the MNIST network can pool four times."""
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
    except (ValueError, EOFError, zlib.error, gzip.BadGzipFile, tarfile.TarError, zipfile.BadZipFile):
        raise InputError(f"{path} is damaged, cut short or of another kind. {advice}") from None
