"""The facts of a knowledge base's files are joined into its concepts, names and relations."""
