"""What people do with a corpus's medical terms: rank them, propose vocabulary entries, and have them annotated."""
