"""Writes assembled knowledge bases into the graph, all or nothing."""
