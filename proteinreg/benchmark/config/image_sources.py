"""Where the files of each image dataset come from."""

from pathlib import Path

from proteinreg.benchmark.config.sources import Source, downloaded, source
from proteinreg.errors import InputError
from proteinreg.images.settings import CIFAR_BATCHES, Dataset

_KEY = "images.source"
_MNIST_FOLDER = "https://ossci-datasets.s3.amazonaws.com/mnist"
# Each file's megabytes and checksum are those of its gzipped form.
_MNIST = {
    "train-images-idx3-ubyte": (9.9, "440fcabf73cc546fa21475e81ea370265605f56be210a4024d2ca8f203523609"),
    "train-labels-idx1-ubyte": (0.03, "3552534a0a558bbed6aed32b30c495cca23d567ec52cac8be1a0730e8010255c"),
    "t10k-images-idx3-ubyte": (1.6, "8d422c7b0a1c1c79245a5bcf07fe86e33eeafee792b84584aec276f5a2dbc4e6"),
    "t10k-labels-idx1-ubyte": (0.01, "f7ae60f92e00ec6debd23a6088c31dbd2371eca3ffa0defaefb259924204aec6"),
}
_CIFAR_ARCHIVE = "https://www.cs.toronto.edu/~kriz/cifar-10-binary.tar.gz"
_CIFAR_MEGABYTES, _CIFAR_MD5 = 170, "c32a1d4ab5d03f1284b67883e8d87530"


def image_sources(dataset: Dataset, given: str | None) -> list[Source]:
    """List a dataset's files. A download must match the published checksum, but local files need not."""
    if dataset == "digits":
        return []
    address = given or (_MNIST_FOLDER if dataset == "mnist" else _CIFAR_ARCHIVE)
    found = source(address, _KEY, _CIFAR_MD5)
    if dataset == "mnist" and found.url:
        return [downloaded(f"{address.rstrip('/')}/{name}.gz", *about) for name, about in _MNIST.items()]
    if dataset == "cifar10" and not Path(found.path).is_dir():
        return [found._replace(megabytes=_CIFAR_MEGABYTES) if found.url else Source(found.path)]
    return [_inside(Path(found.path), name) for name in (_MNIST if dataset == "mnist" else CIFAR_BATCHES)]


def _inside(folder: Path, name: str) -> Source:
    spellings = name, f"{name}.gz", name.replace("-idx", ".idx")
    for path in (folder / sub / spelling for sub in ("", "cifar-10-batches-bin", "raw") for spelling in spellings):
        if path.is_file():
            return Source(str(path))
    raise InputError(f"{_KEY}: {folder} is not a folder that holds {name}.")
