# The paper's Tables 6 and 7 for 300 MNIST digits, on a GPU.
benchmark: mnist300
images:
  dataset: mnist              # or cifar10, or digits (scikit-learn's, which needs no download)
  # source: mnist/            # a folder or URL with the dataset's files; by default, they are downloaded
  train_size: 300             # or all: every image that is not for validation
  validation_size: 10000
  test_size: 10000
  subsets: 10                 # fresh ones for the t-tests; one more chooses the settings
methods:
  - weight_decay
  - sn_proj
  - grad_l2
  - adv_penalty
  - grad_penalty
  - tangent_penalty
  - deform_penalty
  - deform_penalty+grad_penalty
  - deform_penalty+adv_penalty
  - grad_l2+sn_proj
  - adv_penalty+sn_proj
  - deform_penalty+grad_penalty+sn_proj
  - deform_penalty+adv_penalty+sn_proj
augment: [false, true]        # deformations for digits; crops and flips for CIFAR-10
training:
  network: mnist_cnn          # or vgg11, resnet18
  epochs: 500
  halve_every: 40
  batch_size: 128
  learning_rate: 0.05
  learning_rates: [0.005, 0.05, 0.5]  # each subset picks one on its own validation images
  searched_examples: 128      # how many of a batch are searched for a penalty's maximizer
