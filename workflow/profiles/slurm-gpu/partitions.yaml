# Copy this file, put your cluster's names in place of batch and gpu, and give the copy to --slurm-partition-config.
# A job that asks for a GPU then goes to the second partition, and every other job to the first.
partitions:
  batch: {max_gpu: 0}
  gpu: {max_gpu: 1}
