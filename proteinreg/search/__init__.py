"""Aligning proteins by ESM-2's features."""
