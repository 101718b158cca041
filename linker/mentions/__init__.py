"""The sources of candidates: spans of a text, and the concepts that each may name."""
