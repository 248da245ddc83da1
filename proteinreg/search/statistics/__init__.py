"""Turning an alignment into an E-value."""
