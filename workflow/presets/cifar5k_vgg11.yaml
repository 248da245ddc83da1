# The paper's Tables 4 and 5, on 5,000 images with VGG-11.
preset: cifar1k_vgg11
benchmark: cifar5k_vgg11
images: {train_size: 5000}
