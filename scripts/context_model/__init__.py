"""Trains the context model with PyTorch, which the package itself never imports."""
