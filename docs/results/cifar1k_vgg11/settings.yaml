# Chosen on the tuning tasks. Put these lines in a config to skip tuning.
settings:
  weight_decay:
    plain: {weight_decay: 0.0001}
  sn_proj:
    plain: {tau: 0.9}
  grad_l2+sn_proj:
    plain: {tau: 0.9, grad_l2_lambda: 0.1}
