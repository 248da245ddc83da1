# The whole workflow in a few minutes, on bundled Swiss-Prot families.
benchmark: demo
note: >-
  This is a demonstration, not SCOP 1.67. Its domains are from Swiss-Prot (UniProt Consortium, CC BY 4.0), gathered by
  sequence search into families that SCOP names. Training sets, schedule and grids are much smaller than the paper's.
progress: true
data:
  source: starter
  tasks: starter-tasks
  names: starter-names
  tuning_tasks: 16
  per_class: 25
extension:
  engine: jackhmmer
  database: starter-database
methods:
  - none
  - weight_decay
  - sn_proj
  - pgd_l2
  - grad_l2
  - adv_penalty
  - grad_penalty
  - pgd_l2+sn_proj
  - grad_l2+sn_proj
  - adv_penalty+sn_proj
  - grad_penalty+sn_proj
  - svm_sw
  - hmmsearch
# The costlier rows are not augmented.
augment_by_method:
  pgd_l2: false
  adv_penalty: false
  pgd_l2+sn_proj: false
  grad_l2+sn_proj: false
  adv_penalty+sn_proj: false
seeds_by_method: {weight_decay: 2, sn_proj: 2}
# Of the schedules in benchmarks/demo_schedule.py, this shows sn_proj's gain most clearly on the tuning tasks.
training:
  epochs: 60
  channels: 16
  searched_examples: 16
tuning:
  first_rung: 8
grids:
  weight_decay: {weight_decay: [0.001, 0.01]}
  sn_proj: {tau: [0.5, 1.0], weight_decay: [0.001]}
# Each strength is the better of two on the tuning tasks. The rivals' settings are those of scop167-tuned.
settings:
  none: {plain: {}, augmented: {}}
  pgd_l2:
    plain: {pgd_l2_epsilon: 0.1, weight_decay: 0.001}
  grad_l2:
    plain: {grad_l2_lambda: 3.0, weight_decay: 0.001}
    augmented: {grad_l2_lambda: 3.0, weight_decay: 0.001}
  adv_penalty:
    plain: {adv_epsilon: 0.3, weight_decay: 0.001}
  grad_penalty:
    plain: {grad_lambda: 0.3, weight_decay: 0.001}
    augmented: {grad_lambda: 0.3, weight_decay: 0.001}
  pgd_l2+sn_proj:
    plain: {pgd_l2_epsilon: 0.1, tau: 1.0, weight_decay: 0.001}
  grad_l2+sn_proj:
    plain: {grad_l2_lambda: 3.0, tau: 1.0, weight_decay: 0.001}
  adv_penalty+sn_proj:
    plain: {adv_epsilon: 0.3, tau: 1.0, weight_decay: 0.001}
  grad_penalty+sn_proj:
    plain: {grad_lambda: 0.3, tau: 1.0, weight_decay: 0.001}
    augmented: {grad_lambda: 0.3, tau: 1.0, weight_decay: 0.001}
  svm_sw:
    plain: {gamma: 1.0, C: 1.0}
  hmmsearch:
    plain: {filters: 'off', rank_by: bits, cluster_evalue: 1.0e-06}
