# Part of the paper's Table 6, in about 1.5 core-hours. docs/image-results.md has its results.
preset: mnist300
benchmark: mnist300-cpu
note: >-
  This is a shortened protocol: 60 epochs of Adam, maximizers searched among 8 examples, and three strengths a method.
  The paper trains for 500 epochs with SGD.
images: {subsets: 3}
methods: [weight_decay, sn_proj, grad_l2, adv_penalty, deform_penalty, deform_penalty+adv_penalty]
augment: false
augment_by_method: {weight_decay: [false, true]}
training:
  precision: bfloat16
  epochs: 60
  halve_every: 15
  batch_size: 100
  optimizer: adam
  learning_rate: 0.002
  learning_rates: []
  searched_examples: 8
  bounded_images: 16
grids:
  weight_decay: {weight_decay: [0.0001, 0.0003, 0.001]}
  sn_proj: {tau: [1.8, 2.5, 3.5]}
  grad_l2: {grad_l2_lambda: [0.3, 1.0, 3.0]}
  adv_penalty: {adv_epsilon: [0.05, 0.1, 0.3]}
  deform_penalty: {deform_lambda: [0.01, 0.03, 0.1]}
  deform_penalty+adv_penalty: {adv_epsilon: [0.1]}
