"""The protein network's back end for GPUs. `protein_cnn.PlainProteinCNN` says what it computes."""
