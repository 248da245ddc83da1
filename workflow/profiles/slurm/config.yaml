# SLURM, on CPUs. Memory and time come from the rules and double at each retry.
# There is no default-resources key here: it would replace the one that holds your account and partition.
executor: slurm
jobs: 50
retries: 2
latency-wait: 60
set-threads: {tune: 8, train: 8, extend: 8, embed: 8}
