"""Saved documents, and ways to explore the graph around them."""
