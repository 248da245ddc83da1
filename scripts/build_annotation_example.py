"""Build the example of `annotate`: a small library of the demo's domains, and proteins of Swiss-Prot to try it on."""

from collections import defaultdict

from swissprot import read_swissprot

from proteinreg.bundled import DATA
from proteinreg.io.files import digest, write_text
from proteinreg.scop.astral import lineage
from proteinreg.sequences.fasta import read_fasta

FAMILIES_OF_EACH = 2
PROTEINS = {
    "P00750": "Tissue-type plasminogen activator",
    "P07237": "Protein disulfide-isomerase",
    "P0A9B2": "Glyceraldehyde-3-phosphate dehydrogenase A",
    "P0A9P4": "Thioredoxin reductase",
    "P0CG63": "Polyubiquitin",
    "P37840": "Alpha-synuclein",
}


def library_records():
    """Yield a domain from each of the largest families of each superfamily."""
    members = defaultdict(lambda: defaultdict(list))
    for record in sorted(read_fasta(DATA / "demo" / "domains.fa"), key=lambda record: digest(record.id)):
        members[lineage(record.description, 3)][record.description].append(record)
    for _, families in sorted(members.items()):
        for record, *_ in sorted(families.values(), key=len, reverse=True)[:FAMILIES_OF_EACH]:
            yield f">{record.id} {record.description}\n{record.sequence}\n"


def main():
    sequences = read_swissprot(__doc__)
    records = [f">{accession} {name}\n{sequences[accession]}\n" for accession, name in PROTEINS.items()]
    write_text(DATA / "example" / "multidomain.fa", "".join(records))
    write_text(DATA / "example" / "library.fa", "".join(library_records()))


if __name__ == "__main__":
    main()
