# proteinreg run --configfile examples/labelled_data.yaml
benchmark: labelled
data:
  source: data/example/proteins.fa
  labels: examples/labels.tsv
  tasks: all
  per_class: 12
extension: {engine: none}
methods: [svm_spectrum, svm_sw]
