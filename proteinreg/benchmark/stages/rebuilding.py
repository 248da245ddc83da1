"""Building the source scop167-rebuilt from four public files."""

import logging
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from proteinreg.benchmark.config.sources import Source
from proteinreg.io.checksums import require_checksum
from proteinreg.io.files import write_text
from proteinreg.scop import rebuilt
from proteinreg.sequences.fasta import read_fasta

log = logging.getLogger(__name__)


def rebuild(sources: Sequence[Source], domains_file: Path, names_file: Path) -> None:
    """Write the domains in ASTRAL's form, and SCOP's names. `sources` are SCOP's archive and ASTRAL's releases."""
    # A file that was fetched by hand has not been checked yet.
    for source in sources:
        require_checksum(Path(source.path), source.checksum)
    archive, *releases = (Path(source.path) for source in sources)
    classification = rebuilt.parse_classification(rebuilt.read_member(archive, rebuilt.CLASSIFICATION))
    domains, left_out = rebuilt.join(classification, chain.from_iterable(map(read_fasta, releases)))
    write_text(domains_file, "".join(f">{domain.id} {domain.family}\n{domain.sequence}\n" for domain in domains))
    write_text(names_file, rebuilt.read_member(archive, rebuilt.NAMES))
    reasons = ", ".join(f"{count:,} {reason}" for reason, count in left_out.most_common())
    log.info("Found sequences for %s domains of SCOP 1.67. Records left out: %s.", f"{len(domains):,}", reasons)
