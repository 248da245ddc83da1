# Chosen on the tuning tasks. Put these lines in a config to skip tuning.
settings:
  weight_decay:
    plain: {weight_decay: 0.002, learning_rate: 0.01, epochs: 100}
  sn_proj:
    plain: {tau: 0.7}
  grad_penalty+sn_proj:
    plain: {tau: 0.7, grad_lambda: 0.001}
