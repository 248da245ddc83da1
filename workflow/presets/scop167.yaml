# Table 3, its rivals and heads on ESM-2, tuned afresh on the official files.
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
  - svm_linear
  - svm_poly
  - svm_rbf
  - svm_spectrum
  - svm_mismatch
  - svm_sw
  - phmmer
  - hmmsearch
  - jackhmmer
  - psiblast
  - esm2_probe
  - esm2:none
  - esm2:sn_proj
seeds_by_method:
  weight_decay: 3
  sn_proj: 3
  esm2:none: 3
  esm2:sn_proj: 3
# To save time, a combination keeps what sn_proj chose alone and tunes only its other part.
grids:
  pgd_l2+sn_proj: {tau: [1.0], weight_decay: [0.001]}
  grad_l2+sn_proj: {tau: [1.0], weight_decay: [0.001]}
  adv_penalty+sn_proj: {tau: [1.0], weight_decay: [0.001]}
  grad_penalty+sn_proj: {tau: [1.0], weight_decay: [0.001]}
  phmmer: {filters: [loose]}
  jackhmmer: {inclusion: [0.001]}
