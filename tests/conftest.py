import os
import sys
from pathlib import Path

import pytest
import torch
from hypothesis import HealthCheck, settings
from loopback import serving
from support import EXAMPLE
from threadpoolctl import threadpool_limits

from proteinreg.search import index

SLOW_FILES = {"test_benchmarks", "test_docs", "test_install", "test_lower_bounds"}

settings.register_profile(
    "quick", derandomize=True, deadline=None, max_examples=25, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")
torch.set_num_threads(1)
threadpool_limits(1)
# As in an activated environment, since Snakemake's jobs run `python`.
os.environ["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])


def pytest_addoption(parser):
    parser.addoption("--only-device", choices=["cpu", "cuda"], help="run only the tests that take this device")
    parser.addoption("--first-of-each-file", action="store_true", help="run one test of each file")


def pytest_collection_modifyitems(config, items):
    # The slowest files start first, so that no worker is left to finish one alone.
    items.sort(key=lambda item: item.path.parent.name != "workflow" and item.path.stem not in SLOW_FILES)
    if name := config.getoption("--only-device"):
        items[:] = [item for item in items if hasattr(item, "callspec") and item.callspec.params.get("device") == name]
    if config.getoption("--first-of-each-file"):
        first = {}
        for item in items:
            first.setdefault(item.path, item)
        items[:] = first.values()


@pytest.fixture(params=["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"])
def device(request):
    """Each device that this machine has, at full precision whatever an earlier test has allowed."""
    torch.backends.cuda.matmul.allow_tf32 = torch.backends.cudnn.allow_tf32 = False
    return torch.device(request.param)


@pytest.fixture(autouse=True)
def ordinary_floats():
    """A job flushes denormal numbers to zero, and Hypothesis refuses to draw floats after that."""
    yield
    torch.set_flush_denormal(False)


@pytest.fixture
def server():
    with serving() as running:
        yield running


@pytest.fixture(scope="session", autouse=True)
def user_cache(tmp_path_factory):
    """Tests neither read nor fill the user's cache of embeddings."""
    os.environ.setdefault("HF_HOME", str(Path.home() / ".cache/huggingface"))
    os.environ["XDG_CACHE_HOME"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(scope="session")
def example_index(tmp_path_factory):
    """Four members of each of 38 families, by the real ESM-2."""
    folder = tmp_path_factory.mktemp("indexes") / "example.index"
    index(EXAMPLE / "proteins.fa", folder)
    return folder


@pytest.fixture(scope="session")
def tiny_esm2(tmp_path_factory):
    """A narrow ESM-2 with random weights: its features describe a residue and little else."""
    from transformers import EsmConfig, EsmModel

    folder = tmp_path_factory.mktemp("tiny esm2")
    tokens = ["<cls>", "<pad>", "<eos>", "<unk>", *"LAGVSERTIDPKQNFYMHWCXBUZO.-", "<null_1>", "<mask>"]
    sizes = {"hidden_size": 24, "intermediate_size": 24, "num_attention_heads": 1, "num_hidden_layers": 6}
    config = EsmConfig(vocab_size=len(tokens), pad_token_id=1, position_embedding_type="rotary", **sizes)
    torch.manual_seed(0)
    EsmModel(config).save_pretrained(folder)
    (folder / "vocab.txt").write_text("\n".join(tokens))
    return str(folder)
