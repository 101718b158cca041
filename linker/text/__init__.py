"""Texts become tokens, sentences, tags and lemmas."""
