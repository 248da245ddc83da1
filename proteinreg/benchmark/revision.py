"""The revision of the code's results. It has a module of its own, so that the Snakefile can read it cheaply."""

# Raise this when a change to the code alters results. Cached runs are then not used, and the rules run again.
RESULTS_REVISION = 1
