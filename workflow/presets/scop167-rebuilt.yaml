# The whole comparison of docs/results.md, on data that anyone can download, with its settings fixed.
preset: scop167-tuned
data: {source: scop167-rebuilt}
extension: {database: swissprot}
# One seed, so that the rows of Table 3 are those of the shipped config.yaml.
seeds_by_method: {weight_decay: 1, sn_proj: 1, "esm2:none": 1, "esm2:sn_proj": 1}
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
  - esm2_codes
  - esm2:none
  - esm2:sn_proj
