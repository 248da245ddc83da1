"""The networks' rivals: kernel SVMs, profile search, and a linear probe of ESM-2."""
