"""A module for each kind of method. Its `execute(runs, cache, device)` returns an outcome for each run."""
