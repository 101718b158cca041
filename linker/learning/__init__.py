"""What the learned models share: array operations, hashed weights, the CRF and the model file."""
