# proteinreg run --configfile examples/network.yaml
preset: demo
benchmark: motifs
own_methods:
  motifs: {network: "examples/network.py:Motifs", grid: {width: [5, 11]}}
methods: [weight_decay, motifs, motifs+grad_penalty]
grids: {motifs+grad_penalty: {grad_lambda: [0.1], weight_decay: [0.001]}}
