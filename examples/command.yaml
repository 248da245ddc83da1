# proteinreg run --configfile examples/command.yaml
preset: demo
benchmark: blastp
own_methods:
  blastp: {command: "bash examples/command.sh {positives} {test}", missing: last}
methods: [weight_decay, blastp]
