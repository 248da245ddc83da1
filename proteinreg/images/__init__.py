"""The image benchmarks' data: reading datasets, tasks on random subsets, augmentation and deformations."""
