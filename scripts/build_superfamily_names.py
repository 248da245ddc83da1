"""Build data/superfamily_names.txt from scop.zip, which the preset scope40 downloads."""

import argparse
from pathlib import Path

from proteinreg.bundled import DATA
from proteinreg.io.files import write_text
from proteinreg.scop.rebuilt import NAMES, read_member

CREDIT = "# The superfamilies of SCOP 1.67 (Murzin, Brenner, Hubbard and Chothia), from its file dir.des."

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("archive", type=Path)
rows = [line for line in read_member(parser.parse_args().archive, NAMES).splitlines() if "\tsf\t" in line]
write_text(DATA / "superfamily_names.txt", "\n".join([CREDIT, *rows]) + "\n")
