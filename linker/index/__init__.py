"""Looks up a knowledge base's names."""
