"""The networks: the paper's protein CNN, the head on ESM-2, the image classifiers and the GAN.

`protein_cnn` defines the protein network in plain PyTorch. `packed/` computes the same quickly on a CPU, and `dense/`
on a GPU.
"""
