# One machine with a GPU. Jobs take turns on it, and the others share the cores.
cores: all
resources: {gpu: 1}
