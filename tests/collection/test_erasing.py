"""These restart the local server, which takes seconds, so each checks much at once."""

import random
from datetime import date

import pytest

import kbgraph
from collection.forum import KB, cypher, post

ALPHABETS = "0", "0123456789", "0-:/", "AZ_", "az.", "a@b.c", "a/?=B", "aZ9 ", "aZ;<", "é Ø", "§«", "😀ж", "0af", "0AF"


def files_with(home, word):
    return [path.name for path in home.rglob("*") if path.is_file() and word.encode() in path.read_bytes().lower()]


def users_own_values():
    """Values of every kind and length that the store keeps differently, with many zero bytes among them."""
    choose = random.Random(0)
    values = [0, 0.0, 1.5, 2**40, -(2**63), True, date(2026, 1, 1), bytes(9), ["a", "b" * 200], "long " * 99]
    values += [[zero] * length for zero in (0, False, 0.0, 2**62, 7) for length in (0, 1, 2, 3, 20, 63, 200)]
    values += ["".join(choose.choices(letters, k=length)) for letters in ALPHABETS for length in range(0, 60, 3)]
    return [{"n": n} | {f"p{place}": choose.choice(values) for place in range(4)} for n in range(1_500)]


@pytest.mark.usefixtures("connection")
def test_forgotten_and_replaced_text_is_in_no_file_and_all_else_is_still_there(home):
    secret = "I am quillfeather, and have [asthma] and [quillfeatheritis of the left and of the right knee, é]. " * 9
    with kbgraph.connect() as kb:
        own = users_own_values()
        cypher(kb.graph, "UNWIND $own AS values CREATE (node:Own) SET node = values", own=own)
        kb.save([post(1, secret, author="quillfeather" * 9), post(2, "Is [gout] inherited, asks marmaduke? " * 9)])
        kb.save(post(3, "From zedediah, who has had [gout] since he was a boy, and who asks: why? " * 9))
        kb.save(post(3, "From X, who has had [gout] since he was a boy, and who asks: why? " * 9))
        others = list(kb.saved())[1:]
        assert files_with(home, "quillfeather") and files_with(home, "zedediah")

        assert kb.forget(1) == 1

        assert files_with(home, "quillfeather") == files_with(home, "zedediah") == []
        assert files_with(home, "marmaduke")
        assert list(kb.saved()) == others
        assert [values for (values,) in cypher(kb.graph, "MATCH (n:Own) RETURN properties(n) ORDER BY n.n")] == own
        assert kb.link("I have gout", kbs=[KB]).entities[0].concepts[0].id == "CLINIC:gout"
        cypher(kb.graph, "MATCH (node:Own) DELETE node")
        kb.save(post(2, "Is [gout] inherited?"))
    assert files_with(home, "marmaduke") == []
