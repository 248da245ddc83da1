# The paper's Tables 4 and 5, on 1,000 images with ResNet-18.
preset: cifar1k_vgg11
benchmark: cifar1k_resnet18
training:
  network: resnet18
  learning_rate: 0.1
  learning_rates: [0.01, 0.03, 0.1]
