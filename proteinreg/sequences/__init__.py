"""Reading protein sequences from files, and comparing them by Smith-Waterman, BLAST and HMMER."""
