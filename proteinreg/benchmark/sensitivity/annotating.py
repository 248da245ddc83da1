"""The benchmark of `annotate`: each tool searches the library once, and the rule is measured on its hits."""

import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from proteinreg.annotation.choosing import Rule, choose_domains
from proteinreg.annotation.domains import Domain
from proteinreg.annotation.library import Labels
from proteinreg.benchmark.sensitivity.annotation_samples import Known, Samples
from proteinreg.hits.hit import Hit
from proteinreg.io.files import writing
from proteinreg.io.text import read_lines
from proteinreg.runtime.workers import workers
from proteinreg.scop.astral import lineage
from proteinreg.search import search
from proteinreg.sequences import hmmer
from proteinreg.sequences.fasta import Record, read_fasta

THRESHOLDS = sorted({Rule.evalue, 0.001, 0.01, 0.1, 1.0})
_KEPT_EVALUE = 10.0
# The depths of SCOP's levels in a code such as c.37.1.8.
_FOLD, _SUPERFAMILY, _FAMILY = 2, 3, 4


def keep_hits(tool: str, queries: Path, library: Path, output: Path, threads: int) -> None:
    """Search, and write the hits as lines of JSON. The files are indexes for proteinreg, and FASTA for phmmer."""
    if tool == "phmmer":
        hits: Iterable[Hit] = _phmmer_hits(queries, library, threads)
    else:
        hits = search(queries, library, evalue=_KEPT_EVALUE, threads=threads)
    with writing(output) as stream:
        stream.writelines(json.dumps(asdict(hit)) + "\n" for hit in hits)


def read_hits(path: Path) -> dict[str, list[Hit]]:
    """Read what `keep_hits` wrote, by query."""
    hits = defaultdict(list)
    for line in read_lines(path):
        hit = Hit(**json.loads(line))
        hits[hit.query].append(hit)
    return hits


def measures(samples: Samples, hits: Mapping[str, list[Hit]], rule: Rule) -> dict[str, float]:
    """Measure the rule. Each count of cases is followed by the shares of it, and docs/annotate.md explains them."""
    families, labels = samples.families, Labels({}, samples.families)

    @cache
    def calls(query: str) -> Sequence[Domain]:
        return choose_domains(hits.get(query, []), labels, rule)

    def calls_without(query: str, depth: int, code: str | None = None) -> Sequence[Domain]:
        code = code or families[query]
        gone = lineage(code, depth), f"{lineage(code, _SUPERFAMILY)}.0"
        kept = (hit for hit in hits.get(query, []) if lineage(families.get(hit.target, ""), depth) not in gone)
        return choose_domains(kept, labels, rule)

    bacterial, yeast = (
        [(known, call) for known in domains if (call := _call_at(known, calls(known.protein)))]
        for domains in (samples.bacterial, samples.yeast)
    )
    found = [(known, call) for known, call in bacterial if call.label == known.label]
    foldless = [
        known for known in samples.bacterial if _call_at(known, calls_without(known.protein, _FOLD, known.label))
    ]
    sizes = Counter(lineage(family, _SUPERFAMILY) for family in set(families.values()) if not family.endswith(".0"))
    related = [name for name in samples.domains if sizes[lineage(families[name], _SUPERFAMILY)] > 1]
    verdicts = [
        min(called, key=lambda call: call.evalue).label == lineage(families[name], _SUPERFAMILY)
        for name in related
        if (called := calls_without(name, _FAMILY))
    ]
    return {
        "bacterial_domains": len(samples.bacterial),
        "found": _share(len(found), samples.bacterial),
        "agreement": _share(len(found), bacterial),
        "end_error": _median_end_error(found),
        "bacterial_fold_out_called": _share(len(foldless), samples.bacterial),
        "blank_proteins": len(samples.blank),
        "blank_called": _share(sum(bool(calls(name)) for name in samples.blank), samples.blank),
        "family_out_domains": len(related),
        "family_out_right": _share(verdicts.count(True), related),
        "family_out_wrong": _share(verdicts.count(False), related),
        "library_domains": len(samples.domains),
        **{
            name: _share(sum(bool(calls_without(query, depth)) for query in samples.domains), samples.domains)
            for name, depth in (("superfamily_out_called", _SUPERFAMILY), ("fold_out_called", _FOLD))
        },
        "reversed_proteins": len(samples.reversed),
        "reversed_called": _share(sum(bool(calls(name)) for name in samples.reversed), samples.reversed),
        "yeast_domains": len(samples.yeast),
        "yeast_called": _share(len(yeast), samples.yeast),
        "yeast_end_error": _median_end_error(yeast),
    }


def _call_at(known: Known, calls: Sequence[Domain]) -> Domain | None:
    """Find the call that shares the most with a known domain, if that is over half of the shorter of the two."""
    residues = [{i for start, end in call.segments for i in range(start, end + 1)} for call in calls]
    shared = [
        (len(own & known.residues), call)
        for own, call in zip(residues, calls, strict=True)
        if len(own & known.residues) > min(len(own), len(known.residues)) / 2
    ]
    return max(shared, key=lambda pair: pair[0])[1] if shared else None


def _median_end_error(pairs: Sequence[tuple[Known, Domain]]) -> float:
    errors = [(call.start - min(known.residues), call.end - max(known.residues)) for known, call in pairs]
    return float(np.median(np.abs(errors))) if errors else np.nan


def _phmmer_hits(queries: Path, library: Path, threads: int) -> Iterator[Hit]:
    targets = list(read_fasta(library, quiet=True))
    block = hmmer.digitized(target.sequence for target in targets)

    def hits_of(query: Record) -> Iterator[Hit]:
        for found in hmmer.jackhmmer(query.sequence, block, rounds=1, inclusion=_KEPT_EVALUE):
            for domain in (domain for domain in found.domains if domain.i_evalue <= _KEPT_EVALUE):
                alignment, target = domain.alignment, targets[int(found.name)]
                rows = alignment.hmm_sequence, alignment.target_sequence
                is_residue = np.array([[letter.isalpha() for letter in row] for row in rows]).T
                places = is_residue.cumsum(0) + np.array([alignment.hmm_from, alignment.target_from]) - 2
                others: dict[str, Any] = {"copy": 1, "copies": 1, "bias": domain.bias}
                others |= dict.fromkeys(["score", "protein_score"], domain.score)
                others |= dict.fromkeys(["evalue", "protein_evalue", "sequence_evalue"], domain.i_evalue)
                yield Hit.from_pairs(query, target, places[is_residue.all(1)], **others)

    with workers(threads) as pool:
        for hits in pool.map(lambda query: list(hits_of(query)), read_fasta(queries, quiet=True)):
            yield from hits


def _share(count: int, cases: Collection[object]) -> float:
    return count / len(cases) if cases else np.nan
