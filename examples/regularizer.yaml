# proteinreg run --configfile examples/regularizer.yaml
preset: demo
benchmark: noise
own_methods:
  noise: {regularizer: "examples/regularizer.py:noise_penalty", grid: {strength: [0.1, 1]}}
methods: [weight_decay, noise+sn_proj]
grids: {noise+sn_proj: {tau: [1], weight_decay: [0.001]}}
