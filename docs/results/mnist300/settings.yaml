# Chosen on the tuning tasks. Put these lines in a config to skip tuning.
settings:
  weight_decay:
    plain: {weight_decay: 0.0001}
    augmented: {weight_decay: 0.0003}
  sn_proj:
    plain: {tau: 2.5}
  grad_l2:
    plain: {grad_l2_lambda: 1.0}
  adv_penalty:
    plain: {adv_epsilon: 0.1}
  deform_penalty:
    plain: {deform_lambda: 0.03}
  deform_penalty+adv_penalty:
    plain: {deform_lambda: 0.03, adv_epsilon: 0.1}
