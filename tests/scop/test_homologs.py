"""How the searches use memory, threads and the network."""

import os
from concurrent.futures import ThreadPoolExecutor

import pyhmmer
import pytest
from support import CHECKOUT

from proteinreg.io.cache import ArrayCache
from proteinreg.scop import homologs
from proteinreg.sequences import blast, hmmer
from proteinreg.sequences.fasta import read_fasta

PROTEINS = CHECKOUT / "data/example/proteins.fa"
SEQUENCES = [record.sequence for record in read_fasta(PROTEINS)]
QUERIES = SEQUENCES[::40]


@pytest.mark.parametrize("rounds", [1, 2, 5])
def test_our_iteration_is_pyhmmers_jackhmmer(rounds):
    block = hmmer.digitized(SEQUENCES)
    for query in QUERIES:
        digital = pyhmmer.easel.TextSequence(name="query", sequence=query).digitize(hmmer.AMINO)
        (last,) = pyhmmer.hmmer.jackhmmer(digital, block, max_iterations=rounds, cpus=1, incE=0.01, incdomE=0.01)
        ours = hmmer.jackhmmer(query, block, rounds=rounds, inclusion=0.01)
        assert [(hit.name, hit.score) for hit in ours] == [(hit.name, hit.score) for hit in last.hits]


def test_threads_load_a_small_database_once_and_a_large_one_never(tmp_path, monkeypatch):
    homologs.build_database(PROTEINS, tmp_path, "jackhmmer", "checksum")
    iterate, searched = hmmer.jackhmmer, []

    def watched(query, targets, **options):
        searched.append(targets)
        return iterate(query, targets, **options)

    def hits(cache):
        searched.clear()
        with ThreadPoolExecutor(4) as pool:
            return list(pool.map(homologs.HomologSearch(tmp_path, ArrayCache(cache), rounds=3, evalue=0.01), QUERIES))

    monkeypatch.setattr(hmmer, "jackhmmer", watched)
    loaded = hits(tmp_path / "loaded")
    assert len({id(targets) for targets in searched}) == 1
    monkeypatch.setattr(homologs, "_MOST_RESIDUES_LOADED", 1000)
    assert hits(tmp_path / "streamed") == loaded
    assert all(isinstance(targets, pyhmmer.easel.SequenceFile) for targets in searched)
    assert min(map(len, loaded)) > 1


@pytest.mark.parametrize(("chosen", "expected"), [(None, "false"), ("true", "true")])
def test_blast_reports_no_usage_unless_the_user_says_so(tmp_path, monkeypatch, chosen, expected):
    (tmp_path / "makeblastdb").write_text('#!/bin/sh\nprintf %s "$BLAST_USAGE_REPORT" > seen\n')
    (tmp_path / "makeblastdb").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.delenv("BLAST_USAGE_REPORT", raising=False)
    if chosen:
        monkeypatch.setenv("BLAST_USAGE_REPORT", chosen)
    blast.make_database([("a", "MKV")], tmp_path)
    assert (tmp_path / "seen").read_text() == expected
