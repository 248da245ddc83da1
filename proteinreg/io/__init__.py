"""Files: writing them whole, reading what users save, downloads and caches."""
