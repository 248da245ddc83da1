"""Devices, threads and compiled code."""
