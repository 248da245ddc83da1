# proteinreg run --preset demo -- splits
# proteinreg run --configfile examples/ready_splits.yaml
benchmark: ready
data:
  source: results/demo/splits   # any folder of pos-train.TASK.fasta, neg-train..., pos-test... and neg-test...
  tasks: all
  tuning_tasks: 12
extension: {engine: none}
methods: [svm_spectrum]
