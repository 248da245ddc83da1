"""The hits of `search` and `scan`, and their writers: our table, other programs' formats, FASTA and the page."""
