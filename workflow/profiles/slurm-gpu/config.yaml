# SLURM, with one GPU for each job that trains networks or runs ESM-2.
# There is no default-resources key here: it would replace the one that holds your account and partition.
executor: slurm
jobs: 50
retries: 2
latency-wait: 60
resources: {gpu: 8}           # at most this many at once
set-threads: {tune: 4, train: 4, extend: 8, embed: 4}
