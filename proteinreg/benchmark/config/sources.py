"""Where a benchmark's input files come from: a well-known name, a URL or a path."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from proteinreg.bundled import DATA
from proteinreg.errors import InputError
from proteinreg.io.files import digest
from proteinreg.scop.scope import SCOPE_FILES


class Address(NamedTuple):
    """A place to download a file from, and the checksum that it must have there, if that is known."""

    url: str
    checksum: str | None = None


class Source(NamedTuple):
    """An input file. `path` is where it lies, or where it will lie once it is downloaded from `url`."""

    path: str
    url: str | None = None
    checksum: str | None = None
    megabytes: float | None = None  # of the download, roughly
    advice: str = ""  # what to do if the download fails
    second_address: Address | None = None


def downloaded(url: str, megabytes: float | None = None, checksum: str | None = None, **others: Any) -> Source:
    """Give a download its path. Each URL has a folder of its own, so that two files of one name are never confused."""
    name = unquote(Path(urlsplit(url).path).name)
    safe_name = "".join(letter if letter.isalnum() or letter in "._-" else "_" for letter in name) or "download"
    return Source(f"resources/downloads/{digest(url, checksum)[:8]}/{safe_name}", url, checksum, megabytes, **others)


_ARCHIVES = "http://www.bioinf.jku.at/software/LSTM_protein/jLSTM_protein/datasets"
_UNIPROT = "https://ftp.uniprot.org/pub/databases/uniprot"
GITHUB = "https://raw.githubusercontent.com"
_REMOTE_HOMOLOGY = f"{GITHUB}/jcilwz/RemoteHomology/dd8dfce86f777f05dba380932f1b1846892235d7/program"
_TRY_REBUILT = "Or set data.source to scop167-rebuilt, a close relative of these data whose files have checksums."

# Each still takes the checksum that the config may give.
_DOWNLOADS = {
    "astral-1.67": partial(
        downloaded,
        "https://scop.berkeley.edu/downloads/scopseq-1.67/astral-scopdom-seqres-gd-sel-gs-bib-95-1.67.fa",
        megabytes=3,
        advice="That site may turn programs away, so use a browser. Or set data.source to scop167-superfamily, "
        f"which has the same tasks, split already. {_TRY_REBUILT}",
    ),
    "scop167-superfamily": partial(
        downloaded,
        f"{_ARCHIVES}/SCOP167-superfamily.tar.bz2",
        advice=_TRY_REBUILT,
        second_address=Address(
            f"{_REMOTE_HOMOLOGY}/SCOP167-superfamily.tar.bz2", "c30eb188c62320eed56e47a534378655d7f60730"
        ),
    ),
    "scop167-fold": partial(downloaded, f"{_ARCHIVES}/SCOP167-fold.tar.bz2"),
    "uniref50": partial(downloaded, f"{_UNIPROT}/uniref/uniref50/uniref50.fasta.gz", megabytes=12_000),
    "swissprot": partial(
        downloaded, f"{_UNIPROT}/current_release/knowledgebase/complete/uniprot_sprot.fasta.gz", megabytes=90
    ),
}
TASK_LISTS = {name: DATA / "tasks" / f"{name}.txt" for name in ("superfamily_tasks_102", "fold_tasks_86")}
_BUNDLED = TASK_LISTS | {
    "demo": DATA / "demo" / "domains.fa",
    "demo-tasks": DATA / "demo" / "tasks.txt",
    "demo-names": DATA / "demo" / "names.txt",
    "demo-database": DATA / "demo" / "database.fa",
}
# Each rule holds out the groups at this depth of SCOP's hierarchy.
TASK_RULES = {"families": 4, "superfamilies": 3}

REBUILT = "scop167-rebuilt"
REBUILT_NOTE = (
    f"{REBUILT} is a close relative of the published benchmark, not the same data. It joins the classification of "
    "SCOP 1.67 (Murzin, Brenner, Hubbard and Chothia) to sequences from other releases of ASTRAL and SCOPe "
    "(Chandonia, Fox and Brenner)."
)
# First come SCOP 1.67's own files, and then the releases of ASTRAL in the order in which a domain is sought in them.
REBUILT_FROM = [
    downloaded(
        f"{GITHUB}/baojie/indus/43b7b68e83134901b3c3845e207fa43fed400af4/data/scop.zip",
        megabytes=2.7,
        checksum="dcdc6d5dcdc1ab2fa9807e799f18500c8d6bfdd5139c2c53021b1ad77bcaebcd",
    ),
    downloaded(
        f"{_REMOTE_HOMOLOGY}/7329seqs.fasta",
        megabytes=1.9,
        checksum="50774efcfee539b9e46fd3d10ac709c45eae8fab948519ff5e6efb4125af9a4a",
    ),
    downloaded(
        f"{GITHUB}/ddofer/ProFET/0b7a7a12510713b2810c8e2e2af384f5217f7939"
        "/ProFET/feat_extract/test_seq/BenchM/scop/Astral_SCOPe_2.04_Orig_0.3ID.fasta",
        megabytes=2.7,
        checksum="93069cc0505b20bdc2337ca19a16a4ef571448dfd5d119090faaa3efd13a53a0",
    ),
    downloaded(
        f"{GITHUB}/gbouras13/distill_prostt5/a8657844f2e87a1dde93ddb3dd7962f545050429/scope40/all_scope40.fasta",
        megabytes=2.1,
        checksum="be1c0fc9c5fb5ecdded06776a44ecd03b3b428712d68017d97f765f172c13a5f",
    ),
]
SCOPE_SOURCES = [downloaded(*file) for file in SCOPE_FILES]
# These are the files of the search's benchmark, in the order of `sensitivity.files.Files`.
_SENSITIVITY = [
    REBUILT_FROM[-1],
    downloaded(
        f"{GITHUB}/steineggerlab/foldseek-analysis/1737c718bfafd9f6ac300fb6a0ddde6330166202"
        "/scopbenchmark/data/scop_lookup.fix.tsv",
        megabytes=0.2,
        checksum="35a09c180af6c224287330e474b02469da58d03cf3efb771f49327f250aa6453",
    ),
    downloaded(
        f"{GITHUB}/rcedgar/scop40c/2e1f5e4cb91c3b24031f7cb5b32a1c6ad59730fd/final_analysis/scop40c.lookup",
        megabytes=0.2,
        checksum="fa4fe6f52a5ea9b7efe21b89c4e240bcc7abd262c1555f03e365a44a26498514",
    ),
    downloaded(
        f"{GITHUB}/yourh/CLAlign/fef55ccaa9c0dd6e20f0b3ed5d9c2ecfca5ea7d9/data/scope40-test.fasta",
        megabytes=0.6,
        checksum="d8c563ba5fcdab5f9a467e908a18df66d06febedd156c69e875d3694089b6d39",
    ),
    downloaded(
        f"{GITHUB}/nlm-irp-jianglab/ProkFunFind/9685bd6f46d2de6953c9dfeb0bad0bbdd8517c3e"
        "/data/test-genome/GTDB18040.faa",
        megabytes=0.9,
        checksum="62854d821460c4d1d73f0bbbe2366e3b6c00fbb61e2bd8869785bb3195ddd53c",
    ),
    downloaded(
        f"{GITHUB}/nlm-irp-jianglab/ProkFunFind/9685bd6f46d2de6953c9dfeb0bad0bbdd8517c3e"
        "/data/test-genome/GTDB18040.InterProScan.tsv",
        megabytes=3.1,
        checksum="d442999dbb08bde09e12809dfb083904759a3cf2ccc50ff15794e2de554ceb5c",
    ),
    REBUILT_FROM[0],
    downloaded(
        f"{GITHUB}/VibhavSetlur/SDS_326E_Final_Project/08ca63dc57a10c7a8de2fd9797d94755885868b9/Pfam-A.clans.tsv",
        megabytes=1.4,
        checksum="f9e7948fd14bbcc18d476c7aab4ad25b53e090e5e3b1e093721caf4c5dda47b5",
    ),
    downloaded(
        f"{GITHUB}/FriedLabJHU/DomainMapper/68d4cc894bb377efb3ca069b476f1332c12229f2"
        "/data/Uniprot%20Proteomes%20(canonical%20and%20isoforms)/uniprot-proteome_UP000002311.fasta.gz",
        megabytes=2.0,
        checksum="a4f6b3467c51dfc6e153b92baa25f9438ba83d061bb2e293304cd27c4ef33567",
    ),
    downloaded(
        f"{GITHUB}/FriedLabJHU/DomainMapper/68d4cc894bb377efb3ca069b476f1332c12229f2"
        "/data/Mapped%20Proteomes/UP000002311-Saccharomyces_cerevisiae-Bakers_yeast.mapped.out",
        megabytes=0.9,
        checksum="6b4056c2576492eda7bad49342d4d709680b2053371e629af702886e5807e71e",
    ),
    downloaded(
        f"{GITHUB}/yourh/CLAlign/fef55ccaa9c0dd6e20f0b3ed5d9c2ecfca5ea7d9/data/malidup_hec.csv",
        megabytes=0.2,
        checksum="e55e4f654fa51104c73a53fb3be844c626345ec730edff0fc29098855dc5ad73",
    ),
    *SCOPE_SOURCES,
]


def source(given: str, key: str, checksum: str | None = None, folder: Path = Path()) -> Source:
    """Find the file that the config's `key` names as `given`. A relative path starts at `folder`."""
    if given in _BUNDLED:
        return Source(str(_BUNDLED[given]), checksum=checksum)
    if given in _DOWNLOADS:
        return _DOWNLOADS[given](checksum=checksum)
    parts = urlsplit(given)
    if parts.scheme in ("http", "https"):
        return downloaded(given, checksum=checksum)
    if parts.scheme != "file" and "://" in given:
        raise InputError(f"{key}: cannot fetch {given}: only http, https and file addresses work.")
    local = folder / Path(unquote(parts.path) if parts.scheme == "file" else given).expanduser()
    if not local.exists():
        raise InputError(f"{key}: {given} is no file, URL or known name. Looked for {local.resolve()}.")
    return Source(str(local), checksum=checksum)


def sensitivity_sources() -> list[Source]:
    """List the files of the search's benchmark."""
    return list(_SENSITIVITY)


def mirrored(url: str, mirrors: Mapping[str, str]) -> str:
    """Replace the beginning of `url` by its mirror. If several keys of `mirrors` match, the longest counts."""
    for prefix in sorted(mirrors, key=len, reverse=True):
        if url.startswith(prefix):
            return f"{mirrors[prefix].rstrip('/')}/{url.removeprefix(prefix).lstrip('/')}"
    return url
