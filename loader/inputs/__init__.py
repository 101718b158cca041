"""Paths, archives and URLs become streams of bytes."""
