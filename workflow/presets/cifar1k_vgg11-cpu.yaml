# Three cells of the paper's Table 4 (VGG-11 on 1,000 CIFAR-10 images), shortened to fit a CPU.
preset: cifar1k_vgg11
benchmark: cifar1k_vgg11-cpu
note: >-
  This is a shortened protocol: the first 60 of the paper's 500 epochs, 2,000 validation images, maximizers searched
  among 8 examples, and three test subsets.
images: {subsets: 3, validation_size: 2000}
methods: [weight_decay, sn_proj, grad_penalty+sn_proj]
augment: false
training:
  epochs: 60
  validate_every: 5
  learning_rates: []
  searched_examples: 8
  bounded_images: 16
settings:
  weight_decay:
    plain: {weight_decay: 0.0005}
  sn_proj:
    plain: {tau: 1.0}
  grad_penalty+sn_proj:
    plain: {tau: 1.0, grad_lambda: 0.001}
