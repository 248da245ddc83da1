"""The training loop, the parts of a method, and tuning."""
