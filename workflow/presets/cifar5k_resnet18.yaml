# The paper's Tables 4 and 5, on 5,000 images with ResNet-18.
preset: cifar1k_resnet18
benchmark: cifar5k_resnet18
images: {train_size: 5000}
