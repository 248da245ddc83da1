"""Print the Swiss-Prot of January 2014 as FASTA. The protein results in docs/ were measured with it.

python scripts/export_swissprot.py > swissprot-2014.fa
"""

from swissprot import read_swissprot

for accession, sequence in read_swissprot(__doc__).items():
    print(f">{accession}\n{sequence}")
