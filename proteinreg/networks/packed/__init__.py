"""The protein network on CPU, without padding. `models.protein_cnn.dense_features` says what it computes."""
