# The paper's Tables 6 and 7 for 1,000 MNIST digits, on a GPU.
preset: mnist300
benchmark: mnist1k
images: {train_size: 1000}
