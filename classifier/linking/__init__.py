"""Trains the ranker from labelled links."""
