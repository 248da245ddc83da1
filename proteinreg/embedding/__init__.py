"""This package runs ESM-2, and stores what it computes.

A *row* describes three residues, by the mean of their features. A row's *code* is 512 bits, which the search compares.
An *index* holds proteins with their codes, and the *store* is a cache of rows and codes by sequence.
"""
