# The paper's Tables 6 and 7, on 1,000 digits.
preset: mnist300
benchmark: mnist1k
images: {train_size: 1000}
