"""Reading the files that users save, writing ours whole or not at all, and keeping downloads and caches."""
