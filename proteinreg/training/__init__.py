"""The training loop, with the parts that a method is made of, its optimizers, settings and checkpoints.

A run is the training of one network, on one task and from one seed. The loop trains a stack of independent runs at
once, which is how small networks fill a GPU.
"""
