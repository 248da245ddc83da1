# The paper's Tables 4 and 5 for ResNet-18 on 1,000 CIFAR-10 images, on a GPU.
preset: cifar1k_vgg11
benchmark: cifar1k_resnet18
training:
  network: resnet18
  learning_rate: 0.1
  learning_rates: [0.01, 0.03, 0.1]
