"""Reports: figures, and HTML pages that open offline."""
