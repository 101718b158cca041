"""Trains the model of what a text asks."""
