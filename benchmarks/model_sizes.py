"""Each size of ESM-2 on the same test data. It is the preset `scope40` cut down to what a slow model can afford.

    python benchmarks/model_sizes.py FOLDER domains -o domains.tsv [--esm2 35M 150M 650M]
    python benchmarks/model_sizes.py FOLDER kinds -o kinds.tsv

FOLDER holds the files that the preset downloads, at any depth. docs/models.md explains the measures.
"""

import argparse
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
import pandas as pd

from proteinreg.annotation.choosing import Rule, choose_domains
from proteinreg.annotation.labels import Labels
from proteinreg.benchmark.sensitivity import measures, problems
from proteinreg.benchmark.sensitivity.files import files_in
from proteinreg.benchmark.sensitivity.kinds import KINDS
from proteinreg.benchmark.sensitivity.tools import hits_of
from proteinreg.embedding.model_files import SIZES
from proteinreg.io.cache import user_cache
from proteinreg.io.files import digest, write_table
from proteinreg.io.scratch import scratch_folder
from proteinreg.scop.astral import FOLD, SUPERFAMILY, is_family, lineage
from proteinreg.search import search
from proteinreg.search.indexing import Indexer

LIBRARY_SIZE = 15_177  # SCOPe 2.08
OF_EACH_KIND, REVERSED_OF_EACH_KIND, LONGEST = 16, 3, 600


def whole_proteins(files, organism):
    """Set a seeded sample of each kind of an organism's test proteins against one another."""
    proteins = sorted(problems.labelled_proteins(organism, files), key=lambda protein: digest(protein.id))
    eligible = [protein for protein in proteins if protein.part == "test" and len(protein.sequence) <= LONGEST]
    sample = [protein for kind in KINDS for protein in [p for p in eligible if p.kind == kind][:OF_EACH_KIND]]
    return problems.whole_proteins_problem(sample, sample, REVERSED_OF_EACH_KIND)


def indexed(problem, folder, indexer):
    problem.save(folder)
    for side in ("queries", "targets"):
        indexer.add([folder / f"{side}.fa"], folder / f"{side}.index")
    return folder


def domain_rows(files, indexer, scratch):
    """Search the domains against one another. Then `annotate` each by the others, without its own family.

    The E-values are for the default library's size, so that a call needs the same p-value as it does there.
    """
    domains = problems.scope40_test(files)
    problem = problems.domains_problem(domains)
    folder = indexed(problem, scratch / "domains", indexer)
    hits = hits_of("proteinreg", folder, None, indexer.threads)
    (row,) = measures.summary([measures.Search("scope40-test", "proteinreg", problem, hits)])

    families = {domain.id: domain.family for domain in domains}
    sizes = Counter(lineage(family, SUPERFAMILY) for family in set(families.values()) if is_family(family))
    queries = [name for name, code in families.items() if is_family(code) and sizes[lineage(code, SUPERFAMILY)] > 1]
    library, rule, kept = folder / "targets.index", Rule(), defaultdict(list)
    options = {"evalue": rule.searched_evalue, "database_size": LIBRARY_SIZE, "threads": indexer.threads}
    for hit in search(library, library, query_ids=queries, **options):
        own = families[hit.query]
        if families[hit.target] not in (own, f"{lineage(own, SUPERFAMILY)}.0"):
            kept[hit.query].append(hit)
    verdicts = Counter()
    for name, found in kept.items():
        if calls := choose_domains(found, Labels({}, families), rule):
            right = {lineage(families[name], SUPERFAMILY): "right", lineage(families[name], FOLD): "fold_only"}
            verdicts[right.get(min(calls, key=lambda call: call.evalue).label, "wrong")] += 1
    shares = {f"family_out_{name}": verdicts[name] / len(queries) for name in ("right", "fold_only", "wrong")}
    yield row | {"family_out_domains": len(queries)} | shares


def kind_rows(files, indexer, scratch):
    """Count each kind's false hits in both organisms together, and those that the p-values promise."""
    searches = []
    for organism in ("bacterium", "yeast"):
        problem = whole_proteins(files, organism)
        hits = hits_of("proteinreg", indexed(problem, scratch / organism, indexer), None, indexer.threads)
        searches.append(measures.Search(organism, "proteinreg", problem, hits))
    pairs = defaultdict(list)
    for each in searches:
        p_values = each.evalues().to_numpy() / each.problem.size
        for name, of_query, relations in zip(each.problem.queries, p_values, each.problem.relations, strict=True):
            kind = each.problem.kinds[name]
            pairs["reversed" if kind.startswith("reversed") else kind].append(of_query[relations == problems.FALSE])
    for kind, queries in sorted(pairs.items()):
        false = np.concatenate(queries)
        for p in (1e-2, 1e-3, 1e-4):
            counts = {"promised": p * len(false), "false": (false <= p).sum(), "ratio": (false <= p).mean() / p}
            yield {"kind": kind, "queries": len(queries), "p": p} | counts


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("table", choices=["domains", "kinds"])
    parser.add_argument("--esm2", nargs="+", choices=SIZES, default=list(SIZES))
    parser.add_argument("--threads", type=int)
    parser.add_argument("-o", "--output", type=Path, required=True)
    given = parser.parse_args()
    files, rows_of, rows = files_in(given.folder), {"domains": domain_rows, "kinds": kind_rows}[given.table], []
    for size in given.esm2:
        with scratch_folder() as scratch:
            indexer = Indexer(size, threads=given.threads, cache=user_cache())
            rows += [{"esm2": size} | row for row in rows_of(files, indexer, scratch)]
        write_table(given.output, pd.DataFrame(rows).round(4))


if __name__ == "__main__":
    main()
