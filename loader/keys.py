"""The keys of a knowledge base's many names."""

from kbgraph.common.normalise import name_key, word_key

_MOST_TOKENS = 1 << 17


class _TokenKeys(dict[str, str]):
    """It is emptied when full, which costs far less than keeping the order of use."""

    def __missing__(self, token: str) -> str:
        if len(self) == _MOST_TOKENS:
            self.clear()
        self[token] = key = word_key(token) if token.isascii() and token.isalpha() else name_key(token)
        return key


_token_key = _TokenKeys().__getitem__


def cached_name_key(name: str) -> str:
    """`name_key`, but quicker. No word spans a space, and names repeat what lies between their spaces."""
    return " ".join(filter(None, map(_token_key, name.split(" "))))
