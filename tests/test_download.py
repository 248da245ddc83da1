import hashlib

import pytest
from loopback import serving

from proteinreg.errors import ProteinregError
from proteinreg.io.download import download
from proteinreg.proteins.fasta import read_fasta

CONTENT = b">p\nMKVLEEFHW\n" * 30_000
SHA256 = hashlib.sha256(CONTENT).hexdigest()


def fetch(server, target, *faults, content=CONTENT, **options):
    server.files["/f"], server.faults = content, list(faults)
    download(f"{server.url}/f", target, check=lambda path: list(read_fasta(path)), pause=0, **options)


@pytest.mark.parametrize("faults", [(), (503, 429), ("cut",), ("cut", "cut"), ("cut", "no ranges"), ("cut", 416)])
def test_a_download_survives_faults_and_records_its_checksum(server, tmp_path, faults):
    fetch(server, tmp_path / "f", *faults)
    assert (tmp_path / "f").read_bytes() == CONTENT
    assert {path.name for path in tmp_path.iterdir()} == {"f", "f.sha256"}
    assert (tmp_path / "f.sha256").read_text() == f"{SHA256}  f\n"


def test_a_later_run_resumes_where_the_last_was_cut_off(server, tmp_path):
    with pytest.raises(ProteinregError, match="broke off"):
        fetch(server, tmp_path / "f", "cut", attempts=1)
    assert not (tmp_path / "f").exists()
    fetch(server, tmp_path / "f", checksum=SHA256)
    assert int(server.ranges[-1][6:-1]) > len(CONTENT) / 3


def test_a_file_that_changed_midway_is_fetched_afresh(server, tmp_path):
    newer = CONTENT.replace(b"M", b"A")
    fetch(server, tmp_path / "f", "cut", newer)
    assert (tmp_path / "f").read_bytes() == newer


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [(b"<html>Moved</html>", {}, "web page"), (b"", {}, "no sequences"), (CONTENT, {"checksum": "0" * 64}, SHA256)],
    ids=["html", "empty", "checksum"],
)
def test_the_wrong_content_leaves_nothing(server, tmp_path, content, options, cause):
    with pytest.raises(ProteinregError, match=cause):
        fetch(server, tmp_path / "f", content=content, **options)
    assert not list(tmp_path.iterdir())


def test_a_missing_file_is_not_asked_for_again(server, tmp_path):
    with pytest.raises(ProteinregError, match="404"):
        fetch(server, tmp_path / "f", 404)
    assert len(server.ranges) == 1


def test_without_a_network_the_error_says_what_to_fetch_and_where_to_put_it(tmp_path):
    with serving() as closed:
        pass
    with pytest.raises(ProteinregError) as error:
        fetch(closed, tmp_path / "f", advice="Or try the archive.")
    for words in (f"{closed.url}/f", "by hand", str(tmp_path / "f"), "archive"):
        assert words in str(error.value)
