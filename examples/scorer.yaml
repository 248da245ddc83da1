# proteinreg run --configfile examples/scorer.yaml
preset: demo
benchmark: words
own_methods:
  words: {scorer: "examples/scorer.py:score", grid: {k: [1, 2, 3]}}
methods: [weight_decay, words]
