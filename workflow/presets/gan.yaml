# A small GAN on MNIST under three objectives, with its critic's spectral norms projected.
benchmark: gan
images: {dataset: mnist, train_size: all, validation_size: 0, test_size: 5000, subsets: 1}
methods: [sn_proj]
tuning: {strategy: sweep}
gan:
  epochs: 5
  channels: 32
  batch_size: 64
  learning_rate: 0.001
grids:
  sn_proj: {tau: [1.0], objective: [minimax, non_saturating, mmd]}
