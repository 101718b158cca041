"""Scores the candidates, and picks those that do not overlap and that cohere."""
