#!/usr/bin/env bash
# A scorer as a command: BLAST each test sequence against the positives, and print its id and its bit scores.
set -euo pipefail
BLAST_USAGE_REPORT=false blastp -subject "$1" -query "$2" -evalue 100 -outfmt '6 qseqid bitscore'
