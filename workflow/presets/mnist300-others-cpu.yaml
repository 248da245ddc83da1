# The regularizers that mnist300-cpu leaves out, under its protocol, in about a core-hour. See docs/images.md.
preset: mnist300-cpu
benchmark: mnist300-others-cpu
methods: [weight_decay, sn_penalty_pi, sn_penalty_svd, grad_l1, vat, grad_penalty, tangent_penalty, pgd_l2, pgd_linf]
augment_by_method: {weight_decay: false}
# Each is the best, on the tuning subset's validation images, of the values beside it. The decay is mnist300-cpu's choice.
settings:
  weight_decay:
    plain: {weight_decay: 0.0001}
  sn_penalty_pi:
    plain: {sn_pi_lambda: 0.003}    # 0.0003, 0.001, 0.003, 0.01
  sn_penalty_svd:
    plain: {sn_svd_lambda: 0.001}   # 0.0003, 0.001, 0.003, 0.01
  grad_l1:
    plain: {grad_l1_lambda: 0.3}    # 0.01, 0.03, 0.1, 0.3; the last two were within 0.1 points
  vat:
    plain: {vat_epsilon: 2.0}       # 0.5, 1, 2, 4
  grad_penalty:
    plain: {grad_lambda: 0.03}      # 0.003, 0.01, 0.03, 0.1
  tangent_penalty:
    plain: {tangent_lambda: 0.001}  # 0.0003, 0.001, 0.003, 0.01
  pgd_l2:
    plain: {pgd_l2_epsilon: 1.0}    # 0.5, 1, 2
  pgd_linf:
    plain: {pgd_linf_epsilon: 0.1}  # 0.05, 0.1, 0.2
