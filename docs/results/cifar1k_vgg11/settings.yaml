# Chosen on the tuning tasks. Put these lines in a config to skip tuning.
settings:
  weight_decay:
    plain: {weight_decay: 0.0005}
  sn_proj:
    plain: {tau: 1.0}
  grad_penalty+sn_proj:
    plain: {tau: 1.0, grad_lambda: 0.001}
