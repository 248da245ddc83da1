"""The kernels that sweep the targets and align a pair of proteins."""
