# Part of the paper's Table 4, in about 40 core-minutes. docs/image-results.md has its results.
preset: cifar1k_vgg11
benchmark: cifar1k_vgg11-cpu
note: >-
  This is a shortened protocol: 60 epochs of Adam, three strengths a method, and one test subset. The paper trains for
  500 epochs with SGD.
images: {subsets: 1}
methods: [weight_decay, sn_proj, grad_l2+sn_proj]
augment: false
training:
  epochs: 60
  halve_every: 15
  batch_size: 125
  optimizer: adam
  learning_rate: 0.0005
  learning_rates: []
  bounded_images: 16
# Chosen on the validation images, in bfloat16: the decay among 0.0001, 0.0005 and 0.002, tau among 0.7, 0.9 and 1.2,
# then lambda among 0.01, 0.03 and 0.1.
settings:
  weight_decay:
    plain: {weight_decay: 0.0001}
  sn_proj:
    plain: {tau: 0.9}
  grad_l2+sn_proj:
    plain: {tau: 0.9, grad_l2_lambda: 0.1}
