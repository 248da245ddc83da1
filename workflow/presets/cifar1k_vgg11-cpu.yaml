# Three cells of the paper's Table 4 (VGG-11 on 1,000 CIFAR-10 images), shortened to fit a CPU.
preset: cifar1k_vgg11
benchmark: cifar1k_vgg11-cpu
note: >-
  This is a shortened protocol: up to 160 of the paper's 500 epochs, 2,000 validation images, maximizers searched
  among 8 examples, and five test subsets. The regularizers were tuned at half the width.
images: {subsets: 5, validation_size: 2000}
methods: [weight_decay, sn_proj, grad_penalty+sn_proj]
augment: false
training:
  precision: auto
  epochs: 160
  validate_every: 10
  learning_rates: []
  searched_examples: 8
  bounded_images: 16
# Each is the best of its method, at the greatest width tried, in docs/results/cifar1k_vgg11/tuning.tsv.
settings:
  weight_decay:
    plain: {weight_decay: 0.002, learning_rate: 0.01, epochs: 100}   # It fits its training images by epoch 80.
  sn_proj:
    plain: {tau: 0.7}
  grad_penalty+sn_proj:
    plain: {tau: 0.7, grad_lambda: 0.001}
