"""Search development domains with codes from 8-bit products, from 16-bit ones, and with one kind against the other.

    python scripts/check_eight_bit.py 150M FOLDER -o eight_bit.tsv

FOLDER holds the files that the preset scope40 downloads, at any depth. Without AVX-512 VNNI, the 8-bit sums are
taken in float32, so any processor with AVX2 will do.
"""

import argparse
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
import torch
from larger_models import development_domains, pooled_rows

from proteinreg.benchmark.sensitivity.files import files_in
from proteinreg.benchmark.sensitivity.measures import mean_sensitivities
from proteinreg.benchmark.sensitivity.problems import domains_problem
from proteinreg.embedding import encoder
from proteinreg.embedding.code_format import FORMATS, codes_of
from proteinreg.embedding.integer_esm2 import IntegerEsm2
from proteinreg.embedding.model_files import model_folder
from proteinreg.io.cache import user_cache
from proteinreg.io.files import write_table
from proteinreg.search import search
from proteinreg.search.indexing import as_protein, scratch_index
from proteinreg.sequences.fasta import Record


def emulated_product(left, right):
    return (left.float() @ right.float()).int()


def codes_in(bits, sequences, code_format, cache):
    network = IntegerEsm2(model_folder(code_format.size), max(code_format.layers), in_eight_bits=bits == 8)
    product = torch._int_mm if encoder.uses_eight_bits(code_format) else emulated_product
    with patch.object(encoder, "_network", lambda *_: network), patch.object(torch, "_int_mm", product):
        return [codes_of(rows, code_format) for rows in pooled_rows(sequences, *code_format, cache)]


def measured(queries, targets, relations):
    evalues = np.full(relations.shape, np.inf)
    with scratch_index(queries, queries[0].format) as ours, scratch_index(targets, targets[0].format) as theirs:
        for hit in search(ours.folder, theirs.folder, evalue=30):
            pair = int(hit.query), int(hit.target)
            evalues[pair] = min(evalues[pair], hit.evalue)
    return mean_sensitivities(-evalues, relations)["superfamily"]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("size", choices=FORMATS)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--domains", type=int, default=480)
    parser.add_argument("-o", "--output", type=Path, required=True)
    given = parser.parse_args()
    code_format, domains = FORMATS[given.size], development_domains(files_in(given.folder), given.domains)
    records, proteins = [Record(str(i), "", domain.sequence, 0) for i, domain in enumerate(domains)], {}
    for bits, cache in ((16, user_cache()), (8, user_cache() / "eight-bit")):
        codes = codes_in(bits, [record.sequence for record in records], code_format, cache)
        proteins[bits] = [as_protein(*each, code_format) for each in zip(records, codes, strict=True)]
    table = pd.DataFrame([(16, 16), (8, 8), (8, 16)], columns=["query_bits", "target_bits"])
    relations = domains_problem(domains, every_query=True).relations
    found = [measured(proteins[ours], proteins[theirs], relations) for ours, theirs in table.to_numpy()]
    write_table(given.output, table.assign(esm2=given.size, domains=len(domains), superfamily=np.round(found, 4)))


if __name__ == "__main__":
    main()
