"""Networks that hold a stack of independent runs."""
