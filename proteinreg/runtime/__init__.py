"""This package chooses the device, spreads work over threads, and compiles kernels for the CPU."""
