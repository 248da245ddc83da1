# The paper's Figures 1 to 3: VGG-11 on all of CIFAR-10 under attack, on GPUs.
benchmark: robustness
images: {dataset: cifar10, train_size: all, validation_size: 0, subsets: 1}
methods: [weight_decay, sn_penalty_pi, sn_proj, pgd_l2, pgd_linf, grad_l2, grad_l1, adv_penalty, grad_penalty, pgd_l2+sn_proj]
augment: true
tuning: {strategy: sweep}
training:
  network: vgg11
  epochs: 300
  halve_every: 30
  continuation_epochs: 50
  l2_attacks: [0.1, 0.5, 1.0, 1.5]
  linf_attacks: [0.003922, 0.007843, 0.01961, 0.03137]  # 1, 2, 5 and 8 of 255
  attack_steps: 40
  attack_restarts: 1
grids:
  pgd_l2: {pgd_l2_epsilon: [0.03, 0.1, 0.3, 0.5, 1.0, 1.5]}
  pgd_linf: {pgd_linf_epsilon: [0.001, 0.004, 0.008, 0.02, 0.03]}
  grad_l2: {grad_l2_lambda: [0.01, 0.1, 0.3, 1.0, 3.0]}
  adv_penalty: {adv_epsilon: [0.01, 0.03, 0.1, 0.3, 1.0]}
  grad_penalty: {grad_lambda: [0.0003, 0.003, 0.01, 0.03, 0.1]}
  pgd_l2+sn_proj: {tau: [0.6, 0.8, 1.2]}
