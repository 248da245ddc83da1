"""Choosing the device, spreading work over threads, and compiling kernels for the CPU."""
