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
  sn_penalty_pi:
    plain: {sn_pi_lambda: 0.003}
  sn_penalty_svd:
    plain: {sn_svd_lambda: 0.001}
  grad_l1:
    plain: {grad_l1_lambda: 0.3}
  vat:
    plain: {vat_epsilon: 2.0}
  grad_penalty:
    plain: {grad_lambda: 0.03}
  tangent_penalty:
    plain: {tangent_lambda: 0.001}
  pgd_l2:
    plain: {pgd_l2_epsilon: 1.0}
  pgd_linf:
    plain: {pgd_linf_epsilon: 0.1}
