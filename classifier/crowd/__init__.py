"""From a crowd's marks to labels that train the term model."""

import tomllib
from pathlib import Path

WORD_LISTS = tomllib.loads(Path(__file__).with_name("word_lists.toml").read_text(encoding="utf-8"))
