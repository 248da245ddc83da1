"""Tasks, runs, tuning and the comparison of methods."""
