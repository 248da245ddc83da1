"""Paired tests between methods, and the tables that hold them."""
