"""ESM-2, the encoders that turn its layers into rows, and the store of rows."""
