"""Measuring and comparing methods: summaries, paired tests, attacks on classifiers and the distance of a GAN."""
