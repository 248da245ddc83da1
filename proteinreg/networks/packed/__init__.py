"""The protein network's back end for CPUs, without padding. `protein_cnn.PlainProteinCNN` says what it computes."""
