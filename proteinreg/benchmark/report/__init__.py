"""What a benchmark shows its user: HTML pages that open offline, files for a manuscript, and the terminal's lines."""
