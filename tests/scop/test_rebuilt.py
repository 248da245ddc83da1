import hashlib
import zipfile

import pytest

from proteinreg.benchmark.config.sources import REBUILT_FROM, Source
from proteinreg.benchmark.stages.rebuilding import rebuild
from proteinreg.errors import InputError
from proteinreg.scop.astral import read_astral, read_names
from proteinreg.scop.rebuilt import CLASSIFICATION, NAMES, join, parse_classification
from proteinreg.sequences.fasta import Record

TABLE = """# A comment
d1aaaa_\t1aaa\tA:\ta.1.1.1\t1
d1bbb__\t1bbb\t-\ta.1.1.2\t2
d1ccc_1\t1ccc\t"1-10,21-30"\tb.2.1.1\t3
d1ddd.1\t1ddd\t"A:,B:"\tc.3.1.1\t4
"""


def joined(*headers):
    records = [Record(*header.partition(" ")[::2], "M" * (20 + i), i) for i, header in enumerate(headers)]
    domains, _ = join(parse_classification(TABLE), records)
    return [(domain.id, domain.family, len(domain.sequence)) for domain in domains]


@pytest.mark.parametrize(
    ("header", "expected"),
    [
        ("d1aaaa_ a.1.1.1 (A:) same", ("d1aaaa_", "a.1.1.1")),
        ("d1aaaa_   a.7.2.9   (A:)   renumbered", ("d1aaaa_", "a.1.1.1")),
        ("d1bbba_ a.1.1.2 (A:) given a chain", ("d1bbb__", "a.1.1.2")),
        ("d1ccca1 b.2.1.1 (A:1-10,A:21-30) given a chain", ("d1ccc_1", "b.2.1.1")),
        ("d1ccca1", ("d1ccc_1", "b.2.1.1")),
        ("g1ddd.1 c.3.1.1 (A:,B:) two chains", ("d1ddd.1", "c.3.1.1")),
    ],
)
def test_a_domain_is_found_under_its_later_name_and_keeps_its_old_family(header, expected):
    assert joined(header) == [(*expected, 20)]


@pytest.mark.parametrize(
    "headers",
    [
        ["d9zzza_ a.1.1.1 (A:) newer"],
        ["d1bbbb_ a.1.1.2 (B:) another chain"],
        ["d1aaaa_ d.1.1.1 (A:) another class"],
        ["d1ccca1 b.2.1.1 (A:31-50) swapped with its neighbour", "d1ccca1"],
        [*["d9zzza_"] * 10, "d1ccca1"],
    ],
)
def test_a_record_that_is_another_domain_is_left_out(headers):
    assert joined(*headers) == []


def test_the_first_release_with_a_domain_gives_its_sequence():
    assert joined("d1aaaa_ a.1.1.1 (A:)", "d1aaaa_") == [("d1aaaa_", "a.1.1.1", 20)]


def test_the_files_are_checked_and_give_astrals_form(tmp_path):
    with zipfile.ZipFile(tmp_path / "scop.zip", "w") as archive:
        archive.writestr(CLASSIFICATION, TABLE)
        archive.writestr(NAMES, "1\tfa\ta.1.1.2\t-\tGlobins\n")
    (tmp_path / "later.fa").write_text(">d1bbba_\nmkvleefhw\n")
    files = [tmp_path / "scop.zip", tmp_path / "later.fa"]
    sources = [Source(str(path), checksum=hashlib.sha256(path.read_bytes()).hexdigest()) for path in files]
    rebuild(sources, tmp_path / "domains.fa", tmp_path / "names.txt")
    assert read_astral(tmp_path / "domains.fa") == [("d1bbb__", "a.1.1.2", "MKVLEEFHW")]
    assert read_names(tmp_path / "names.txt") == {"a.1.1.2": "Globins"}
    (tmp_path / "later.fa").write_text(">d1bbba_\nmkv\n")
    with pytest.raises(InputError, match="its sha256 is"):
        rebuild(sources, tmp_path / "domains.fa", tmp_path / "names.txt")


def test_every_file_is_pinned_to_a_commit_and_a_checksum():
    assert [(len(source.url.split("/")[5]), len(source.checksum)) for source in REBUILT_FROM] == [(40, 64)] * 4
