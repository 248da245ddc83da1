"""The two trained networks, which score windows along a protein: the paper's one-hot network, and a head on ESM-2."""
