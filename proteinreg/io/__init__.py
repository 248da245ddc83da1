"""This package reads the files that users save, writes ours whole or not at all, and keeps downloads and caches."""
