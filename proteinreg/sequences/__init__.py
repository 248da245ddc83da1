"""This package reads protein sequences from files, and compares them by Smith-Waterman, BLAST and HMMER."""
