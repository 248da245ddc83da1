"""Image data: readers, subsets, augmentation and deformations."""
