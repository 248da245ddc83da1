import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support import INPUTS

from proteinreg.errors import InputError
from proteinreg.sequences.fasta import read_fasta, with_unique_ids

CLEAN = [(record.id, record.sequence) for record in read_fasta(INPUTS / "clean.fa")]
TEXT = (INPUTS / "clean.fa").read_text()


def pairs(path, **options):
    return [(record.id, record.sequence) for record in read_fasta(path, **options)]


def zipped(*contents, name="member"):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for i, content in enumerate(contents):
            archive.writestr(name + "x" * i, content)
    return stream.getvalue()


def tarred(content):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        archive.addfile(tarfile.TarInfo("empty"), io.BytesIO(content))
    return stream.getvalue()


@pytest.fixture(scope="module")
def saved(tmp_path_factory):
    path = tmp_path_factory.mktemp("saved") / "proteins.fa"

    def save(content):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.mark.parametrize(
    "name", ["bom-crlf", "lower-case", "final-stop", "aligned", "blank-lines-and-spaces", "gzip-without-suffix"]
)
def test_variants_of_the_clean_file(name):
    assert pairs(INPUTS / f"{name}.fa") == CLEAN


@given(
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from([bytes, gzip.compress, bz2.compress, lzma.compress, zipped, lambda b: zipped(gzip.compress(b))]),
    st.integers(1, 200),
    st.sampled_from(["", " ", "\t", "\xa0"]),
)
def test_any_encoding_line_end_compression_and_width(saved, encoding, end, compress, width, trailing):
    lines = []
    for name, sequence in CLEAN:
        lines += [f">{name} protéine", *(sequence[at : at + width] + trailing for at in range(0, len(sequence), width))]
    path = saved(compress(end.join(lines).encode(encoding)))
    assert pairs(path) == CLEAN
    assert {record.description for record in read_fasta(path)} == {"protéine"}


@pytest.mark.parametrize("word", ["mustard", "%PDF"])
def test_no_word_in_a_header_makes_it_another_kind_of_file(saved, word):
    assert pairs(saved(f">a {' ' * 253}{word}\nMKVL\n")) == [("a", "MKVL")]


def interleaved(header, end):
    blocks = ("".join(f"{name}  {s[at : at + 300]:-<300}\n" for name, s in CLEAN) for at in (0, 300))
    return header + "#=GC RF xx\n   **:.\n\n".join(blocks) + end


def uniprot(name, sequence):
    size = f"{len(sequence)} AA"
    head = f"ID   {name}  Reviewed;  {size}.\nDE   RecName: Full=x;\nSQ   SEQUENCE   {size};  1 MW;  0 CRC64;\n"
    return f"{head}     {sequence[:10]} {sequence[10:]}\n//\n"


def numbered(sequence):
    return "".join(f"{at + 1:>9} {sequence[at : at + 60].lower()}\n" for at in range(0, len(sequence), 60))


@pytest.mark.parametrize(
    "text",
    [
        interleaved("# STOCKHOLM 1.0\n#=GF ID x\n\n", "//\n"),
        interleaved("CLUSTAL O(1.2.4) multiple sequence alignment\n\n", ""),
        "#155\t1\n>ss_pred\nCCHH\n>ss_conf\n9876\n" + "".join(f">{n}\n-{s[:9].lower()}{s[9:]}\n\0" for n, s in CLEAN),
        "".join(uniprot(name, sequence) for name, sequence in CLEAN),
        "".join(f"LOCUS       x  9 aa\nVERSION     {n}\nORIGIN\n{numbered(s)}//\n" for n, s in CLEAN),
        "".join(f">{n}\n{numbered(s)}" for n, s in CLEAN),
        f"; a comment\n{TEXT}\x1a",
    ],
    ids=["stockholm", "clustal", "a3m", "uniprot", "genpept", "numbered", "dos"],
)
def test_other_layouts(saved, text):
    assert pairs(saved(text)) == CLEAN


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ((INPUTS / "stray-character.fa").read_bytes(), "line 2, record P02185: '%'"),
        ((INPUTS / "dna.fa").read_bytes(), "nucleotides. Translate"),
        ((INPUTS / "error-page.fa").read_bytes(), "web page"),
        ((INPUTS / "cut-short.fa.gz").read_bytes(), "cut short"),
        (b"", "no sequences"),
        (b">\nMKV\n", "no id"),
        (b"@read\nACGT\n+\nIIII\n", "FASTQ"),
        (b"{\\rtf1 >a MKV}", "not FASTA"),
        (b"ID   A\nSQ\n MKV\n", "cut short"),
        (b"\x28\xb5\x2f\xfd" + bytes(range(99)), "damaged|cut short"),
        (zipped(TEXT, TEXT), "holds 2 files"),
        (b'{"a": "MKV"}', "JSON"),
        (b"%PDF-1.4\n\xe2\xe3\n", "not FASTA"),
        (zipped(TEXT)[:-30], "damaged"),
        (tarred(b""), "not FASTA"),
        (gzip.compress(b">a\n" + b"M" * 3_000_000), "limit of 2,000,000"),
        (gzip.compress(b">a\n" + b"MKVLEEFHWP\n" * 100_001), "limit of 1,000,000"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals_name_the_file_and_the_cause(saved, content, words):
    with pytest.raises(InputError, match=f"proteins.fa.*({words})"):
        pairs(saved(content))


@given(st.binary(max_size=60) | st.text(">MK-*. \n\r#/1é", max_size=40).map(str.encode))
def test_any_bytes_give_letters_or_a_clear_error(saved, content):
    try:
        found = pairs(saved(content))
    except InputError:
        return
    assert all(name and sequence.isascii() and sequence.isupper() and sequence.isalpha() for name, sequence in found)


def test_notes_warnings_and_overrides(caplog):
    caplog.set_level("INFO")
    assert len(pairs(INPUTS / "aligned.fa")) == 3
    assert len(pairs(INPUTS / "empty-record.fa")) == 2
    assert [("gaps" in message, "empty" in message) for message in caplog.messages] == [(True, False), (False, True)]
    assert len(pairs(INPUTS / "low-complexity-first.fa")) == 4
    assert pairs(INPUTS / "dna.fa", assume_protein=True)
    with pytest.raises(InputError, match=r"both line \d+ and line \d+"):
        with_unique_ids(read_fasta(INPUTS / "repeated-id.fa"), "file")


def test_an_inner_stop_keeps_its_place_and_invalid_records_can_be_skipped(saved):
    assert pairs(saved(">a\nMK*VUB*\n>b\nMK%V\n"), skip_invalid=True) == [("a", "MKXVUB")]
