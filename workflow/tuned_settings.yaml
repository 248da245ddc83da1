# The settings of each method on scop167-rebuilt. They apply while the data, the training and the tuning are those of
# config.yaml. They were chosen on the 51 tuning tasks: see docs/results.md.
settings:
  none:
    plain: {}
    augmented: {}
  weight_decay:
    plain: {weight_decay: 0.0001}
    augmented: {weight_decay: 0.001}
  sn_proj:
    plain: {tau: 1.0, weight_decay: 0.001}
    augmented: {tau: 1.0, weight_decay: 0.001}
  pgd_l2:
    plain: {pgd_l2_epsilon: 0.03, weight_decay: 0.001}
    augmented: {pgd_l2_epsilon: 0.1, weight_decay: 0.001}
  grad_l2:
    plain: {grad_l2_lambda: 0.1, weight_decay: 0.001}
    augmented: {grad_l2_lambda: 0.1, weight_decay: 0.001}
  adv_penalty:
    plain: {adv_epsilon: 0.6, weight_decay: 0.0001}
    augmented: {adv_epsilon: 0.3, weight_decay: 0.001}
  grad_penalty:
    plain: {grad_lambda: 0.1, weight_decay: 0.001}
    augmented: {grad_lambda: 0.1, weight_decay: 0.001}
  pgd_l2+sn_proj:
    plain: {pgd_l2_epsilon: 0.1, tau: 1.0, weight_decay: 0.001}
    augmented: {pgd_l2_epsilon: 0.03, tau: 1.0, weight_decay: 0.001}
  grad_l2+sn_proj:
    plain: {grad_l2_lambda: 1.0, tau: 1.0, weight_decay: 0.001}
    augmented: {grad_l2_lambda: 0.1, tau: 1.0, weight_decay: 0.001}
  adv_penalty+sn_proj:
    plain: {adv_epsilon: 0.1, tau: 1.0, weight_decay: 0.001}
    augmented: {adv_epsilon: 0.03, tau: 1.0, weight_decay: 0.001}
  grad_penalty+sn_proj:
    plain: {grad_lambda: 0.003, tau: 1.0, weight_decay: 0.001}
    augmented: {grad_lambda: 0.003, tau: 1.0, weight_decay: 0.001}
  svm_linear:
    plain: {k: 4, C: 10.0}
  svm_poly:
    plain: {k: 3, degree: 5, C: 10.0}
  svm_rbf:
    plain: {k: 3, gamma: 3.0, C: 10.0}
  svm_spectrum:
    plain: {k: 2, C: 1.0}
  svm_mismatch:
    plain: {k: 5, C: 10.0}
  svm_sw:
    plain: {gamma: 1.0, C: 1.0}
  phmmer:
    plain: {filters: loose, rank_by: bits, matrix: BLOSUM62}
  hmmsearch:
    plain: {filters: 'off', rank_by: bits, cluster_evalue: 1.0e-06}
  jackhmmer:
    plain: {rounds: 5, inclusion: 0.001}
  psiblast:
    plain: {rounds: 3, inclusion: 0.001}
  esm2_probe:
    plain: {layer: 6, C: 0.1}
  esm2:none:
    plain: {}
  esm2:sn_proj:
    plain: {tau: 1.0, weight_decay: 0.01}
