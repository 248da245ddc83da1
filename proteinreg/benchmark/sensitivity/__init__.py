"""The benchmark of `search`: how many relatives of a single sequence it ranks before the first false hit."""
