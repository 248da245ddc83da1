# proteinreg run --configfile examples/finished_scores.yaml
# First make lengths.tsv, as examples/finished_scores.py says.
preset: demo
benchmark: length
own_methods:
  length: {scores: lengths.tsv}
methods: [weight_decay, length]
