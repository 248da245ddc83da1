import pytest
from support import EXAMPLE

from proteinreg.search import index


@pytest.fixture(scope="package")
def example_index(tmp_path_factory):
    """Four members of each of some forty families."""
    folder = tmp_path_factory.mktemp("indexes") / "example.index"
    index(EXAMPLE / "proteins.fa", folder)
    return folder
