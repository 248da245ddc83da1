"""The protein benchmark's data: SCOP's files, the splits into tasks, and their extension with homologs."""
