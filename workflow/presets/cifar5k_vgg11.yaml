# The paper's Tables 4 and 5 for VGG-11 on 5,000 CIFAR-10 images, on a GPU.
preset: cifar1k_vgg11
benchmark: cifar5k_vgg11
images: {train_size: 5000}
