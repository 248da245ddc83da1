# SLURM, on CPUs. Memory and time come from the rules and double at each retry.
# There is no default-resources key here: it would replace the one that holds your account and partition.
executor: slurm
jobs: 200
retries: 2
latency-wait: 60
# Table 3 is then 143 training jobs of 8 runs each. The config's own tasks_per_job comes first.
# It is no `config` key here, since any --config on the command line would erase that.
resources: {tasks_per_job: 4}
set-threads: {tune: 8, train: 8, extend: 4, embed: 8}
