"""Protein data: FASTA, SCOP tasks, homolog search, encoding and language-model features."""
