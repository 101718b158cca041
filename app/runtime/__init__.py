"""Runs the pipeline on a stream of texts: in batches, on one state of the graph."""
