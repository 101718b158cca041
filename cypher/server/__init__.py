"""The local Neo4j server: its jars, its settings, and starting and stopping it."""
