import subprocess
from pathlib import Path

import pytest

from proteinreg.benchmark.config.sources import Address, Source, source
from proteinreg.benchmark.stages.fetching import fetch, second_address_used
from proteinreg.errors import ProteinregError

CONTENT = b">d1aaaa_ a.1.1.1\nMKVLEEFHW\n"


@pytest.fixture
def two_addresses(server, tmp_path):
    blob_id = subprocess.check_output(["git", "hash-object", "--stdin"], input=CONTENT).decode().strip()
    return Source(str(tmp_path / "f"), f"{server.url}/first", second_address=Address(f"{server.url}/copy", blob_id))


def test_the_second_address_is_used_aloud_and_recorded(server, two_addresses, caplog):
    server.files["/copy"] = CONTENT
    fetch(two_addresses, "scop", {})
    assert Path(two_addresses.path).read_bytes() == CONTENT
    assert f"Trying the copy at {server.url}/copy" in caplog.text
    assert second_address_used(Path(two_addresses.path)) == f"{server.url}/copy"
    server.files["/first"] = CONTENT
    fetch(two_addresses, "scop", {})
    assert second_address_used(Path(two_addresses.path)) is None


def test_a_copy_must_match_its_own_checksum_or_the_users(server, two_addresses):
    server.files["/copy"] = CONTENT + b"W"
    with pytest.raises(ProteinregError, match="its git blob id is"):
        fetch(two_addresses, "scop", {})
    server.files["/copy"] = CONTENT
    with pytest.raises(ProteinregError, match="its sha256 is"):
        fetch(two_addresses._replace(checksum="0" * 64), "scop", {})
    assert not Path(two_addresses.path).exists()


def test_a_mirror_changes_the_address_and_not_the_place(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    server.files["/mirror/data/f.fa"] = CONTENT
    original = source(f"{server.url}/gone/data/f.fa", "key")
    fetch(original, "scop", {server.url: f"{server.url}/wrong", f"{server.url}/gone": f"{server.url}/mirror/"})
    assert Path(original.path).read_bytes() == CONTENT
