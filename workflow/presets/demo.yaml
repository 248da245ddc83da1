# The whole workflow in a few minutes, on bundled Swiss-Prot families.
benchmark: demo
note: >-
  This is a demonstration, not SCOP 1.67. Its domains are from Swiss-Prot (UniProt Consortium, CC BY 4.0), in
  model-labelled families. Training sets, schedule and grids are much smaller than the paper's, so differences
  between methods are mostly noise.
data:
  source: starter
  tasks: starter-tasks
  names: starter-names
  tuning_tasks: 16
  per_class: 25
extension:
  engine: jackhmmer
  database: starter-database
training:
  epochs: 45
  channels: 16
tuning:
  first_rung: 3
grids:
  weight_decay: {weight_decay: [0.001, 0.01]}
  sn_proj: {tau: [0.7, 1.5], weight_decay: [0]}
  pgd_l2: {pgd_l2_epsilon: [0.3, 1.0], weight_decay: [0]}
  grad_l2: {grad_l2_lambda: [0.3, 3.0], weight_decay: [0]}
  adv_penalty: {adv_epsilon: [0.3, 1.0], weight_decay: [0]}
  grad_penalty: {grad_lambda: [0.03, 0.3], weight_decay: [0]}
