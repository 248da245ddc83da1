"""Profile search as a classifier: a test sequence scores its best hit from the training positives."""

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from pyhmmer import plan7

from proteinreg.benchmark.runs import Outcome, Run
from proteinreg.io.scratch import scratch_folder
from proteinreg.sequences import blast, hmmer
from proteinreg.sequences.alignment import Targets

# An iterated search from one member finds its close relatives, and would be repeated from each of them.
_SAME_QUERY_IDENTITY = 0.4
# Searches report smaller E-values as zero, which has no logarithm.
_SMALLEST_EVALUE = 1e-300
_Sequences = tuple[str, ...]
_Score = tuple[int, float, float]  # A hit's target by its index, its E-value and its bit score.


def execute(runs: Sequence[Run], cache: Path, device: str) -> list[Outcome]:
    """Search each run's test sequences from its training positives. It needs neither `cache` nor `device`."""
    return [_search_and_score(run) for run in runs]


def _search_and_score(run: Run) -> Outcome:
    """Score each test sequence by its best hit. Sequences with no hit tie at the bottom."""
    positives = tuple(dict.fromkeys(domain.sequence for domain in run.task.train_positives))
    targets, settings = tuple(run.task.test_sequences), run.settings
    if run.method == "phmmer":
        hits = _phmmer(positives, targets, settings["filters"], settings["matrix"])
    elif run.method == "hmmsearch":
        hits = _hmmsearch(positives, targets, settings["filters"], settings["cluster_evalue"])
    else:
        iterate = _jackhmmer if run.method == "jackhmmer" else _psiblast
        # As in real use, profiles grow from whatever the database holds: here the unlabelled targets and the positives.
        found = iterate(_representatives(positives), targets + positives, settings["rounds"], settings["inclusion"])
        hits = [(target, evalue, bits) for target, evalue, bits in found if target < len(targets)]
    scores = np.full(len(targets), -np.inf)
    for target, evalue, bits in hits:
        score = bits if settings.get("rank_by") == "bits" else -math.log(max(evalue, _SMALLEST_EVALUE))
        scores[target] = max(scores[target], score)
    missed = np.isinf(scores)
    scores[missed] = scores[~missed].min(initial=0) - 1
    return Outcome(scores, details={"without_hit": int(missed.sum())})


@lru_cache(maxsize=4)
def _phmmer(positives: _Sequences, targets: _Sequences, filters: str, matrix: str) -> list[_Score]:
    builder, background = plan7.Builder(hmmer.AMINO, score_matrix=matrix), plan7.Background(hmmer.AMINO)
    return _search([builder.build(query, background)[0] for query in hmmer.digitized(positives)], targets, filters)


@lru_cache(maxsize=4)
def _hmmsearch(positives: _Sequences, targets: _Sequences, filters: str, cluster_evalue: float) -> list[_Score]:
    return _search(hmmer.family_profiles(positives, cluster_evalue), targets, filters)


def _search(profiles: Sequence[plan7.HMM], targets: _Sequences, filters: str) -> list[_Score]:
    block = hmmer.digitized(targets)
    return [hit for profile in profiles for hit in _scores_of(hmmer.pipeline(filters).search_hmm(profile, block))]


def _jackhmmer(queries: list[str], database: _Sequences, rounds: int, inclusion: float) -> Iterator[_Score]:
    """Grow each query's profile under HMMER's default filters, then search with it again under loose ones."""
    block = hmmer.digitized(database)
    for query in hmmer.digitized(queries):
        query.name = "query"
        for result in hmmer.pipeline("default", incE=inclusion, incdomE=inclusion).iterate_seq(query, block):
            if result.iteration >= rounds:
                break
        yield from _scores_of(hmmer.pipeline("loose").search_hmm(result.hmm, block))


def _psiblast(queries: list[str], database: _Sequences, rounds: int, inclusion: float) -> Iterator[_Score]:
    with scratch_folder() as folder:
        blast.make_database(((str(i), sequence) for i, sequence in enumerate(database)), folder)
        for query in queries:
            for row in blast.psiblast(query, folder, rounds=rounds, evalue=100, inclusion=inclusion):
                yield int(row.subject), row.evalue, row.bits


def _scores_of(found: plan7.TopHits) -> list[_Score]:
    return [(int(hit.name), hit.evalue, hit.score) for hit in found]


def _representatives(sequences: _Sequences) -> list[str]:
    chosen, earlier = [], Targets()
    for sequence in sequences:
        if not earlier.similar_to(sequence, _SAME_QUERY_IDENTITY):
            chosen.append(sequence)
            earlier.add(sequence)
    return chosen
