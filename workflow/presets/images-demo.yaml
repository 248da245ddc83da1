# A quick tour of the image workflow, on scikit-learn's digits.
benchmark: images-demo
note: >-
  This is a demonstration on scikit-learn's digits (Alpaydin and Kaynak), with a narrow network and a short
  schedule. It is not the paper's MNIST experiment.
images: {dataset: digits, train_size: 100, validation_size: 500, subsets: 4}
methods: [weight_decay, sn_proj, grad_l2, adv_penalty, deform_penalty]
training:
  width: 0.25
  epochs: 30
  batch_size: 25
  halve_every: 10
  optimizer: adam
  learning_rate: 0.005
  searched_examples: 4
  deformations: 8
  bounded_images: 25
grids:
  weight_decay: {weight_decay: [0.001, 0.01]}
  sn_proj: {tau: [2, 4]}
  grad_l2: {grad_l2_lambda: [0.03, 0.3]}
  adv_penalty: {adv_epsilon: [0.03, 0.1]}
  deform_penalty: {deform_lambda: [0.003, 0.03]}
