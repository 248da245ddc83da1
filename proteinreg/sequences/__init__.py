"""Protein sequences: their alphabet, the files that hold them, and the programs that compare them."""
