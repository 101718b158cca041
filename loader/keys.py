"""The keys of a knowledge base's many names."""

from functools import lru_cache

from kbgraph.common.normalise import name_key

_token_key = lru_cache(maxsize=1 << 17)(name_key)


def cached_name_key(name: str) -> str:
    """`name_key`, but quicker. No word spans a space, and names repeat what lies between their spaces."""
    return " ".join(filter(None, map(_token_key, name.split(" "))))
