"""Build data/demo: the demo's tasks, the domains of the benchmark's superfamilies, and the homologs of those tasks.

proteinreg run -- resources/scop167-rebuilt/names.txt
python scripts/export_swissprot.py > swissprot-2014.fa
python scripts/build_demo.py resources/scop167-rebuilt swissprot-2014.fa
"""

import argparse
from pathlib import Path

from proteinreg.bundled import DATA
from proteinreg.io.cache import ArrayCache
from proteinreg.io.files import write_text
from proteinreg.scop import astral
from proteinreg.scop.extension import extend
from proteinreg.scop.homologs import HomologSearch, build_database
from proteinreg.scop.splits import draw_task, split_domains
from proteinreg.sequences.fasta import read_fasta

DEMO = DATA / "demo"
TASKS = astral.read_task_list(DATA / "tasks" / "superfamily_tasks_102.txt")
DRAWING = {"max_length": 400, "seed": 0}


def drawn_tasks(domains, names, role):
    """Draw these tasks as the full benchmark does."""
    splits = split_domains(domains, TASKS, "family", DRAWING["seed"], only=names)
    return [draw_task(name, role, split, per_class=50, title="", **DRAWING) for name, split in splits.items()]


def added_proteins(tasks, search):
    """Give the ids of the proteins from which the full benchmark takes these tasks' homologs."""
    for drawn in tasks:
        task = extend(drawn, search, keep_close_copies=False, **DRAWING)
        print(task.name, task.counts, flush=True)
        yield from (hit.id.rpartition("/")[0] for hit in task.train_positives if not hit.family)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("rebuilt", type=Path, help="the folder that the workflow's rule `rebuild` wrote")
    parser.add_argument("swissprot", type=Path)
    parser.add_argument("--cache", type=Path, default=Path("cache/demo"), help="keeps PSI-BLAST's database and hits")
    given = parser.parse_args()

    # Both the positives and the negatives of a task come from the superfamilies of the listed tasks.
    superfamilies = {astral.lineage(name, 3) for name in TASKS}
    domains = astral.read_astral(given.rebuilt / "scop167-rebuilt.fa")
    domains = [domain for domain in domains if astral.lineage(domain.family, 3) in superfamilies]
    write_text(DEMO / "domains.fa", "".join(f">{d.id} {d.family}\n{d.sequence}\n" for d in domains))

    codes = {astral.lineage(domain.family, depth) for domain in domains for depth in (2, 3, 4)}
    lines = (given.rebuilt / "names.txt").read_text(encoding="utf-8").splitlines(keepends=True)
    rows = ((line, line.split()) for line in lines if not line.startswith("#"))
    names = [line for line, row in rows if row[1] in ("cf", "sf", "fa") and row[2] in codes]
    write_text(DEMO / "names.txt", "".join(names))

    # The demo itself tunes nothing. A user's own method is tuned on half of the tuning tasks that need no homologs.
    tuning = [task for task in drawn_tasks(domains, TASKS[:51], "tune") if not task.shortfall][::2]
    testing = drawn_tasks(domains, TASKS[51::2], "test")
    write_text(DEMO / "tasks.txt", "".join(f"{task.name}\n" for task in tuning + testing))

    if not (given.cache / "about.json").exists():
        build_database(given.swissprot, given.cache, "psiblast", given.swissprot.name)
    search = HomologSearch(given.cache, ArrayCache(given.cache / "searches"), rounds=2, evalue=1e-3)
    added = set(added_proteins(testing, search))
    proteins = sorted((record.id, record.sequence) for record in read_fasta(given.swissprot) if record.id in added)
    write_text(DEMO / "database.fa", "".join(f">{name}\n{sequence}\n" for name, sequence in proteins))


if __name__ == "__main__":
    main()
