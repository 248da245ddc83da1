# The paper's Tables 4 and 5 for ResNet-18 on 5,000 CIFAR-10 images, on a GPU.
preset: cifar1k_resnet18
benchmark: cifar5k_resnet18
images: {train_size: 5000}
