import gzip
import hashlib
import io
import tarfile

import numpy as np
import pytest

from proteinreg.benchmark.config.image_sources import image_sources
from proteinreg.benchmark.config.images import Images
from proteinreg.benchmark.stages import image_data
from proteinreg.benchmark.tasks import read_tasks
from proteinreg.errors import InputError
from proteinreg.images.datasets import read_dataset
from proteinreg.images.settings import CIFAR_BATCHES
from proteinreg.io.download import require_checksum

PIXELS = np.random.default_rng(0).integers(256, size=(12, 3, 32, 32), dtype=np.uint8)
LABELS = np.arange(12, dtype=np.uint8) % 10


def idx(array):
    return bytes([0, 0, 8, array.ndim]) + np.array(array.shape, ">u4").tobytes() + array.tobytes()


def write_mnist(folder, labels=LABELS):
    for part in ("train", "t10k"):
        (folder / f"{part}-images-idx3-ubyte.gz").write_bytes(gzip.compress(idx(PIXELS[:, 0, :28, :28])))
        (folder / f"{part}-labels.idx1-ubyte").write_bytes(idx(labels))


def write_cifar(path, names=CIFAR_BATCHES):
    rows = np.column_stack([LABELS, PIXELS.reshape(12, -1)]).reshape(6, -1)
    with tarfile.open(path, "w:gz") as archive:
        for name, batch in reversed(list(zip(names, rows, strict=True))):
            member = tarfile.TarInfo(f"cifar-10-batches-bin/{name}")
            member.size = batch.size
            archive.addfile(member, io.BytesIO(batch.tobytes()))


def read(dataset, path):
    return read_dataset(dataset, [type(path)(source.path) for source in image_sources(dataset, str(path))])


def test_mnist_is_read_compressed_or_not(tmp_path):
    write_mnist(tmp_path)
    train, test = read("mnist", tmp_path)
    assert np.array_equal(train.pixels, PIXELS[:, :1, :28, :28])
    assert np.array_equal(test.labels, LABELS)


def test_cifar_is_read_from_its_archive_or_its_folder(tmp_path):
    write_cifar(tmp_path / "c.tar.gz")
    with tarfile.open(tmp_path / "c.tar.gz") as archive:
        archive.extractall(tmp_path, filter="data") if hasattr(tarfile, "data_filter") else archive.extractall(tmp_path)
    for path in (tmp_path / "c.tar.gz", tmp_path):
        train, test = read("cifar10", path)
        assert np.array_equal(train.pixels, PIXELS[:10])
        assert np.array_equal(test.labels, LABELS[10:])


@pytest.mark.parametrize(
    ("name", "damage", "words"),
    [
        ("train-images-idx3-ubyte.gz", lambda content: content[:-50], "cut short"),
        ("train-images-idx3-ubyte.gz", lambda content: b"<html>", "not an IDX file"),
        ("t10k-labels.idx1-ubyte", lambda content: content[:-1], "cut short"),
        ("t10k-labels.idx1-ubyte", lambda content: idx(LABELS[:5]), "5 labels for 12 images"),
        ("t10k-labels.idx1-ubyte", lambda content: idx(LABELS + 20), "a label is 29"),
    ],
)
def test_a_bad_file_is_named(tmp_path, name, damage, words):
    write_mnist(tmp_path)
    (tmp_path / name).write_bytes(damage((tmp_path / name).read_bytes()))
    with pytest.raises(InputError, match=f"{name}.*{words}"):
        read("mnist", tmp_path)


def test_another_version_of_cifar_and_a_missing_file_are_explained(tmp_path):
    write_cifar(tmp_path / "python.tar.gz", [name.removesuffix(".bin") for name in CIFAR_BATCHES])
    with pytest.raises(InputError, match="binary version"):
        read("cifar10", tmp_path / "python.tar.gz")
    with pytest.raises(InputError, match="holds train-images-idx3-ubyte"):
        read("mnist", tmp_path)


def test_downloads_have_checksums_even_from_a_mirror(tmp_path):
    sources = image_sources("mnist", "http://127.0.0.1/mirror/") + image_sources("cifar10", None)
    assert [len(source.checksum) for source in sources] == [64] * 4 + [32]
    (tmp_path / "file").write_bytes(b"x")
    assert require_checksum(tmp_path / "file", hashlib.md5(b"x").hexdigest()) == hashlib.sha256(b"x").hexdigest()
    with pytest.raises(InputError, match="its md5 is"):
        require_checksum(tmp_path / "file", sources[-1].checksum)


def test_subsets_are_fresh_and_tuning_names_no_test_image(tmp_path):
    decoded, outputs = [tmp_path / "train.npz", tmp_path / "test.npz"], [tmp_path / "tune", tmp_path / "test"]
    image_data.decode("digits", [], decoded)
    image_data.split(decoded, Images(dataset="digits", validation_size=200, subsets=3), "classify", 0, outputs)
    tasks = read_tasks(*outputs)
    assert [task.role for task in tasks] == ["tune", "test", "test", "test"]
    assert len({frozenset(task.train.indices) for task in tasks}) == 4
    assert all(len({*task.train.indices, *task.validation.indices}) == 500 for task in tasks)
    assert "test.npz" not in outputs[0].read_text()
    with pytest.raises(InputError, match="do not fit in the 1,297 training images"):
        image_data.split(decoded, Images(dataset="digits"), "classify", 0, outputs)
