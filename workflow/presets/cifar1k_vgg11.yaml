# The paper's Tables 4 and 5 for VGG-11 on 1,000 CIFAR-10 images, on a GPU.
benchmark: cifar1k_vgg11
images:
  dataset: cifar10
  # source: cifar-10-binary.tar.gz   # the archive, its folder or a URL; by default, it is downloaded
  train_size: 1000
methods:
  - none
  - weight_decay
  - sn_penalty_pi
  - sn_penalty_svd
  - sn_proj
  - vat
  - pgd_l2
  - pgd_linf
  - grad_l2
  - grad_l1
  - adv_penalty
  - grad_penalty
  - pgd_l2+sn_proj
  - grad_l2+sn_proj
  - adv_penalty+sn_proj
  - grad_penalty+sn_proj
training:
  network: vgg11
  learning_rate: 0.05
  learning_rates: [0.005, 0.02, 0.05]
