"""Build data/example from the starter set: globins to train on, and other proteins to scan for their relatives."""

from collections import Counter
from pathlib import Path

from proteinreg.proteins.scop import read_astral, read_names

DATA = Path(__file__).parents[1] / "data"
TRAINED_ON = "Vertebrate globins"
TARGETS_A_FAMILY = 4


def main():
    names, seen = read_names(DATA / "starter" / "names.txt"), Counter()
    with (DATA / "example/globins.fa").open("w") as family, (DATA / "example/proteins.fa").open("w") as targets:
        for domain in read_astral(DATA / "starter" / "domains.fa"):
            seen[name := names[domain.family]] += 1
            if name == TRAINED_ON or seen[name] <= TARGETS_A_FAMILY:
                print(f">{domain.id} {name}\n{domain.sequence}", file=family if name == TRAINED_ON else targets)


if __name__ == "__main__":
    main()
