"""What a text asks: the types of its questions."""
